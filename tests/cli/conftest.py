import os
import signal

# One BLAS thread: tests already run side by side.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import arrays
import harness
import numpy as np
import pytest
import terminals

# In the background or under nohup these are ignored. Programs would inherit that, but not a handler.
signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.default_int_handler)


@pytest.fixture
def dimscope(tmp_path):
    """The program, with no store yet."""
    return harness.Dimscope(tmp_path)


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data, which is not part of the project."""
    if not (harness.SHARED / "data").is_dir():
        pytest.skip("needs the reference data in ../shared/data")
    return harness.SHARED / "data"


@pytest.fixture(scope="session")
def inputs(tmp_path_factory):
    """The folder of harness.make_inputs. Do not change it."""
    return harness.make_inputs(tmp_path_factory.mktemp("inputs"))


@pytest.fixture(scope="session")
def imported_once(tmp_path_factory, inputs):
    dimscope = harness.Dimscope(tmp_path_factory.mktemp("imported"))
    dimscope("import", "images", inputs / "images")
    dimscope("import", "features", inputs / "features", "--rows", inputs / "rows.txt")
    return dimscope


@pytest.fixture(scope="session")
def computed_once(tmp_path_factory, imported_once):
    """Like `computed`, but shared between tests. Do not change it."""
    dimscope = imported_once.copy_to(tmp_path_factory.mktemp("computed"))
    dimscope("compute", *harness.QUICK_FIT)
    return dimscope


@pytest.fixture
def imported(tmp_path, imported_once):
    """A store with the images and features of `inputs`."""
    return imported_once.copy_to(tmp_path)


@pytest.fixture
def computed(tmp_path, computed_once):
    """The same, fitted and matched with harness.QUICK_FIT."""
    return computed_once.copy_to(tmp_path)


@pytest.fixture
def empty(tmp_path):
    """A store with arrays.NAMES, and no models."""
    return arrays.store_of(tmp_path, arrays.NAMES)


@pytest.fixture(scope="session")
def plain(tmp_path_factory):
    """The same, with arrays.X as the model m. Do not change it."""
    dimscope = arrays.store_of(tmp_path_factory.mktemp("plain"), arrays.NAMES)
    np.save(dimscope.folder / "m.npy", arrays.X)
    dimscope("import", "features", "m.npy")
    return dimscope


@pytest.fixture
def explore():
    """Starts a terminals.Tmux, and ends it with the test."""
    started = []

    def start(*arguments, **options):
        started.append(terminals.Tmux(*arguments, **options))
        started[-1].shows("ready" if "command" in options else "Overview")
        return started[-1]

    yield start
    for tmux in started:
        tmux.close()
