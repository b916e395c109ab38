"""A short run of benchmarks/fuzz.py, without AddressSanitizer."""

from tests.engine.fuzzing import make_samples, run_case


def test_mutated_snapshots_and_records_are_refused_or_work(tmp_path):
    samples = make_samples(tmp_path)
    outcomes = {run_case(samples, seed) for seed in range(250)}
    assert outcomes >= {(kind, it) for kind in ("blocks", "entry") for it in (True, False)}
    assert outcomes >= {("file", False), ("record", False)}
