"""The explorer and its terminal: colour, sizes, signals, SSH, and random keys."""

import contextlib
import getpass
import os
import random
import re
import shlex
import shutil
import signal
import socket
import subprocess
import tempfile
import termios
from pathlib import Path

import harness
import numpy as np
import pytest
import terminals
from PIL import Image
from terminals import Pty

SSHD = Path("/usr/sbin/sshd")


def test_pictures_have_their_own_colours(explore, computed_once, inputs):
    first = computed_once.table("list", "top", "ant:0")[0]
    (path,) = (inputs / "images").glob(f"*/{Path(first['filename']).name}")
    expected = np.asarray(Image.open(path)).mean(axis=(0, 1))
    screen = explore(computed_once, "ant:0").still("▀", options=["-e"])
    shown = re.search(r"38;2;(\d+);(\d+);(\d+)m", screen).groups()
    assert np.abs(np.array(shown, float) - expected).max() < 15
    screen = explore(computed_once, "ant:0", "--colors", "256").still("ant:0", options=["-e"])
    assert "48;5;" in screen and ";2;" not in screen


def test_without_colour_the_cursor_still_shows(explore, computed_once):
    screen = explore(computed_once, NO_COLOR="1").press("3").still("1/12", options=["-e"])
    codes = {code for found in re.findall(r"\033\[([\d;]*)m", screen) for code in found.split(";")}
    assert "7" in codes and codes <= {"", "0", "1", "2", "7", "39", "49"}


def test_down_to_20x5_and_back(explore, computed_once):
    tmux = explore(computed_once)
    for keys, text in (["1"], "most"), (["Enter"], "pictures"), (["2", "j"], "models"), (["4"], "dimensions"):
        before = tmux.press(*keys).still(text)
        for size in (20, 5), (200, 60), (20, 5):
            tmux.resize(*size)
            harness.wait_for(
                lambda size=size: "? help" in tmux.screen().splitlines()[size[1] - 1], "a redraw"
            )
        assert text in tmux.screen()
        tmux.resize(80, 24)
        tmux.shows(before)


def test_suspend_and_resume(explore, computed_once):
    tmux = explore(computed_once, command="PS1='ready> ' bash --norc --noprofile")
    before = tmux.press(f"{harness.PROGRAM} ant:0", "Enter").still("pictures", "▀")
    tmux.press("C-z").shows("Stopped", without=["Overview"])
    tmux.press("echo $((6 * 7))", "Enter").shows("42")
    tmux.press("fg", "Enter").shows(before)
    tmux.press("Q").shows("42", without=["Overview"])


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGABRT])
def test_a_signal_gives_the_terminal_back(computed_once, number):
    with Pty(computed_once) as terminal:
        terminal.frame()
        terminal.process.send_signal(number)
        assert b"\033[?1049l" in terminal.drain(30)
        assert termios.tcgetattr(terminal.master) == terminal.modes


def test_an_unknown_terminal_idles_in_silence_and_ends_when_the_line_drops(computed_once):
    with Pty(computed_once, TERM="no-such-terminal") as terminal:
        terminal.frame(b"most universal")
        assert not re.search("blas|hdf5|libgsl", Path(f"/proc/{terminal.process.pid}/maps").read_text())
        assert terminal.drain(1) == b""
        terminal.hang_up()
        assert terminal.process.wait(60) == 0


def test_it_needs_a_terminal_and_a_real_address(computed_once):
    assert "needs a terminal" in computed_once.fails()
    assert "ant" in computed_once.fails("ant:9", status=None)


def test_a_read_only_store_is_browsed_but_not_changed(explore, computed_once):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        dimscope = computed_once.copy_to(folder)
        for path in dimscope.store.iterdir():
            path.chmod(0o444)
        program = shutil.copy(harness.PROGRAM, folder)
        other_user = "setpriv --reuid 65534 --regid 65534 --clear-groups" if os.geteuid() == 0 else ""
        tmux = explore(dimscope, command=f"echo ready; read line; {other_user} {program} ant:0")
        tmux.press("Enter").shows("study.dims (read-only)", "▀")
        for key in "rL":
            tmux.press("C-l").shows(without=["read-only for you"])
            tmux.press(key).shows("read-only for you")


@pytest.fixture
def ssh(tmp_path):
    """The command that logs in to an sshd of this test's own, on loopback, with a key made for it."""
    if not SSHD.exists():
        pytest.skip("needs openssh-server")
    for name in "host", "user":
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / name], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (tmp_path / "known").write_text(f"[127.0.0.1]:{port} {(tmp_path / 'host.pub').read_text()}")
    (tmp_path / "sshd_config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {tmp_path}/host\nAuthorizedKeysFile {tmp_path}/user.pub\n"
        "AuthenticationMethods publickey\nStrictModes no\nPidFile none\nPermitUserRC no\n"
    )
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    with subprocess.Popen(
        [SSHD, "-D", "-e", "-f", tmp_path / "sshd_config"], stderr=subprocess.PIPE
    ) as server:
        try:
            assert b"listening" in server.stderr.readline()
            options = [f"UserKnownHostsFile={tmp_path}/known", "IdentitiesOnly=yes", "IdentityAgent=none"]
            yield ["ssh", "-t", "-F", "none", "-i", f"{tmp_path}/user", "-p", str(port),
                   *(f"-o{option}" for option in options), f"{getpass.getuser()}@127.0.0.1"]  # fmt: skip
        finally:
            server.terminate()


