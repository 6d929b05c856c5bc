"""Counts how often the program's p values and intervals are right, on made-up studies whose truth is known.

Each file made_*.py has a list EXPERIMENTS. An experiment makes one study from a seed, runs analyses on it,
and says of each p value or interval whether it was a hit.
"""

import enum
import importlib
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import harness

ALPHA = 0.05


class Rate(enum.Enum):
    ALARM = "false alarms"
    COVER = "coverage"
    POWER = "found"

    def is_met(self, share: float) -> bool:
        return {Rate.ALARM: share <= 0.08, Rate.COVER: share >= 0.90, Rate.POWER: share >= 0.80}[self]


@dataclass(frozen=True)
class Outcome:
    measure: str
    rate: Rate
    hit: bool
    # What was judged, to look into a miss: a p, or an interval and the truth.
    seen: Sequence[float | None] = ()


def significance(measure: str, p: float | None, planted: bool) -> Outcome:
    """A p that is withheld is no alarm, and no find either."""
    return Outcome(measure, Rate.POWER if planted else Rate.ALARM, p is not None and p < ALPHA, [p])


def coverage(measure: str, low: float | None, high: float | None, truth: float) -> Outcome:
    """An interval that is withheld covers nothing."""
    hit = low is not None and high is not None and low <= truth <= high
    return Outcome(measure, Rate.COVER, bool(hit), [low, high, float(truth)])


def findings(dimscope: harness.Dimscope, *words: str) -> dict[str, dict]:
    """An analysis's rows of findings, by measure."""
    return {row["measure"]: row for row in dimscope.table("analyze", *words, "--table", "findings")}


@dataclass(frozen=True)
class Experiment:
    name: str
    # Takes the program in an empty folder, a seed, the number of models, and whether to plant an effect.
    run: Callable[[harness.Dimscope, int, int, bool], Iterable[Outcome]]
    sizes: tuple[int, ...] = (8, 48)
    quick_studies: int = 4  # for each cell in `make check`


def experiments() -> Iterator[Experiment]:
    for path in sorted(Path(__file__).parent.glob("made_*.py")):
        yield from importlib.import_module(path.stem).EXPERIMENTS


def run_study(experiment: Experiment, models: int, planted: bool, seed: int) -> list[Outcome]:
    with tempfile.TemporaryDirectory() as folder:
        return list(experiment.run(harness.Dimscope(folder), seed, models, planted))


def tally(studies: Iterable[list[Outcome]]) -> dict[tuple[str, Rate], float]:
    """The share of hits in each cell."""
    hits = defaultdict(list)
    for outcomes in studies:
        for outcome in outcomes:
            hits[outcome.measure, outcome.rate].append(outcome.hit)
    return {cell: sum(values) / len(values) for cell, values in hits.items()}
