"""What differs between two chains, and how that is worded. Pure, and free of Django."""
