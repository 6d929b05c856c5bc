"""Runs the benchmarks: each bench_NAME.py beside this file is a section with a function run(bench)."""

import argparse
import importlib
import os
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
SECTIONS = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="make bench BENCH_FLAGS=", description=__doc__)
    parser.add_argument(
        "sections", nargs="*", metavar="SECTION", help=f"of {', '.join(SECTIONS)}; default all"
    )
    parser.add_argument("--work", type=Path, help="keep prepared inputs in this folder, and reuse them")
    parser.add_argument("--store", type=Path, help="a matched 162-model store to use; it is not changed")
    parser.add_argument("--pysrf", metavar="PYTHON", help="a Python that has pysrf, to time beside dimscope")
    parser.add_argument("--baseline", type=Path, help="the program of another build, to time beside this one")
    parser.add_argument("--quick", action="store_true", help="small sizes only, to try the benchmarks out")
    arguments = parser.parse_args()
    for name in arguments.sections:
        if name not in SECTIONS:
            parser.error(f"no section {name}; there are {', '.join(SECTIONS)}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    # Before NumPy loads: a peer's CPU time must not include spinning threads.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    sys.path.insert(0, str(HERE.parent / "cli"))
    from measuring import Bench, Skip

    with tempfile.TemporaryDirectory(prefix="dimscope-bench-") as scratch:
        bench = Bench(Path(scratch), arguments)
        for name in arguments.sections or SECTIONS:
            print(f"\n## {name}")
            try:
                importlib.import_module(f"bench_{name}").run(bench)
            except Skip as reason:
                print(f"skipped: {reason}")
    print(f"\n{bench.goals - len(bench.missed)} of {bench.goals} goals met")
    for goal in bench.missed:
        print(f"missed: {goal}")


if __name__ == "__main__":
    main()
