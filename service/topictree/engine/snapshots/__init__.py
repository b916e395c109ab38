"""A state as a file, and a collection's files in its store."""
