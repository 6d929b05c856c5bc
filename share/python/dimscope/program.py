"""Runs the program, with its progress shown and Ctrl-C passed on."""

import codecs
import contextlib
import os
import pty
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence

# The program draws its progress bar on a terminal only, and wraps each state of it in these.
BAR = re.compile(r"\x1b\[\?7l(.*?)\x1b\[\?7h")
ERASE = "\r\x1b[K"
FAILURE = "dimscope: "
# Files that only carry a result to Python are in folders of this name, and are not worth a line.
SCRATCH = "dimscope-python-"


class DimscopeError(RuntimeError):
    """The program's own message. `status` is 2 for wrong usage, and else 1."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


def find_program(name: str | None) -> str:
    name = name or os.environ.get("DIMSCOPE") or "dimscope"
    path = shutil.which(name)
    if path is None:
        raise DimscopeError(f"cannot find the program {name}: put it on PATH, or set DIMSCOPE to its path")
    return os.path.abspath(path)


class Messages:
    """What the program says: shown as it comes, except a failure, which is raised."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.failure: list[str] = []
        self._pending = ""
        self._bar_width = 0

    def feed(self, text: str) -> None:
        text = (self._pending + text).replace(ERASE, "")
        *lines, rest = text.split("\r\n")
        for line in lines:
            self._say(BAR.sub("", line))

        bars = BAR.findall(rest)
        if bars:
            self._draw_bar(bars[-1])
        self._pending = BAR.sub("", rest)

    def clear_bar(self) -> None:
        if self._bar_width:
            self._draw_bar("")
            print(end="\r", file=sys.stderr)

    def _draw_bar(self, bar: str) -> None:
        # A notebook knows the carriage return, but not how to erase a line.
        print("\r" + bar.ljust(self._bar_width), end="", file=sys.stderr, flush=True)
        self._bar_width = len(bar)

    def _say(self, line: str) -> None:
        if self.failure or line.startswith(FAILURE):
            self.failure.append(line.removeprefix(FAILURE))
            return

        if line.startswith("wrote ") and SCRATCH in line:
            return

        self.clear_bar()
        self.lines.append(line)
        print(line, file=sys.stderr, flush=True)


def read_until_closed(terminal: int) -> Iterator[str]:
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    # Linux ends a terminal with an error, not with an empty read.
    with contextlib.suppress(OSError):
        while chunk := os.read(terminal, 65536):
            yield decoder.decode(chunk)


def follow(process: subprocess.Popen[bytes], terminal: int, messages: Messages) -> None:
    try:
        for text in read_until_closed(terminal):
            messages.feed(text)
    except KeyboardInterrupt:
        os.killpg(process.pid, signal.SIGINT)
        for text in read_until_closed(terminal):
            messages.feed(text)
        raise
    finally:
        messages.clear_bar()
        process.wait()


def run(words: Sequence[str]) -> tuple[str, list[str]]:
    """Standard output, and the lines that were said beside it."""
    messages = Messages()
    ours, theirs = pty.openpty()

    with tempfile.TemporaryFile() as output, os.fdopen(ours):
        # In a session of its own it gets each Ctrl-C once, from us; a second would end it at once.
        with os.fdopen(theirs):
            process = subprocess.Popen(
                words,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=theirs,
                env={**os.environ, "TERM": "xterm"},
                start_new_session=True,
            )
        follow(process, ours, messages)

        if process.returncode:
            message = "\n".join(messages.failure) or f"dimscope ended with status {process.returncode}"
            raise DimscopeError(message, process.returncode)
        output.seek(0)
        return output.read().decode(), messages.lines