def test_over_ssh(explore, computed, ssh):
    variables = [
        f"{name}={value}" for name, value in computed.env.items() if name.startswith(("XDG_", "LC_"))
    ]
    explorer = shlex.join(["env", *variables, str(harness.PROGRAM), "-s", str(computed.store)])
    remote = f"echo $$ > {computed.folder}/pid; exec {explorer}"
    tmux = explore(computed, command=f"echo ready; read line; {shlex.join([*ssh, remote])}; exec cat")
    tmux.press("Enter").shows("most universal")
    tmux.press("Down", "Enter").shows("pictures", "▀")
    tmux.resize(140, 40)
    tmux.shows("position", "cos2")
    tmux.press("r", "Down", "Down", "0.7", "Enter").shows(re.compile("job 2|was refitted"))
    tmux.run("kill-server")
    harness.wait_for(lambda: not terminals.is_alive((computed.folder / "pid").read_text().strip()), "the end")
    computed("jobs", "wait")
    assert len(computed.table("list", "models", "--where", "alpha = 0.7")) == 1


def random_keys(chance):
    """Nothing here can name a file outside the working folder; search is on F2."""
    plain = [chr(code) for code in range(32, 127) if chr(code) not in "/~"]
    named = [
        "\033OA",
        "\033OB",
        "\033OC",
        "\033OD",
        "\033[5~",
        "\033[6~",
        "\033[Z",
        "\033OQ",
        "\033[3~",
        "\x7f",
    ]
    typed = [
        "ant",
        "bee:1",
        "universality > 0.2",
        "eta2",
        "model",
        "cat",
        "xy",
        "3",
        "semantic",
        "é猫",
        "\x15",
    ]
    odd = ["\x1a", "\x0c", "\x17", "\033[?62;4c", "\033[99;99X", "\033[200~"]
    click = f"\033[<{chance.choice([0, 0, 64, 65])};{chance.randint(1, 100)};{chance.randint(1, 30)}M"
    setting = chance.choice(["charset ascii", "charset braille", "images kitty", "images blocks", "colors 8"])
    groups = [
        plain,
        named,
        ["\r", "\t"],
        list("123456jjkl q"),
        ["\x07\x0c"],
        typed,
        odd,
        [click],
        [f":set {setting}\r"],
    ]
    return chance.choice(chance.choices(groups, [30, 15, 22, 20, 3, 5, 1, 3, 0.2])[0])


def is_in_use(store):
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if bytes(store) in (process / "cmdline").read_bytes().split(b"\0"):
                return True
    return False


def test_random_keys_and_resizes(computed):
    """DIMSCOPE_RANDOM_KEYS and DIMSCOPE_RANDOM_SEED make it longer, or different."""
    count = int(os.environ.get("DIMSCOPE_RANDOM_KEYS", 3000))
    chance = random.Random(int(os.environ.get("DIMSCOPE_RANDOM_SEED", 0)))
    terminals.write_settings(computed, "key.search = F2\nkey.escape = q Q ^G\nmouse = on\n")
    computed("analyze", "atlas")
    computed("label", "ant:0", "both", "--rater", "kept")
    sent = 0
    while sent < count:
        # With no PATH, a form that is set to Slurm finds no sbatch.
        with Pty(computed, ESCDELAY="0", PATH=str(computed.folder / "none")) as terminal:
            tail = terminal.frame()
            while sent < count and terminal.process.poll() is None:
                if chance.random() < 0.1:
                    terminal.resize(
                        *chance.choice([(80, 24), (140, 40), (chance.randint(1, 90), chance.randint(1, 30))])
                    )
                terminal.send("".join(random_keys(chance) for _ in range(5)))
                sent += 5
                tail = (tail + (terminal.read(0.2) or b"") + terminal.drain(0.06 if sent % 200 == 0 else 0))[
                    -6000:
                ]
            with contextlib.suppress(OSError):
                terminal.send("\x03\x03")
            tail += terminal.drain(120)
            assert terminal.process.wait(60) == 0, tail.decode(errors="replace")
    harness.wait_for(
        lambda: computed("jobs", "cancel") and not is_in_use(computed.store), "the commands to end"
    )
    computed("check")
    assert computed.table("list", "labels", "--where", "rater = kept")
