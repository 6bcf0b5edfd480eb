"""What is known about the data."""

__version__ = "0.1.0"
