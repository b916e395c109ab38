"""The speed table. `__main__` lists its parts, and `rig` is what they run on."""
