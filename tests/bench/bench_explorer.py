"""The explorer on many models and on many images, through a pseudo-terminal.

A frame ends where its bytes say so.
"""

import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import harness
import numpy as np
from bench_growth import write_study
from measuring import Bench, anonymous_bytes
from terminals import Pty

SIZES = [(80, 24), (250, 70)]
PICTURE_CELL = "▀".encode()
BACK_TAB = "\033[Z"
# Milliseconds.
START_BUDGET, KEY_BUDGET, PICTURES_BUDGET = 100, 16, 50
REPEATS = 5
# Longer than the pause after which pictures follow.
PAUSE = 0.07
# Every view, as bursts of keys with a pause after each.
TOUR = [
    *["jjjj", "\t", "\t", "llll", "\r", "q", "\t", "hhkk", "+", "0", "\t"],
    *["\r", "lljj", "\t", "jjjj", "\t", "\t", "m", "jjjj", "G", "q", "\t", "\r", "jjjj", "q", "q"],
    *["2", "j" * 30, "ll", "]", "\r", "jjjj", "q", "c\t\r", "jjjj", "q"],
    *[
        "3",
        "j" * 80,
        "\x06\x06\x06",
        "l",
        "]",
        "G",
        "g",
        "/n01\r",
        "nnn",
        "feta2 > 0.5\r",
        "f\x15\r",
        "sunivers\r",
    ],
    *["4", "hhjj", "+", "-", "Zmodel\r", " ll\r", "q", "5", "jjjj", "6", "?", "q", "1"],
]


def cpu_seconds(pid: int) -> float:
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


class Press(NamedTuple):
    """Milliseconds to the end of the key's frame."""

    wall: float
    cpu: float
    has_pictures: bool


def press(terminal: Pty, key: str) -> Press:
    pid = terminal.process.pid
    start, used = time.perf_counter(), cpu_seconds(pid)
    sent = terminal.send(key).frame()
    wall = time.perf_counter() - start

    # The kernel's count of CPU time lags until the explorer waits again.
    time.sleep(0.001)
    return Press(1000 * wall, 1000 * (cpu_seconds(pid) - used), PICTURE_CELL in sent)


class Timings:
    """Milliseconds of wall time and of the explorer's CPU time, by what a frame was."""

    def __init__(self) -> None:
        self.samples: dict[str, list[tuple[float, float]]] = defaultdict(list)
        self.heap = 0

    def tour(self, terminal: Pty, suffix: str) -> None:
        for burst in TOUR:
            for key in burst:
                wall, cpu, has_pictures = press(terminal, key)
                kind = "key, with new pictures" if has_pictures else "key"
                self.samples[kind + suffix].append((wall, cpu))
            terminal.drain(PAUSE)
            self.heap = max(self.heap, anonymous_bytes(terminal.process.pid))

    def last_key(self, dimscope: harness.Dimscope, size: tuple[int, int], keys: list[str]) -> Press:
        """The median, each time in a new explorer."""
        presses = []
        for _ in range(REPEATS):
            with Pty(dimscope, size=size, COLORTERM="truecolor") as terminal:
                terminal.frame()
                for key in keys[:-1]:
                    terminal.send(key).frame()
                    terminal.drain(PAUSE)
                presses.append(press(terminal, keys[-1]))
                self.heap = max(self.heap, anonymous_bytes(terminal.process.pid))

        wall, cpu, _ = np.median(presses, axis=0)
        return Press(wall, cpu, presses[0].has_pictures)


def costly_keys(dimscope: harness.Dimscope) -> dict[str, list[str]]:
    """The last of each list. They are too few to show in a percentile of the tour."""
    category = dimscope.table("list", "top", f"{dimscope.table('list', 'models')[0]['model']}:0")[0][
        "category"
    ]
    return {
        "opening a dimension": ["\r"],
        "going to its loadings": ["\r", BACK_TAB],
        "opening their fullest bar": ["\r", BACK_TAB, "\r"],
        "opening an image": ["\r", "\r"],
        "opening a category": [*f"F{category}\r\r"],
        "opening the atlas": ["A"],
        "a letter of a search that no row matches": [*"3/qz"],
        "that search in the whole study": [*"3/qz\r"],
    }


def start_times(dimscope: harness.Dimscope, size: tuple[int, int]) -> list[tuple[float, float]]:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        with Pty(dimscope, size=size) as terminal:
            terminal.frame(b"most universal")
            times.append((1000 * (time.perf_counter() - start), 1000 * cpu_seconds(terminal.process.pid)))
    return times


