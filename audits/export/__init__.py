"""What a recipient is handed: the ZIP, its cover letter, and the page that checks it. None of it needs Django."""
