"""What `make install` and `make dist` give, used from a prefix that is not where it was built for."""

import os
import re
import shlex
import shutil
import signal
import subprocess

import harness
import numpy as np
import pytest
import terminals


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def make(*words):
    env = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "MAKELEVEL")}
    return run("make", "-s", "-C", harness.BUILD, *words, env=env)


def configured(name):
    value = re.search(rf"^{name} = ?(.*)$", (harness.BUILD / "Makefile").read_text(), re.M)[1]
    return shlex.split(value)


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    make("install", f"DESTDIR={folder}/staged", "prefix=/opt")
    return (folder / "staged/opt").rename(folder / "moved")


@pytest.fixture
def user(computed, prefix):
    """A computed study, with the installation first on PATH."""
    computed.env["PATH"] = f"{prefix}/bin:{os.environ['PATH']}"
    return computed


def use(user, *words):
    return run(*words, env=user.env, cwd=user.folder)


def test_a_moved_installation_uses_its_own_worker_and_font(user, prefix, tmp_path):
    own = shutil.copytree(prefix, tmp_path / "a copy")
    grid = [own / "bin/dimscope", "export", "grid", "ant:0", "-o", "grid.png"]
    use(user, own / "bin/dimscope", "check")
    use(user, *grid)
    assert (user.folder / "grid.png").read_bytes().startswith(b"\x89PNG")

    (own / "share/dimscope/font.ttf").write_text("no font")
    (own / "libexec/dimscope/dimscope-worker").write_text("#!/bin/sh\necho its own worker\n")
    assert use(user, own / "bin/dimscope", "check") == "its own worker\n"
    failed = subprocess.run(grid, env=user.env, cwd=user.folder, capture_output=True, text=True)
    assert f"{own}/share/dimscope/font.ttf" in failed.stderr


def test_a_link_to_the_program_finds_the_whole_demo(dimscope, prefix):
    """test_demo.py runs the demo to its end."""
    demo = prefix / "share/dimscope/demo"
    sources = {name for name in files_in(harness.SOURCE / "share/demo") if "__pycache__" not in name}
    assert files_in(demo) == sources - {"draw.py", "pack.py", "rebuild"}

    link = dimscope.folder / "link"
    link.symlink_to(prefix / "bin/dimscope")
    with dimscope.start("demo", "--no-explore", executable=link, start_new_session=True) as process:
        named = next((line for line in process.stderr if "images.zip" in line), "")
        os.killpg(process.pid, signal.SIGKILL)
    assert named.startswith(f"{demo}/images.zip: pictures joined")


def test_uninstall_removes_every_file(tmp_path):
    make("install", f"DESTDIR={tmp_path}")
    pages = {name.rpartition("/")[2] for name in files_in(tmp_path) if "/man/" in name}
    assert pages == {"dimscope.1", "dimscope-formats.5", "dimscope-keys.7"}
    make("uninstall", f"DESTDIR={tmp_path}")
    assert files_in(tmp_path) == set()


def test_the_tarball_has_every_tracked_file(tmp_path):
    if not (harness.SOURCE / ".git").exists():
        pytest.skip("needs a git clone")
    tracked = run("git", "-C", harness.SOURCE, "ls-files", ":!.*").splitlines()
    # Automake takes the folder to be below the build's.
    make("distdir", f"distdir={os.path.relpath(tmp_path / 'dist', harness.BUILD)}")
    assert set(tracked) - files_in(tmp_path / "dist") == set()


def test_configure_names_every_missing_package_at_once(tmp_path):
    if harness.BUILD == harness.SOURCE:
        pytest.skip("needs a source folder that is not configured")
    words = [harness.SOURCE / "configure", "-q", "--disable-dependency-tracking", "--with-font=absent.ttf"]
    env = {**os.environ, "PKG_CONFIG_LIBDIR": str(tmp_path), "PKG_CONFIG_PATH": ""}
    done = subprocess.run(words, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 1
    assert re.search("apt-get install .*libxxhash-dev .*libgsl-dev .*fonts-dejavu-core", done.stderr)
    assert re.search("conda-forge: .*xxhash .*gsl .*font-ttf", done.stderr)


def test_the_page_of_formats_has_the_columns_of_each_list(computed, prefix):
    page = (prefix / "share/man/man5/dimscope-formats.5").read_text()
    for words in (
        ["images"],
        ["models"],
        ["dims"],
        ["top", "ant:0"],
        ["matches", "ant:0"],
        ["bandwidths", "ant"],
    ):
        section = page.split(f'.SS "list {words[0]}"')[1].split("\n.S")[0]
        documented = ", ".join(re.findall(r"^\.TP\n\.B (.*)", section, re.M)).split(", ")
        assert documented == list(computed.table("list", *words)[0])


def build_against(prefix, source, program, *options):
    env = {**os.environ, "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig:{os.environ.get('PKG_CONFIG_PATH', '')}"}
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "dimscope", env=env))
    strict = ["-std=c11", "-Wall", "-Wextra", "-Werror"]
    run(*configured("CC"), *strict, *configured("SANITIZE"), *options, source, *flags, "-o", program)
    return program


