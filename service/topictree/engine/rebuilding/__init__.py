"""Learns a collection again in private, and stores the result in one step."""
