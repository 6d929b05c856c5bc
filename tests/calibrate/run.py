"""`make calibrate`: prints how often each p value and interval is right, and fails if one misses its goal."""

import argparse
import functools
import os
import sys
from concurrent.futures import Executor, ThreadPoolExecutor

from calibration import Experiment, experiments, run_study, tally

STUDIES_AFTER_A_MISS = 1000


def report(experiment: Experiment, models: int, planted: bool, count: int, pool: Executor) -> bool:
    """A miss adds studies to those it had. Other seeds in their place would pass anything in the end."""
    run = functools.partial(run_study, experiment, models, planted)
    studies = list(pool.map(run, range(count)))
    first = tally(studies)

    missed = {cell for cell, share in first.items() if not cell[1].is_met(share)}
    if missed and count >= 200:
        studies += pool.map(run, range(count, STUDIES_AFTER_A_MISS))
    final = tally(studies)

    for (measure, rate), share in final.items():
        effect = "planted" if planted else "none"
        verdict = "" if rate.is_met(share) else "missed"
        cells = [measure, models, effect, rate.value, f"{share:.1%}", len(studies), verdict]
        print("|", " | ".join(map(str, cells)), "|", flush=True)
    return all(rate.is_met(share) for (_, rate), share in final.items())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these experiments")
    parser.add_argument("--studies", type=int, default=200, help="for each cell; fewer give a rough look")
    parser.add_argument("--models", type=int, help="only studies of this size")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()

    chosen = [each for each in experiments() if each.name in arguments.names or not arguments.names]
    if not chosen:
        parser.error("the experiments are: " + ", ".join(each.name for each in experiments()))

    print("| Measure | Models | Effect | Rate | Share | Studies | |\n|---|---|---|---|---|---|---|")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        met = [
            report(experiment, models, planted, arguments.studies, pool)
            for experiment in chosen
            for models in experiment.sizes
            if arguments.models in (None, models)
            for planted in (False, True)
        ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
