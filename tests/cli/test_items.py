"""Studies of words and sentences."""

import json
import re
import xml.etree.ElementTree as ET

import harness
import numpy as np
import pytest

ODD = [
    "# not a comment",
    "Well, well; a | b",
    '"quoted"',
    "and/or",
    "or",
    "cat.jpg",
    "NA",
    "007",
    "word",
    "=1+1",
    "</script><b>&",
    "\x1b[31mred",
    "naïve 猫",
    "A sentence that goes on " * 20 + "and ends.",
]


def write(dimscope, name, text):
    (dimscope.folder / name).write_text(text)
    return name


def items(dimscope):
    return [row["filename"] for row in dimscope.table("list", "images")]


def quoted(text):
    return '"' + text.replace('"', '""') + '"' if re.search('[",]', text) else text


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.txt", "\ufeff" + "\r\n\r\n".join(ODD)),
        ("one.csv", "\n".join(["word", *map(quoted, ODD)])),
        ("two.csv", "Stimuli\nSentence,item\n" + "\n".join(f"{quoted(t)},{n}" for n, t in enumerate(ODD))),
        ("list.json", json.dumps(ODD)),
    ],
    ids=range(4),
)
def test_any_text_is_an_item(dimscope, name, text):
    dimscope("import", "items", write(dimscope, name, text))
    assert items(dimscope) == ODD


def test_bad_lists_leave_no_store(dimscope):
    for name, text, cause in [
        ("a.txt", "", "lists no items"),
        ("a.txt", "\n  \n", "lists no items"),
        ("a.csv", "word,category\n", "lists no items"),
        ("a.txt", "cat\ndog\n\ncat\n", "line 4: 'cat' is there twice"),
        ("a.csv", "cat\ndog\n", "--column"),
        ("a.csv", "topic,term\npet,cat\nlanguage,word\npet,dog\n", "line 3 could be the header"),
        ("a.csv", "category,word\npet,\n", "lists no items"),
    ]:
        assert cause in dimscope.fails("import", "items", write(dimscope, name, text))
        assert not dimscope.store.exists()


def test_labels_are_attached_to_equal_texts_alone(dimscope):
    dimscope("import", "items", write(dimscope, "a.txt", "or\ncat\ndog\n"))
    table = write(dimscope, "b.csv", "term,category\nand/or,logic\n,none\ncat,pet\n")
    assert "--append adds" in dimscope("import", "items", table, "--column", "term").stderr
    assert [row["category"] for row in dimscope.table("list", "images")] == [None, "pet", None]

    dimscope("import", "items", write(dimscope, "c.txt", "dog\nand/or\n"), "--append")
    assert items(dimscope) == ["or", "cat", "dog", "and/or"]
    assert "lists no items" in dimscope.fails("import", "items", write(dimscope, "d.txt", ""), "--append")
    assert "study of texts" in dimscope.fails("import", "images", ".")


def test_a_study_of_images_takes_no_items(empty):
    assert "study of images" in empty.fails("import", "items", write(empty, "a.txt", "cat\n"))


def test_text_models_read_the_items(dimscope):
    harness.use_fake_python(dimscope)
    dimscope("import", "items", write(dimscope, "a.txt", "\n".join(ODD)))
    for network in ("hub/words", "hub/more"):
        dimscope("extract", network, "-o", "out")
    assert np.load(dimscope.folder / "out/more.npy")[:, 3].tolist() == [sum(text.encode()) for text in ODD]
    assert "joined by name" in dimscope("import", "features", "out/more.npy").stderr

    dimscope("extract", "hub/words")
    assert [row["reference"] for row in dimscope.table("list", "models")] == [1, 1]
    assert "items are texts" in dimscope.fails("extract", "pixels")


@pytest.fixture(scope="module")
def worded(tmp_path_factory):
    """Dimension 0 falls from 1 to 0.35 along ODD."""
    dimscope = harness.Dimscope(tmp_path_factory.mktemp("worded"))
    dimscope("import", "items", write(dimscope, "a.txt", "\n".join(ODD)))
    falling = np.linspace(1, 0.35, len(ODD))
    np.save(dimscope.folder / "w.npy", np.c_[falling, falling[::-1]][::-1])
    dimscope("import", "embedding", "w.npy", "--rows", write(dimscope, "rows.txt", "\n".join(ODD[::-1])))
    return dimscope


def test_a_grid_has_the_words_sized_by_loading(worded):
    worded("export", "grid", "w:0", "-o", "w.svg")
    texts = ET.parse(worded.folder / "w.svg").iterfind(".//{*}text")
    size = {text.text: float(text.get("font-size")) for text in texts}
    shares = [size[text] / size[ODD[2]] for text in ODD[2:11]]
    np.testing.assert_allclose(shares, np.linspace(0.9, 0.5, 9) / 0.9, rtol=0.01)
    assert "\\x1b[31mred" in size

    worded("export", "grid", "w:0", "--tile", 8, "-o", "w.png")


def test_the_explorer_draws_bars_as_long_as_the_loadings(worded, explore):
    screen = explore(worded, size=(160, 40)).press(":", "open w:0", "Enter").shows("words", "007")
    bars = {
        text: re.search(f"(█+)\\S? +{text}", screen)[1] for text in ("# not a comment", "007", "</script>")
    }
    lengths = [len(bar) for bar in bars.values()]
    assert lengths == sorted(set(lengths), reverse=True)
