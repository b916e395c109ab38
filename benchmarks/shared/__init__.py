"""What several benchmarks, or benchmarks and tests, have in common. Nothing here is a command."""
