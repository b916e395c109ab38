"""The quality of the themes."""
