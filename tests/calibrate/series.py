"""The studies of one experiment, size and effect, kept in a file as they come so that none is run twice."""

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from calibration import Experiment, Outcome, Rate, run_study, tally

STUDIES, STUDIES_AFTER_A_MISS = 200, 1000


@dataclass(frozen=True)
class Cell:
    measure: str
    rate: Rate
    share: float
    studies: int
    first_share: float  # in the first STUDIES

    @property
    def is_met(self) -> bool:
        return self.rate.is_met(self.share)


@dataclass(frozen=True)
class Series:
    experiment: Experiment
    models: int
    planted: bool
    folder: Path

    def __str__(self) -> str:
        return f"{self.experiment.name}-{self.models}-{'planted' if self.planted else 'none'}"

    @property
    def path(self) -> Path:
        return self.folder / f"{self}.jsonl"

    def kept(self) -> dict[int, list[Outcome]]:
        """By seed."""
        lines = self.path.read_text().splitlines() if self.path.exists() else []
        return {
            seed: [Outcome(measure, Rate(rate), hit, seen) for measure, rate, hit, seen in outcomes]
            for seed, outcomes in map(json.loads, lines)
        }

    def missing(self, count: int) -> list[int]:
        """Of the first `count` seeds."""
        return sorted(set(range(count)) - self.kept().keys())

    def add(self, seed: int) -> None:
        outcomes = run_study(self.experiment, self.models, self.planted, seed)
        rows = [[each.measure, each.rate.value, bool(each.hit), each.seen] for each in outcomes]
        with self.path.open("a") as file:
            file.write(json.dumps([seed, rows]) + "\n")

    def cells(self) -> list[Cell]:
        kept = self.kept()
        first = tally(outcomes for seed, outcomes in kept.items() if seed < STUDIES)
        counts = Counter(cell for outcomes in kept.values() for cell in tally([outcomes]))
        return [
            Cell(measure, rate, share, counts[measure, rate], first[measure, rate])
            for (measure, rate), share in tally(kept.values()).items()
        ]

    def missed_at_first(self) -> bool:
        return any(not cell.rate.is_met(cell.first_share) for cell in self.cells())
