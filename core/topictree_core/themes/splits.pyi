"""For the other Cython modules of the themes; nothing here is for Python callers."""
