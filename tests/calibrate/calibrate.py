"""`make calibrate`: prints how often each p value and interval is right, and fails if one misses its goal."""

import argparse
import os
import sys
import tempfile
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path

import page
from calibration import experiments
from series import STUDIES, STUDIES_AFTER_A_MISS, Series


def fill(series: Series, count: int, pool: Executor) -> None:
    seeds = series.missing(count)
    if seeds:
        print(f"{series}: {len(seeds)} studies", file=sys.stderr)
    list(pool.map(series.add, seeds))


def calibrate(all_series: list[Series], count: int, pool: Executor) -> None:
    for series in all_series:
        fill(series, count, pool)

    # A miss adds studies to those it had. Other seeds in their place would pass anything in the end.
    for series in all_series:
        if count >= STUDIES and series.missed_at_first():
            fill(series, STUDIES_AFTER_A_MISS, pool)


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these experiments")
    parser.add_argument("--studies", type=int, default=STUDIES, help="for each cell; 0 only reads --keep")
    parser.add_argument("--models", type=int, help="only studies of this size")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--keep", type=Path, help="a folder for the outcomes; those in it are not run again")
    parser.add_argument("--page", type=Path, help="a Markdown file whose results to renew")
    arguments = parser.parse_args()

    known = [each.name for each in experiments()]
    if not set(arguments.names) <= set(known):
        parser.error("the experiments are: " + ", ".join(known))
    return arguments


def main() -> int:
    arguments = read_arguments()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(arguments.jobs) as pool:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        chosen = [
            Series(experiment, models, planted, folder)
            for planted in (False, True)
            for experiment in experiments()
            if experiment.name in arguments.names or not arguments.names
            for models in experiment.sizes
            if arguments.models in (None, models)
        ]
        calibrate(chosen, arguments.studies, pool)

        print(page.markdown(chosen), end="")
        if arguments.page:
            page.renew(arguments.page, chosen)
        return 0 if all(cell.is_met for series in chosen for cell in series.cells()) else 1


if __name__ == "__main__":
    sys.exit(main())
