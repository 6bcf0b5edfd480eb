"""The HTTP doors to reports."""
