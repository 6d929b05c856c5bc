"""The explorer on the 162-model store, through a pseudo-terminal. A frame ends where its bytes say so."""

import re
import time
from collections import defaultdict
from pathlib import Path

import harness
import numpy as np
from measuring import Bench
from terminals import Pty

SIZES = [(80, 24), (250, 70)]
PICTURE_CELL = "▀".encode()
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


def heap_bytes(pid: int) -> int:
    found = re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    assert found
    return 1024 * int(found[1])


class Timings:
    """Milliseconds of wall time and of the explorer's CPU time, by what a frame was."""

    def __init__(self) -> None:
        self.samples: dict[str, list[tuple[float, float]]] = defaultdict(list)
        self.heap = 0

    def tour(self, terminal: Pty, suffix: str) -> None:
        pid = terminal.process.pid
        for burst in TOUR:
            for key in burst:
                start, used = time.perf_counter(), cpu_seconds(pid)
                sent = terminal.send(key).frame()
                wall, cpu = time.perf_counter() - start, cpu_seconds(pid) - used
                kind = "key, with new pictures" if PICTURE_CELL in sent else "key"
                self.samples[kind + suffix].append((1000 * wall, 1000 * cpu))
            terminal.drain(PAUSE)
            self.heap = max(self.heap, heap_bytes(pid))


def start_times(dimscope: harness.Dimscope, size: tuple[int, int]) -> list[tuple[float, float]]:
    times = []
    for _ in range(5):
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
    terminal.drain(0.5)
    used = cpu_seconds(terminal.process.pid)
    sent = terminal.drain(seconds)
    return len(sent), 100 * (cpu_seconds(terminal.process.pid) - used) / seconds


def measure(bench: Bench, dimscope: harness.Dimscope, size: tuple[int, int]) -> None:
    name = f"{size[0]}x{size[1]}"
    timings = Timings()
    timings.samples["start"] = start_times(dimscope, size)
    with Pty(dimscope, size=size, COLORTERM="truecolor") as terminal:
        terminal.frame()
        timings.tour(terminal, "")
        sent, share = idle(terminal, 4)
    dimscope("compute", "--stage", "match", "--null", "shuffle", "--background")
    with Pty(dimscope, size=size, COLORTERM="truecolor") as terminal:
        terminal.frame()
        timings.tour(terminal, ", a job running")
    assert dimscope.table("jobs")[-1]["state"] == "running", "the job ended before the tour"
    dimscope("jobs", "cancel")
    dimscope("jobs", "wait")

    rows: list[list[str]] = []
    for kind, samples in timings.samples.items():
        (median, _), (wall, cpu) = np.percentile(samples, [50, 99], axis=0)
        rows.append([kind, str(len(samples)), f"{median:.1f}", f"{wall:.1f}", f"{cpu:.1f}"])
    bench.table(f"To the end of the frame, at {name}", ["", "n", "median ms", "99% ms", "99% CPU ms"], rows)
    for kind, _, _, shown, _ in rows:
        goal = 100 if kind == "start" else 50 if "pictures" in kind else 16
        bench.goal(f"{name}, {kind}: 99% within {goal} ms", f"{shown} ms", float(shown) <= goal)
    most, previews = row_bytes(dimscope, size)
    print(f"{name}: the charts or captions of a preview, sent after a pause, take up to {previews} bytes")
    bench.goal(f"{name}, moving one row: within 2 KB", f"{most} bytes", most <= 2000)
    bench.goal(f"{name}, heap: within 64 MB", f"{timings.heap / 1e6:.0f} MB", timings.heap <= 64e6)
    bench.goal(
        f"{name}, idle: no output, under 0.5% of a core",
        f"{sent} bytes, {share:.2f}%",
        not sent and share < 0.5,
    )


def run(bench: Bench) -> None:
    dimscope = bench.release_store().copy_to(bench.dimscope().folder)
    for size in SIZES[: 1 if bench.quick else None]:
        measure(bench, dimscope, size)
