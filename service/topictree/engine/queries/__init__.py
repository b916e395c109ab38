"""Answers that are read from a state. Nothing here changes one."""
