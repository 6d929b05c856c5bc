"""The results as Markdown, for docs/calibration.md."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from calibration import Rate
from series import STUDIES, Cell, Series

HEADING = "## Results\n"
# By rate, and whether the effect is planted.
COLUMNS = {
    (Rate.ALARM, False): "False alarms",
    (Rate.COVER, False): "Coverage, no effect",
    (Rate.COVER, True): "Coverage, planted",
    (Rate.POWER, True): "Found",
}


def percent(share: float) -> str:
    return f"{100 * share:.1f}".removesuffix(".0")


def shown(cell: Cell | None) -> str:
    if cell is None:
        return "not run"

    text = percent(cell.share) if cell.is_met else f"**{percent(cell.share)}**"
    return text if cell.studies == STUDIES else f"{text} ({cell.studies})"


def table_row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def table(results: list[tuple[Series, Cell]]) -> Iterator[str]:
    sizes = {cell.measure: series.experiment.sizes for series, cell in results}
    by_size: dict[tuple, dict[int, Cell]] = defaultdict(dict)
    for series, cell in results:
        by_size[cell.measure, cell.rate, series.planted][series.models] = cell

    yield table_row(["Measure", "Models", *COLUMNS.values()])
    yield "|---" * (2 + len(COLUMNS)) + "|"
    for measure in sorted(sizes, key=lambda measure: measure.partition(":")[0]):
        row = [measure, ", ".join(str(size) for size in sizes[measure] if size)]
        for rate, planted in COLUMNS:
            cells = by_size[measure, rate, planted]
            row.append(", ".join(shown(cells.get(size)) for size in sizes[measure]) if cells else "")
        yield table_row(row)


def misses(results: list[tuple[Series, Cell]]) -> Iterator[str]:
    rows = [
        [
            cell.measure,
            str(series.models),
            COLUMNS[cell.rate, series.planted],
            percent(cell.first_share),
            shown(cell),
        ]
        for series, cell in results
        if not (cell.is_met and cell.rate.is_met(cell.first_share))
    ]
    missed = sum(not cell.is_met for _, cell in results)
    yield f"{len(results) - missed} of the {len(results)} cells meet their goals."
    if not rows:
        return

    yield f"These miss, or did in the first {STUDIES} studies:\n"
    yield table_row(["Measure", "Models", "Cell", f"In the first {STUDIES}", "In all"])
    yield "|---|---|---|---|---|"
    yield from map(table_row, rows)


def markdown(all_series: list[Series]) -> str:
    results = [(series, cell) for series in all_series for cell in series.cells()]
    return "\n".join([HEADING, *misses(results), "", *table(results), ""])


def renew(page: Path, all_series: list[Series]) -> None:
    """Replaces its last section."""
    introduction, _, _ = page.read_text().partition(HEADING)
    page.write_text(introduction + markdown(all_series))
