"""The measurements behind docs/benchmarks.md. None of this is in the wheel.

Each module or package here is a command, `python -m benchmarks.NAME`, and so is each module of
`papers`. The exceptions are `corpora`, which reads the corpora, and `shared`.
"""
