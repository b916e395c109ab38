"""What a collection is at one point of its log, and what each entry does to it."""
