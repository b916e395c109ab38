"""Memory for the other Cython modules; nothing here is for Python callers."""
