"""The pictures that the explorer sends, decoded and compared with the files that they came from."""

import itertools
import os
import re
import shlex
import subprocess

import harness
import numpy as np
import pytest
from graphics import PLACEHOLDER, Terminal
from PIL import Image
from scipy import ndimage
from terminals import Pty, Tmux, take_terminal

SIZE = (150, 44)
ORDER = [3, 0, 4, 1, 2]
COLOURS = np.array([(230, 60, 60), (60, 200, 90), (70, 90, 230), (230, 210, 70)])
# Each picture has the colours in another order of corners, so one that is turned or swapped is seen.
CORNERS = [COLOURS[list(order)] for order in itertools.permutations(range(4))][::5]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    dimscope = harness.Dimscope(tmp_path_factory.mktemp("protocols"))
    (dimscope.folder / "pictures").mkdir()
    random = np.random.default_rng(0)
    for row, corners in enumerate(CORNERS):
        pixels = corners.reshape(2, 2, 3).repeat(48, 0).repeat(48, 1) + random.integers(-9, 10, (96, 96, 3))
        Image.fromarray(pixels.astype("u1")).save(dimscope.folder / "pictures" / f"{row}.png")
    loadings = np.ones((len(ORDER), 2))
    loadings[ORDER, 0] = np.arange(len(ORDER), 0, -1)
    np.save(dimscope.folder / "net.npy", loadings)
    dimscope("import", "images", "pictures")
    dimscope("import", "embedding", "net.npy")
    return dimscope


def assert_top_images(pictures, tolerance):
    assert len(pictures) == len(ORDER)
    for pixels, row in zip(pictures, ORDER, strict=True):
        assert abs(pixels.shape[0] - pixels.shape[1]) <= 1
        quarters = [quarter for half in np.array_split(pixels, 2) for quarter in np.array_split(half, 2, 1)]
        assert np.abs([np.median(quarter, (0, 1)) for quarter in quarters] - CORNERS[row]).max() <= tolerance


def cut_out(pixels):
    """The pictures on a black ground, in reading order."""
    return [pixels[place] for place in ndimage.find_objects(ndimage.label(pixels.max(axis=2) > 40)[0])]


def assert_kitty(terminal):
    placed = terminal.placeholders()
    assert placed.keys() == terminal.uploads.keys()
    for number, cells in placed.items():
        rows, columns, chunks, _ = terminal.uploads[number]
        top, left = min(cells)
        assert cells == {(top + y, left + x): (y, x) for y in range(rows) for x in range(columns)}
        assert chunks > 1 and 16 <= number <= 255
    assert_top_images([terminal.uploads[number][3] for number in placed], 4)


def test_kitty_uploads_places_and_deletes(study):
    with Pty(study, "net:0", "--images", "kitty", size=SIZE) as pty:
        terminal = Terminal(pty.frame(PLACEHOLDER.encode()))
        assert_kitty(terminal)
        assert not terminal.deleted
        terminal.feed(pty.send("Q").drain(90))
        assert terminal.deleted == terminal.uploads.keys()


@pytest.mark.parametrize("minor", [26, 28])
def test_kitty_before_placeholders_gets_pictures_at_the_cursor(study, minor):
    with Pty(study, "net:0", size=SIZE, TERM="xterm-kitty") as pty:
        assert b"\033[>c" in pty.frame(PLACEHOLDER.encode())
        pty.send(f"\033[>1;4000;{minor}c\f")
        terminal = Terminal(pty.frame(b"C=1" if minor < 28 else b"U=1"))
    if minor < 28:
        assert not terminal.placeholders()
        assert_top_images([pixels for *_, pixels in terminal.floating], 4)
    else:
        assert_kitty(terminal)


def test_iterm_pictures_stand_side_by_side(study):
    with Pty(study, "net:0", "--images", "iterm", size=SIZE) as pty:
        sent = Terminal(pty.frame(b"1337;File")).floating
    assert_top_images([pixels for *_, pixels in sent], 5)
    covered = np.zeros(SIZE[::-1], int)
    for row, column, options, _ in sent:
        assert options["inline"] == "1"
        covered[row : row + int(options["height"]), column : column + int(options["width"])] += 1
    assert covered.max() == 1
    assert covered.sum() == sum(int(options["height"]) * int(options["width"]) for _, _, options, _ in sent)


def test_sixel_has_clear_gaps_and_stays_above_the_last_line(study):
    if "define HAVE_SIXEL" not in (harness.BUILD / "config.h").read_text():
        pytest.skip("built without libsixel")
    with Pty(study, "net:0", "--images", "sixel", size=SIZE) as pty:
        sent = Terminal(pty.frame(b'q"1;1;')).floating
    assert_top_images([picture for *_, pixels in sent for picture in cut_out(pixels)], 10)
    for row, column, _, pixels in sent:
        assert (pixels[pixels.max(axis=2) <= 40] == -1).all(), "the gaps must show the background"
        assert 16 * row + len(pixels) <= 16 * (SIZE[1] - 1) and 8 * column + pixels.shape[1] <= 8 * SIZE[0]


@pytest.mark.parametrize(("colors", "code", "tolerance"), [("24bit", b"48;2;", 4), ("256", b"48;5;", 40)])
def test_half_blocks(study, colors, code, tolerance):
    with Pty(study, "net:0", "--images", "blocks", "--colors", colors, size=SIZE) as pty:
        sent = pty.frame("▀".encode())
    assert code in sent and (colors == "24bit" or b"8;2;" not in sent)
    assert_top_images([p for p in cut_out(Terminal(sent).half_blocks(SIZE)) if len(p) > 2], tolerance)


def test_none_sends_no_picture(study):
    with Pty(study, "net:0", "--images", "none", size=SIZE) as pty:
        sent = pty.frame(b"3.png") + pty.drain()
    terminal = Terminal(sent)
    assert not terminal.uploads and not terminal.floating and "▀".encode() not in sent


class TmuxClient(Pty):
    """The terminal outside tmux."""

    def __init__(self, tmux, term):
        self.master, slave = os.openpty()
        self.resize(*SIZE)
        ends = {"stdin": slave, "stdout": slave, "stderr": slave}
        command = ["tmux", "-S", f"{tmux.folder.name}/socket", "-u", "attach"]
        env = {**tmux.env, "TERM": term}
        self.process = subprocess.Popen(
            command, env=env, start_new_session=True, preexec_fn=take_terminal, **ends
        )
        os.close(slave)


def test_kitty_pictures_pass_through_real_tmux(study):
    command = f"read go; exec {shlex.quote(str(harness.PROGRAM))} net:0 --images kitty"
    tmux = Tmux(study, size=SIZE, command=command)
    try:
        tmux.run("set", "-g", "allow-passthrough", "on")
        with TmuxClient(tmux, "xterm-256color") as client:
            harness.wait_for(lambda: tmux.run("list-clients"), "the client")
            tmux.press("Enter")
            sent = b""
            while len(re.findall(rb"m=0;[^\033]*\033\\", sent)) < len(ORDER):
                more = client.read(90)
                assert more, sent[-500:]
                sent += more
            screen = tmux.still(PLACEHOLDER, options=["-e", "-N"])
    finally:
        tmux.close()
    assert b"tmux;" not in sent
    terminal = Terminal(b"".join(re.findall(rb"\033_G[^\033]*\033\\", sent)))
    terminal.feed("".join(f"\033[{n + 1};1H{line}" for n, line in enumerate(screen.split("\n"))).encode())
    assert_kitty(terminal)