def test_the_library_links_into_a_shared_object(dimscope, prefix):
    """As a binding for Python or R would. The example's `main` then lies in that object."""
    source = prefix / "share/doc/dimscope/examples/universality.c"
    shared = build_against(prefix, source, dimscope.folder / "libexample.so", "-shared", "-fPIC")
    run(*configured("CC"), *configured("SANITIZE"), shared, "-o", dimscope.folder / "dynamic")

    static = build_against(prefix, source, dimscope.folder / "static")
    assert use(dimscope, dimscope.folder / "dynamic") == use(dimscope, static) != ""


def test_the_library_example_gives_the_numbers_of_the_program(dimscope, prefix):
    example = build_against(
        prefix, prefix / "share/doc/dimscope/examples/universality.c", dimscope.folder / "u"
    )
    printed = dict(line.split() for line in use(dimscope, example).splitlines())

    (dimscope.folder / "images.csv").write_text("filename\n" + "".join(f"{i:03}.png\n" for i in range(120)))
    dimscope("import", "images", "images.csv")
    i = np.arange(120 * 16)
    for model, name in enumerate("abc"):
        values = (i // 16 % 4 == (i + model) % 4) + (i * i * (7 + model) + i) % 251 / 256
        np.save(dimscope.folder / f"{name}.npy", values.reshape(120, 16).astype("f4"))
    dimscope("import", "features", "a.npy", "b.npy", "c.npy")
    dimscope("compute", "--rank", "4")
    expected = {f"{row['model']}:{row['dim']}": row["universality"] for row in dimscope.table("list", "dims")}
    assert {dim: float(u) for dim, u in printed.items()} == pytest.approx(expected, abs=1e-4)
    assert min(expected.values()) > 0.5


@pytest.mark.parametrize("program, script", [("Rscript", "read_results.R")])
def test_a_script_reads_the_results(user, prefix, program, script):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    best = user.table("list", "dims", "--sort", "-universality")[0]
    dim = f"{best['model']}:{best['dim']}"
    top = user.table("list", "top", dim)[0]["filename"]
    printed = use(user, program, prefix / "share/doc/dimscope/examples" / script, user.store)
    assert printed == f"{dim} {best['universality']:.3f} {top}\n"


@pytest.mark.parametrize(
    "line, expected",
    [
        ("com", "compact compute"),
        ("be", "bee"),
        ("list b", "bandwidths"),
        ("compute ant ", "ant bee cod"),
        ("compute --solver ", "bsum fast"),
        ("compute --threads 2 c", "cod"),
        ("compute --threads ", ""),
        ("compute --sol", "--solver"),
        ("list top ", "ant: bee: cod:"),
        ("list top bee:", "bee:0 bee:1 bee:2 bee:3"),
        ("list dims --format=j", "--format=json"),
        ("list dims --sort model,-et", "model,-eta2"),
        ("reference ", "add remove"),
        ("reference add b", "bee"),
        ("label ant:0 s", "semantic"),
        ("rename ant ", ""),
        ("remove a", "ant"),
        ("analyze ck", "cka"),
        ("analyze card --model c", "cod"),
        ("export figure et", "eta2"),
        ("export figure card --mo", "--model"),
        ("export figure card --model b", "bee"),
        ("export figure plot ma", "matches"),
        ("export figure plot top b", "bee:"),
        ("export figure bandwidths b", "bee"),
        ("export table pairs ant b", "bee"),
        ("export table images ", ""),
        ("analyze cka --sh", ""),
        ("analyze cka --table ", "findings"),
        ("export grid ant:0 -o ", ""),
        ("import features ", ""),
        ("-s ", ""),
        ("-s absent.dims compute ", ""),
    ],
)
def test_candidates(computed_once, line, expected):
    done = computed_once("--complete", *line.split(" "))
    assert (done.stdout.split(), done.stderr) == (expected.split(), "")


def test_candidates_name_the_tables_and_charts_of_a_stored_result(computed):
    assert "no result yet" in computed.fails("analyze", "spread", "--contents")
    computed("analyze", "spread")

    def candidates(*words):
        return computed("--complete", *words, "").stdout.split()

    assert candidates("export", "figure", "spread", "--chart") == ["calibration", "universality"]
    tables = candidates("analyze", "spread", "--table")
    assert len(tables) > 1 and tables == candidates("export", "table", "spread", "--table")
    for table in tables:
        assert computed.table("analyze", "spread", "--table", table)


SHELLS = {
    "bash --norc": ". {}/share/bash-completion/completions/dimscope.bash",
    "zsh -f": "fpath=({}/share/zsh/site-functions $fpath); autoload compinit; compinit -uD",
}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_in_a_real_shell(user, prefix, shell):
    user.store.rename(user.folder / "my study.dims")
    (user.folder / "weights.npy").touch()
    tmux = terminals.Tmux(user, size=(200, 24), command=shell, HOME=str(user.folder))
    try:
        tmux.press(f"PATH={prefix}/bin:$PATH; {SHELLS[shell].format(prefix)}; echo re''ady", "Enter").shows(
            "ready"
        )
        for typed, completed in [
            ("dimscope expo\tgr\t", "dimscope export grid !"),
            ("dimscope -s 'my study.dims' list top b\t3\t--format=j\t", "list top bee:3 --format=json !"),
            ("dimscope info --store ~/my\\ study.dims c\t", "study.dims cod !"),
            ("dimscope import features wei\t", "features weights.npy !"),
        ]:
            tmux.press("C-u", typed + "!").shows(completed)
    finally:
        tmux.close()
