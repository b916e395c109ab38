"""The parts of benchmarks/speed.py. Each takes a Rig and yields rows of the table."""