def row_bytes(dimscope: harness.Dimscope, size: tuple[int, int]) -> tuple[int, int]:
    """The most for one step down a list, on past its first page; and for the previews after a pause."""
    step, previews = [], []
    with Pty(dimscope, "--images", "none", size=size) as terminal:
        terminal.frame()
        for view in "23":
            terminal.send(view).frame()
            for _ in range(5):
                start = time.perf_counter()
                for _ in range(20):
                    previous, start = start, time.perf_counter()
                    sent = terminal.send("j").frame()
                    # On a busy machine a gap between two keys is a pause, which brings the previews.
                    if time.perf_counter() - previous < PAUSE / 2:
                        step.append(len(sent))
                    else:
                        previews.append(len(terminal.drain(2 * PAUSE)))
                        start = time.perf_counter()
                previews.append(len(terminal.drain(2 * PAUSE)))
    return max(step), max(previews)


def idle(terminal: Pty, seconds: float) -> tuple[int, float]:
    terminal.drain(1)
    used = cpu_seconds(terminal.process.pid)
    sent = terminal.drain(seconds)
    return len(sent), 100 * (cpu_seconds(terminal.process.pid) - used) / seconds


def report_tour(bench: Bench, name: str, timings: Timings) -> None:
    rows: list[list[str]] = []
    for kind, samples in timings.samples.items():
        (median, _), (wall, cpu), (_, most) = np.percentile(samples, [50, 99, 100], axis=0)
        rows.append([kind, str(len(samples)), *(f"{each:.1f}" for each in (median, wall, cpu, most))])

    header = ["", "n", "median ms", "99% ms", "99% CPU ms", "most CPU ms"]
    bench.table(f"To the end of the frame: {name}", header, rows)
    for kind, _, _, shown, _, _ in rows:
        goal = START_BUDGET if kind == "start" else PICTURES_BUDGET if "pictures" in kind else KEY_BUDGET
        bench.goal(f"{name}, {kind}: 99% within {goal} ms", f"{shown} ms", float(shown) <= goal)


def report_key(bench: Bench, what: str, key: Press) -> None:
    goal = PICTURES_BUDGET if key.has_pictures else KEY_BUDGET
    bench.goal(f"{what}: within {goal} ms", f"{key.wall:.1f} ms, {key.cpu:.1f} of CPU", key.wall <= goal)


def measure(bench: Bench, study: str, dimscope: harness.Dimscope, size: tuple[int, int]) -> None:
    name = f"{study}, {size[0]}x{size[1]}"
    timings = Timings()
    timings.samples["start"] = start_times(dimscope, size)
    with Pty(dimscope, size=size, COLORTERM="truecolor") as terminal:
        terminal.frame()
        timings.tour(terminal, "")
        dimscope("jobs", "wait")  # for the contrast that the tour has started
        sent, share = idle(terminal, 4)
    dimscope("compute", "--stage", "match", "--null", "shuffle", "--background")
    with Pty(dimscope, size=size, COLORTERM="truecolor") as terminal:
        terminal.frame()
        timings.tour(terminal, ", a job running")
    assert dimscope.table("jobs")[-1]["state"] == "running", "the job ended before the tour"
    dimscope("jobs", "cancel")
    dimscope("jobs", "wait")

    report_tour(bench, name, timings)
    for what, keys in costly_keys(dimscope).items():
        report_key(bench, f"{name}, {what}", timings.last_key(dimscope, size, keys))

    most, previews = row_bytes(dimscope, size)
    print(f"{name}: the charts or captions of a preview, sent after a pause, take up to {previews} bytes")
    bench.goal(f"{name}, moving one row: within 2 KB", f"{most} bytes", most <= 2000)
    bench.goal(f"{name}, heap: within 64 MB", f"{timings.heap / 1e6:.0f} MB", timings.heap <= 64e6)
    bench.goal(
        f"{name}, idle: no output, under 0.5% of a core",
        f"{sent} bytes, {share:.2f}%",
        not sent and share < 0.5,
    )


def store_of_many_images(bench: Bench, images: int) -> harness.Dimscope:
    """The study of the section `growth`, matched. It has no pictures."""
    dimscope = bench.dimscope()

    def make(path: Path) -> None:
        write_study(dimscope.folder, images)
        dimscope("-s", path, "import", "images", "images.csv")
        dimscope("-s", path, "import", "embedding", "embeddings", "--order", "store")
        dimscope("-s", path, "compute")

    dimscope.store = bench.prepared(f"images{images}.dims", make)
    return dimscope


def measure_store(bench: Bench, study: str, original: harness.Dimscope) -> None:
    dimscope = original.copy_to(bench.dimscope().folder)
    dimscope("analyze", "atlas", "--again", "--quiet")
    for size in SIZES[: 1 if bench.quick else None]:
        measure(bench, study, dimscope, size)


def run(bench: Bench) -> None:
    images = 60_000 if bench.quick else 222_480
    measure_store(bench, f"{images:,} images", store_of_many_images(bench, images))
    measure_store(bench, "the release", bench.release_store())
