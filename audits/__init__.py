"""What an auditor is told."""
