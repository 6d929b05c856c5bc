"""Whole screens: a script of keys at a pinned size, TERM and locale, against the text in screens/.

With DIMSCOPE_RENEW_SCREENS=1 the files are written anew. Read their diff before you commit it.
"""

import os
import re
import time
from pathlib import Path

import harness
import numpy as np
import pytest

SCREENS = Path(__file__).parent / "screens"
RENEW = os.environ.get("DIMSCOPE_RENEW_SCREENS") == "1"
SMALL, LARGE = (80, 24), (132, 40)

# name: the window, the keys as tmux names them, and a text that shows that they have arrived.
SCRIPTS = {
    "overview": (SMALL, [], "most universal"),
    "overview-large": (LARGE, [], "most universal"),
    "models": (SMALL, ["2"], "1/3"),
    "model": (LARGE, ["2", "/bee", "Enter", "Enter"], "bee · U"),
    "dimensions": (SMALL, ["3", "j", "Space"], "1 marked"),
    "dimensions-filtered": (SMALL, ["3", "f", "kind = fish", "Enter"], "1/4"),
    "dimension": (SMALL, [":bee:1", "Enter"], "stripes"),
    "dimension-large": (LARGE, [":bee:1", "Enter"], "stripes"),
    "matches": (SMALL, [":bee:1", "Enter", "m"], "matches of bee:1"),
    "pairs": (SMALL, [":bee", "Enter", "Pant", "Enter"], "pair by pair"),
    "plot": (SMALL, ["4"], "against universality"),
    "analyses": (LARGE, ["5"], "summary"),
    "result": (SMALL, [":analyze consistency", "Enter"], "options"),
    "labels": (SMALL, ["B"], "stripes"),
    "rating-form": (SMALL, [":ant", "Enter", "R"], "next field"),
    "rating": (SMALL, [":ant", "Enter", "R", "Enter"], "grid 1 of 4"),
    "help": (LARGE, ["?"], "quit"),
    "export-prompt": (SMALL, [":bee:1", "Enter", "e"], "bee__d1.png"),
    "mistake": (SMALL, [":nonsense word", "Enter"], "neither an action"),
}


def loadings(model):
    """Whole numbers from a formula: each dimension is high for one category, and varies in the rest."""
    row, dim = np.indices((harness.IMAGE_COUNT, 4))
    scatter = (row * row * (7 + 4 * dim + 6 * model) + 13 * row * (model + 1) + 29 * dim) % 101
    is_own = row // harness.PER_CATEGORY == (dim + model) % len(harness.CATEGORIES)
    return (is_own * (170 + 60 * dim + 25 * model) + scatter).astype("f4")


@pytest.fixture(scope="module")
def study(tmp_path_factory, inputs):
    dimscope = harness.Dimscope(tmp_path_factory.mktemp("screens"))
    dimscope.env["DIMSCOPE_STORE"] = dimscope.store.name
    dimscope("import", "images", inputs / "images")
    for number, model in enumerate(harness.MODELS):
        np.save(dimscope.folder / f"{model}.npy", loadings(number))
        dimscope("import", "embedding", f"{model}.npy", "--rows", inputs / "rows.txt")

    (dimscope.folder / "metadata.csv").write_text("model,kind\nant,insect\nbee,insect\ncod,fish\n")
    (dimscope.folder / "labels.csv").write_text(
        "dim_id,label,note,rater,time\nbee:1,visual,stripes,ada,2026-01-01T00:00:00Z\n"
    )
    dimscope("import", "metadata", "metadata.csv")
    dimscope("import", "ratings", "labels.csv")
    dimscope("compute", "--permutations", 100)
    dimscope("analyze", "consistency")
    return dimscope


def tidy(screen):
    """A picture's cell is blank where its two colours happen to be equal, so gaps are filled."""
    screen = re.sub(r"[▀ ]*▀[▀ ]*", lambda pictures: "▀" * len(pictures[0]), screen)
    return re.sub(r"(?<=▀)▀+$| +$", "", screen, flags=re.M)


@pytest.mark.parametrize("name", SCRIPTS)
def test_screen(explore, study, name):
    size, keys, text = SCRIPTS[name]
    tmux = explore(study, size=size, LC_ALL="C.UTF-8", TZ="UTC")  # TERM is tmux-256color
    if keys:
        tmux.press(*keys)
    screen = tidy(tmux.still(text))

    kept = SCREENS / f"{name}.txt"
    if RENEW:
        time.sleep(1)  # nothing says yet what to wait for
        kept.write_text(tidy(tmux.still(text)))

    # On a busy machine a preview may come after a pause.
    deadline = time.monotonic() + 10
    while screen != kept.read_text() and time.monotonic() < deadline:
        screen = tidy(tmux.still(text))
    assert screen == kept.read_text()
