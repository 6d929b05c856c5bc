"""What a section of the benchmarks gets: inputs, a way to time a command, and a way to report."""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import harness

# A process's peak memory starts from its parent's, so the parent is a bare interpreter.
LAUNCHER = """
import os, sys, time
start = time.monotonic()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as out:
    print(time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, file=out)
sys.exit(status != 0)
"""

USAGE_HEADER = ("wall s", "CPU s", "peak MB")


class Skip(Exception):
    """Ends a section that cannot run here."""


class Usage(NamedTuple):
    """Of a command and the children that it waited for. Seconds, and bytes of resident memory."""

    wall: float
    cpu: float
    peak: float
    out: str
    err: str

    def cells(self) -> list[str]:
        """For a table, under USAGE_HEADER."""
        return [f"{self.wall:.2f}", f"{self.cpu:.2f}", f"{self.peak / 1e6:,.0f}"]


def anonymous_bytes(pid: int) -> int:
    """Resident memory that no file backs, of a process or its largest child; 0 once it has ended."""
    process = Path(f"/proc/{pid}")
    try:
        status = (process / "status").read_text().splitlines()
        children = (process / f"task/{pid}/children").read_text().split()
    except OSError:
        return 0
    own = [int(line.split()[1]) * 1024 for line in status if line.startswith("RssAnon")]
    return max([0, *own, *(anonymous_bytes(int(child)) for child in children)])


class Bench:
    def __init__(self, scratch: Path, arguments: argparse.Namespace) -> None:
        self.scratch = scratch
        self.work: Path = (arguments.work or scratch).resolve()
        self.work.mkdir(parents=True, exist_ok=True)
        self.given_store: Path | None = arguments.store and arguments.store.resolve()
        self.pysrf: str | None = arguments.pysrf
        self.baseline: Path | None = arguments.baseline and arguments.baseline.resolve()
        self.quick: bool = arguments.quick
        self.goals = 0
        self.missed: list[str] = []

    @property
    def data(self) -> Path:
        """The folder of reference data."""
        if not (harness.SHARED / "data").is_dir():
            raise Skip("needs the reference data in ../shared/data")
        return harness.SHARED / "data"

    def dimscope(self) -> harness.Dimscope:
        """A harness.Dimscope with no store yet, in a folder that goes when the run ends."""
        return harness.Dimscope(tempfile.mkdtemp(dir=self.scratch))

    def measure(self, dimscope: harness.Dimscope, *words: object) -> Usage:
        """Times one dimscope command."""
        return self.measure_program([harness.PROGRAM, *words], env=dimscope.env, cwd=dimscope.folder)

    def measure_program(self, command: Sequence[object], **options: Any) -> Usage:
        figures = self.scratch / "usage"
        launch = [sys.executable, "-S", "-c", LAUNCHER, str(figures), *map(str, command)]
        done = subprocess.run(launch, capture_output=True, text=True, stdin=subprocess.DEVNULL, **options)
        if done.returncode:
            raise RuntimeError(f"{command} failed:\n{done.stderr}")
        wall, cpu, peak = map(float, figures.read_text().split())
        return Usage(wall, cpu, peak, done.stdout, done.stderr)

    def prepared(self, name: str, make: Callable[[Path], object]) -> Path:
        """A file or folder under --work, which make(path) writes unless an earlier run did."""
        path = self.work / name
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=self.work) as folder:
                make(Path(folder) / name)
                (Path(folder) / name).rename(path)
        return path

    def release_zip(self) -> Path:
        """A synthetic release of 162 models and 22,248 images; with --quick, of 12 models."""
        tool = self.data.parent / "tools" / "make_release.py"
        models = "12" if self.quick else "162"
        return self.prepared(
            f"release{models}.zip",
            lambda path: subprocess.run([sys.executable, tool, path, "--models", models], check=True),
        )

    def release_store(self) -> harness.Dimscope:
        """A harness.Dimscope on that release, with its pictures, matched. To change it, use its copy_to."""
        dimscope = self.dimscope()

        def make(path: Path) -> None:
            dimscope("-s", path, "import", "release", self.release_zip())
            dimscope("-s", path, "import", "images", self.data / "large" / "images.zip")
            dimscope("-s", path, "compute")

        dimscope.store = self.given_store or self.prepared(f"{self.release_zip().stem}.dims", make)
        dimscope.env["DIMSCOPE_STORE"] = str(dimscope.store)
        return dimscope

    def table(self, title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        """Prints a Markdown table."""
        cells = [[str(cell) for cell in row] for row in [header, *rows]]
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        cells.insert(1, ["-" * width for width in widths])
        print(f"\n{title}\n")
        for row in cells:
            print("|", " | ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)), "|")
        print()

    def goal(self, what: str, measured: object, met: bool) -> None:
        """Prints a figure beside its goal. A miss is listed again at the end, and is no failure."""
        self.goals += 1
        if not met:
            self.missed.append(f"{what}: {measured}")
        print(f"{'met   ' if met else 'MISSED'} {what}: {measured}")
