"""What each feature costs through each interface, as a collection grows."""
