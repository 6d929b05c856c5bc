"""The explorer in a real tmux, whose screen can be read, or on a bare pseudo-terminal, whose bytes can."""

import contextlib
import fcntl
import os
import select
import shlex
import struct
import subprocess
import tempfile
import termios
import time

from harness import PROGRAM, wait_for

FRAME_END = b"\033[?2026l"
INHERITED = (
    "TMUX",
    "TMUX_PANE",
    "STY",
    "COLORTERM",
    "NO_COLOR",
    "TERM_PROGRAM",
    "LC_TERMINAL",
    "LINES",
    "COLUMNS",
)


def environment(dimscope, **variables):
    kept = {name: value for name, value in dimscope.env.items() if name not in INHERITED}
    return {**kept, "DIMSCOPE_RATER": "ada", **variables}


def write_settings(dimscope, text):
    folder = dimscope.folder / "config" / "dimscope"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "settings").write_text(text)


def has(screen, text):
    return text in screen if isinstance(text, str) else text.search(screen)


class Tmux:
    """A server of its own with one window, which runs `command` or else the explorer with `words`."""

    def __init__(self, dimscope, *words, size=(80, 24), command=None, **variables):
        self.folder = tempfile.TemporaryDirectory(prefix="tmux-")  # a socket's path must be short
        self.env = environment(dimscope, SHELL="/bin/sh", **variables)
        command = command or f"{shlex.join(map(str, [PROGRAM, *words]))}; echo exit status $?; exec cat"
        window = ["-x", size[0], "-y", size[1], "-c", dimscope.folder]
        setup = "start ; set -g status off ; set -g default-terminal tmux-256color ; new -d"
        self.run(*setup.split(), *window, command)
        self.resize(*size)

    def run(self, *words, check=True):
        command = ["tmux", "-S", f"{self.folder.name}/socket", "-f", "/dev/null", "-u", *map(str, words)]
        return subprocess.run(command, env=self.env, check=check, capture_output=True, text=True).stdout

    def close(self):
        self.run("kill-server", check=False)
        self.folder.cleanup()

    def resize(self, columns, lines):
        self.run("resize-window", "-x", columns, "-y", lines)

    def screen(self, *options):
        return self.run("capture-pane", "-p", *options)

    def press(self, *keys):
        """Names of keys, as tmux has them; any other word is typed."""
        self.run("send-keys", "--", *keys)
        return self

    def shows(self, *texts, without=()):
        """Waits for a screen with all the texts or patterns, and returns it."""
        deadline = time.monotonic() + 40
        while True:
            screen = self.screen()
            missing = [text for text in texts if not has(screen, text)] + [
                text for text in without if text in screen
            ]
            if not missing:
                return screen
            assert time.monotonic() < deadline and "exit status" not in screen, (
                f"waited for {missing}:\n{screen}"
            )
            time.sleep(0.02)

    def still(self, *texts, options=()):
        """The same, once previews and pictures have caught up."""
        self.shows(*texts)
        screens = [self.screen(*options)]

        def has_stayed():
            time.sleep(0.15)
            screens.append(self.screen(*options))
            return screens[-1] == screens[-2]

        wait_for(has_stayed, "a still screen")
        return screens[-1]

    def cursor_line(self):
        return next(line for line in self.still().splitlines() if line.startswith("▸"))


def take_terminal():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


class Pty:
    """Cells are 8 by 16 pixels. Nothing answers the explorer's queries unless the caller does."""

    def __init__(self, dimscope, *words, size=(80, 24), **variables):
        self.master, slave = os.openpty()
        self.resize(*size)
        self.modes = termios.tcgetattr(self.master)
        self.process = subprocess.Popen(
            [PROGRAM, *words],
            env=environment(dimscope, **{"TERM": "xterm-256color", **variables}),
            cwd=dimscope.folder,
            stdin=slave,
            stdout=slave,
            stderr=slave,
            start_new_session=True,
            preexec_fn=take_terminal,
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.hang_up()

    def hang_up(self):
        if self.master is not None:
            os.close(self.master)
        self.master = None

    def resize(self, columns, lines):
        fcntl.ioctl(
            self.master, termios.TIOCSWINSZ, struct.pack("4H", lines, columns, 8 * columns, 16 * lines)
        )

    def send(self, keys):
        os.write(self.master, keys if isinstance(keys, bytes) else keys.encode())
        return self

    def read(self, seconds):
        """What comes within that time: b"" if nothing does, and None once the explorer has gone."""
        if not select.select([self.master], [], [], seconds)[0]:
            return b""
        with contextlib.suppress(OSError):
            return os.read(self.master, 1 << 20) or None
        return None

    def frame(self, having=b""):
        """All that is sent up to the end of a frame, going on until it has those bytes."""
        sent = bytearray()
        while not (sent.endswith(FRAME_END) and having in sent):
            more = self.read(90)
            assert more, f"no frame with {having!r}:\n{bytes(sent[-3000:])!r}"
            sent += more
        return bytes(sent)

    def drain(self, quiet=0.2):
        """All that is sent until a pause of that many seconds, or the end."""
        sent = bytearray()
        while more := self.read(quiet):
            sent += more
        return bytes(sent)


def is_alive(pid):
    with contextlib.suppress(OSError), open(f"/proc/{pid}/stat") as stat:
        return stat.read().rpartition(") ")[2][0] != "Z"
    return False
