"""Real parts for tests and benchmarks to run against: Redis, servers and a stream of text."""
