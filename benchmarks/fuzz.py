"""Fuzz a private build with AddressSanitizer. Needs GCC.

python -m benchmarks.fuzz [--calls] [--cases N] [--first 0] [--build FOLDER]

A case is a mutated snapshot or log record, or with --calls a random sequence of public calls.
It is known by its seed: repeat one with --first SEED --cases 1.
"""

import argparse
import faulthandler
import os
import shutil
import subprocess
import sys
import tempfile
import traceback
from collections import Counter
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CASE_SECONDS = 60
CALLS_PER_CASE = 120


def build(folder: Path) -> dict[str, str]:
    """Compile a copy of the project, and return the environment in which it is the one used."""
    for part in "core", "service":
        leave = shutil.ignore_patterns("*.so", "__pycache__")
        shutil.rmtree(folder / part, ignore_errors=True)  # Files may have gone since the last run.
        shutil.copytree(ROOT / part, folder / part, ignore=leave)
    for file in "setup.py", "pyproject.toml", "README.md":
        shutil.copy2(ROOT / file, folder)
    flags = {"TOPICTREE_CFLAGS": "-O1 -g1 -fsanitize=address -fno-omit-frame-pointer"}
    command = [sys.executable, "setup.py", "--quiet", "build_ext", "--inplace"]
    subprocess.run(command, cwd=folder, env=os.environ | flags, check=True)
    runtime = subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True).strip()
    return os.environ | {
        "LD_PRELOAD": runtime,
        "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1",
        "PYTHONMALLOC": "malloc",  # So that reading past the end of a bytes object is seen.
        "PYTHONPATH": os.pathsep.join(map(str, [folder / "core", folder / "service", ROOT])),
    }


def mutations() -> Callable[[int], str]:
    from tests.engine.fuzzing import make_samples, run_case

    with tempfile.TemporaryDirectory() as temporary:
        samples = make_samples(Path(temporary))

    def run(seed: int) -> str:
        kind, accepted = run_case(samples, seed)
        return f"{kind} {'accepted' if accepted else 'refused'}"

    return run


def random_calls(seed: int) -> str:
    from tests.engine.random_calls import run_calls

    with tempfile.TemporaryDirectory() as temporary:
        run_calls(Path(temporary), seed, CALLS_PER_CASE)
    return "passed"


def work(seeds: range, folder: Path, calls: bool) -> None:
    """Print one line for each case that the process survives."""
    import topictree_core

    if not Path(topictree_core.__file__).is_relative_to(folder):
        sys.exit("the sanitised build is not the one that was imported")
    run = random_calls if calls else mutations()
    print("ready", flush=True)
    for seed in seeds:
        faulthandler.dump_traceback_later(CASE_SECONDS, exit=True)
        try:
            print(run(seed), flush=True)
        except Exception:
            print(f"case {seed}:", traceback.format_exc(limit=-3), file=sys.stderr)
            print("failed", flush=True)


def supervise(seeds: range, folder: Path, calls: bool) -> Counter[str]:
    environment = build(folder)
    counts = Counter({"failed": 0, "crashed": 0})
    while rest := seeds[counts.total() :]:
        options = f"--first={rest.start}", f"--cases={len(rest)}", f"--build={folder}", "--work"
        command = [sys.executable, "-m", "benchmarks.fuzz", *options, *["--calls"] * calls]
        ended = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True)
        if not ended.stdout:
            sys.exit("the samples could not be made")
        counts.update(ended.stdout.splitlines()[1:])
        if ended.returncode:
            print(f"case {seeds.start + counts.total()} crashed", file=sys.stderr)
            counts["crashed"] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", action="store_true", help="make random public calls")
    parser.add_argument("--cases", type=int, help="20,000, or 500 with --calls")
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--build", type=Path, help="keep the build here, to use it again")
    parser.add_argument("--work", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    cases = options.cases or (500 if options.calls else 20_000)
    seeds = range(options.first, options.first + cases)
    if options.work:
        work(seeds, options.build, options.calls)
        return
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.build or Path(temporary)).resolve() / "sanitised"
        counts = supervise(seeds, folder, options.calls)
    for outcome, count in sorted(counts.items()):
        print(f"{outcome:16} {count:7,}")
    sys.exit(bool(counts["failed"] + counts["crashed"]))


if __name__ == "__main__":
    main()
