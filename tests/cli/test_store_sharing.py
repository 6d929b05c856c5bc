"""Many processes on one store."""

import concurrent.futures
import fcntl
import os
import shutil
import signal
import struct
import subprocess
import sys
import threading

import harness
import lmdb
import numpy as np

HOLD_A_READ = """
import lmdb, sys
with lmdb.open(sys.argv[1], readonly=True) as environment, environment.begin() as txn:
    print(flush=True)
    sys.stdin.read()
"""


def test_eight_readers_two_explorers_and_a_job_while_the_map_grows(computed, explore):
    explorers = [explore(computed).press("2"), explore(computed, "ant:0")]
    explorers[0].shows("cod")
    expected, stop = computed("list", "top", "ant:0").stdout, threading.Event()

    def read_until_stopped():
        answers = [computed("list", "top", "ant:0").stdout]
        while not stop.wait(0.05):
            answers.append(computed("list", "top", "ant:0").stdout)
        return answers

    size = (computed.store / "data.mdb").stat().st_size
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        readers = [pool.submit(read_until_stopped) for _ in range(8)]
        try:
            for seed, name in enumerate(["doe", "elk", "fox"]):
                np.save(computed.folder / f"{name}.npy", harness.make_features(seed + 5, columns=10000))
                computed("import", "features", f"{name}.npy")
                computed("compute", name, *harness.QUICK_FIT, "--background")
            computed("jobs", "wait")
        finally:
            stop.set()
    assert (computed.store / "data.mdb").stat().st_size > 3 * size
    assert all(set(reader.result()) == {expected} for reader in readers)
    for explorer in explorers:
        explorer.press("2").shows("fox", without=["missing", "running", "stale"])
    computed("check")


def test_a_stopped_reader_blocks_no_writer(computed):
    command = [sys.executable, "-c", HOLD_A_READ, computed.store]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as reader:
        try:
            assert reader.stdout.readline() == b"\n"
            reader.send_signal(signal.SIGSTOP)
            computed("compute", "--alpha", 0.7)
        finally:
            reader.kill()
    assert {row["alpha"] for row in computed.table("list", "models")} == {0.7}


def test_compact_waits_for_nobody_and_harms_no_open_explorer(computed, explore):
    explorer = explore(computed).press("2")
    explorer.shows("cod")
    assert "in use" in computed.fails("compact")
    explorer.press("3").shows("1/12")


def test_readers_that_a_closed_pipe_has_ended_lock_nobody_out(imported):
    closed, end = os.pipe()
    os.close(closed)
    with lmdb.open(str(imported.store), readonly=True) as environment:
        for _ in range(environment.max_readers() + 2):
            imported("list", "models", stdout=end, status=-signal.SIGPIPE)
        os.close(end)
        imported("rename", "ant", "asp")


def test_an_import_leaves_alone_the_lock_file_of_a_store_among_the_pictures(dimscope, inputs):
    shutil.copytree(inputs / "images", dimscope.folder, dirs_exist_ok=True)
    assert "skipped 2 other files" in dimscope("import", "images", ".").stderr  # data.mdb and locks


def writing_process(store):
    """A writer locks as many bytes as its process id says, from this one on."""
    layout = "hhqqi4x"
    with open(store / "locks") as locks:
        wanted = struct.pack(layout, fcntl.F_WRLCK, os.SEEK_SET, 3 << 40, 1, 0)
        kind, _, _, length, _ = struct.unpack(layout, fcntl.fcntl(locks, fcntl.F_OFD_GETLK, wanted))
    return None if kind == fcntl.F_UNLCK else length


def test_a_writer_behind_another_program_says_so_and_can_be_ended(imported):
    with lmdb.open(str(imported.store)) as environment, environment.begin(write=True):
        with imported.start("rename", "bee", "bug") as ended:
            assert "waiting for another program" in ended.stderr.readline()
            ended.terminate()
            assert ended.wait(60) == 1
        patient = imported.start("rename", "cod", "cat")
        assert "waiting for another program" in patient.stderr.readline()

    patient.communicate()
    assert patient.returncode == 0
    assert {row["model"] for row in imported.table("list", "models")} == {"ant", "bee", "cat"}


def test_a_writer_behind_a_stopped_one_says_so_and_can_be_ended(imported):
    # While this transaction lasts, the first writer cannot finish its turn.
    with lmdb.open(str(imported.store)) as environment, environment.begin(write=True):
        first = imported.start("rename", "ant", "asp")
        harness.wait_for(lambda: writing_process(imported.store), "the first writer")
        first.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, first.pid, os.WSTOPPED)

    try:
        with imported.start("rename", "bee", "bug") as ended:
            assert f"waiting for process {first.pid}" in ended.stderr.readline()
            ended.terminate()
            assert ended.wait(60) == 1
        patient = imported.start("rename", "cod", "cat")
        assert "waiting" in patient.stderr.readline()
    finally:
        first.send_signal(signal.SIGCONT)

    for process in (first, patient):
        process.communicate()
        assert process.returncode == 0
    assert {row["model"] for row in imported.table("list", "models")} == {"asp", "bee", "cat"}
