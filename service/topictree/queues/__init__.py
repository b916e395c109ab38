"""Routes the messages of a queue: `router` is the loop, and each kind of queue has a module."""
