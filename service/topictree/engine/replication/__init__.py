"""Keeps each process's copy of a collection in step with the log, as writer or as follower."""
