"""Tables, lists, trials and folders as labs have them."""

import json
import os
import re
import shlex
import subprocess
from pathlib import Path

import harness
import numpy as np
import pytest
from test_import_images import rows, write

NAMES = ["cat/a 1.png", "cat/b.png", "dog/c.png", "dog/d.png"]
SHUFFLED = [NAMES[i] for i in (2, 0, 3, 1)]


def lines(pattern, items=SHUFFLED):
    return "".join(pattern.format(name, n=n) + "\n" for n, name in enumerate(items))


def top1(dimscope, text, *options):
    write(dimscope.folder, {"t": text})
    dimscope("import", "metadata", "t", "--replace", *options)
    return [model["top1"] for model in dimscope.table("list", "models")]


@pytest.mark.parametrize(
    "text",
    [
        "# model,top1\nant,1.5\nbee,2\ncod,3\n",
        "# Scores\n# net,top1\nant 1.5\nbee 2\ncod 3\n",
        "#model,top1\nant,1.5\nbee,2\ncod,3\n",
        "# from the paper, table 2\nnet,top1\nant,1.5\nbee,2\ncod,3\n",
        "model\ttop1\nant\t1.5\t7\nbee\t2\t8\ncod\t3\t9\n",
        "net\ttop1\t\nant\t1.5\t7\nbee\t2\t8\ncod\t3\t9\n",
        "top1\tmodel\n1\t1.5\tant\n2\t2\tbee\n3\t3\tcod\n",
        "family,top1,net\nant,1.5,ant\nx,2,bee\nx,3,cod\n",
        '{"model":"ant","top1":1.5}\n{"model":"bee","top1":2}\n\n{"top1":3,"model":"cod"}\n',
        '{"columns":["top1"],"index":["ant","bee","cod"],"data":[[1.5],[2],[3]]}',
        '{"net":{"0":"ant","1":"bee","2":"cod"},"top1":{"0":1.5,"1":2,"2":3}}',
    ],
    ids=range(11),
)
def test_headers_and_json(imported, text):
    assert top1(imported, text) == [1.5, 2, 3]


def test_a_table_without_a_header_is_refused(imported):
    write(imported.folder, {"t": "ant,1.5\nbee,2\ncod,3\n"})
    assert "no header" in imported.fails("import", "metadata", "t")


def test_two_columns_that_name_models_are_not_guessed_between(imported):
    write(imported.folder, {"t": "net,teacher\nant,bee\nemu,cod\n"})
    assert "both 'net' and 'teacher'" in imported.fails("import", "metadata", "t")


def test_the_advice_on_a_first_concept_that_the_store_lacks_works(imported):
    write(imported.folder, {"c": "yeti\negg\napple\ncat\n", "t": "3 2 1\n"})
    assert "under the line `concept`" in imported.fails("import", "triplets", "t", "--concepts", "c")
    write(imported.folder, {"c": "concept\nyeti\negg\napple\ncat\n"})
    assert FIRST_TRIAL in imported("import", "triplets", "t", "--concepts", "c").stderr


def test_the_advice_on_a_model_with_two_rows_works(imported):
    text = "model,Source hub,top1\nant,hub one,1\nbee,hub one,2\ncod,hub one,3\nant,hub two,4\n"
    write(imported.folder, {"t": text})
    advice = re.search("--where .*", imported.fails("import", "metadata", "t"))[0]
    assert top1(imported, text, *shlex.split(advice)) == [1, 2, 3]


def test_infinity_is_a_stray_word(imported):
    write(imported.folder, {"t": "model,top1\nant,inf\nbee,2\ncod,3\n"})
    assert "'inf' is not a number" in imported("import", "metadata", "t").stderr


@pytest.mark.parametrize(
    "captions",
    [
        ["x", '"Stop" on a sign', "y", '"a" and "b"'],
        ['"Keep out', "x", "y", 'a 12"'],
        ["x", "y", "z", '"Open'],
    ],
)
def test_stray_quotes_among_tabs_are_text(dimscope, captions):
    text = "filename\tcaption\n" + "".join(f"{n}.png\t{caption}\n" for n, caption in enumerate(captions))
    dimscope("import", "images", write(dimscope.folder, {"t": text}) / "t")
    assert rows(dimscope, "caption") == [(caption,) for caption in captions]


def test_proper_quotes_among_tabs_still_quote(dimscope):
    text = 'filename\tcaption\na.png\t"two\nlines"\nb.png\t"a ""b"" c"\n'
    dimscope("import", "images", write(dimscope.folder, {"t": text}) / "t")
    assert rows(dimscope, "caption") == [("two\nlines",), ('a "b" c',)]


def test_quotes_that_swallow_rows_among_commas_are_refused(dimscope):
    write(dimscope.folder, {"t": 'filename,n,caption\na.png,1,"Keep out\nb.png,2,x\nc.png,3,a 12"\n'})
    assert "line 2: a quote opens here and closes on line 4" in dimscope.fails("import", "images", "t")


def test_pictures_are_found_under_any_heading(dimscope):
    write(dimscope.folder, {"t": "onset\tstim_file\n0\ta.png\t0.4\n4\tb.png\t0.5\n"})
    said = dimscope("import", "images", "t").stderr
    assert "used 'stim_file' as the name, 'onset' as a label; left column 3" in said
    assert rows(dimscope, "filename", "onset") == [("a.png", "0"), ("b.png", "4")]


def test_an_items_name_is_no_path(dimscope):
    write(dimscope.folder, {"t": "filename\nand/or\nor\nup\\down\n", "rows": "or\nup\\down\nand/or\n"})
    dimscope("import", "images", "t")
    assert rows(dimscope, "filename") == [("and/or",), ("or",), ("up\\down",)]
    np.save(dimscope.folder / "w.npy", np.array([[2.0, 1], [3, 0], [1, 1]]))
    dimscope("import", "embedding", "w.npy", "--rows", "rows")
    assert dimscope.embedding("w")[:, 0].tolist() == [1, 2, 3]


def test_split_folders_become_a_label(dimscope):
    paths = ["train/cat/1.png", "train/dog/1.png", "val/cat/1.png", "val/dog/1.png"]
    dimscope("import", "images", write(dimscope.folder / "set", paths))
    assert rows(dimscope, "split", "category") == [tuple(path.split("/")[:2]) for path in paths]
    write(dimscope.folder, {"rows": lines("/data/{}", paths[::-1])})
    np.save(dimscope.folder / "w.npy", np.array([[4.0, 1], [3, 0], [2, 1], [1, 0]]))
    dimscope("import", "embedding", "w.npy", "--rows", "rows")
    assert dimscope.embedding("w")[:, 0].tolist() == [1, 2, 3, 4]


def test_a_train_among_other_things_is_a_category(dimscope):
    dimscope(
        "import", "images", write(dimscope.folder / "p", ["bus/1.png", "test_tube/1.png", "train/1.png"])
    )
    assert rows(dimscope, "category") == [("bus",), ("test_tube",), ("train",)]


def test_paths_with_labels_give_images(dimscope):
    write(dimscope.folder, {"t": "a b.png 3\nc.png 5\n"})
    dimscope("import", "images", "t")
    assert rows(dimscope, "filename", "category") == [("a b.png", "3"), ("c.png", "5")]


@pytest.fixture(scope="module")
def four(tmp_path_factory):
    dimscope = harness.Dimscope(tmp_path_factory.mktemp("four"))
    dimscope("import", "images", write(dimscope.folder, {"t": lines("{}", NAMES)}) / "t")
    np.save(dimscope.folder / "w.npy", np.array([[3.0, 1], [1, 0], [4, 1], [2, 0]]))
    return dimscope


@pytest.mark.parametrize(
    "text",
    [
        lines("{} 7"),
        lines("{}\t7"),
        lines("{n},{}"),
        ",0\n" + lines("{n},{}"),
        "0\n" + lines("{}"),
        '"","x"\n' + lines('"{n}","{}"'),
        "ImgName;onset\n" + lines("{};{n}"),
        "# filename,onset\n" + lines("{},{n}"),
        json.dumps(SHUFFLED),
        json.dumps(SHUFFLED, indent=1),
        json.dumps(dict(enumerate(SHUFFLED))),
        json.dumps({"files": SHUFFLED}),
        json.dumps([[name, 7] for name in SHUFFLED]),
        lines('{{"n": {n}, "stim": "{}"}}'),
    ],
    ids=range(14),
)
def test_a_list_of_names_in_many_forms(four, text):
    write(four.folder, {"rows": text})
    four("import", "embedding", "w.npy", "--rows", "rows", "--replace")
    assert four.embedding("w")[:, 0].tolist() == [1, 2, 3, 4]


FIRST_TRIAL = "cat_00.png and apple_00.png go together, and egg_00.png is the odd one"


@pytest.mark.parametrize(
    "text",
    [
        "# odd image1 image2\n4 2 0\n",
        "# odd,a,b\n4,2,0\n",
        "# pair, then odd\n2 0 4\n",
        "cat apple egg\n",
        "odd,left,right\nEgg,cat_00.png,apple\n",
        "image1,image2,image3,choice,rt\ncat,apple,egg,egg,0.5\n",
        "[[2, 0, 4]]",
        "[2, 0, 4]\n[1, 2, 3]\n",
        '{"image1": 2, "image2": 0, "odd": 4}\n{"image1": 1, "image2": 2, "odd": 3}\n',
    ],
    ids=range(9),
)
def test_triplets_in_many_forms(imported, text):
    write(imported.folder, {"t": text})
    assert FIRST_TRIAL in imported("import", "triplets", "t").stderr


def test_triplets_as_arrays(imported):
    trials = np.array([[2, 0, 4], [1, 2, 3], [5, 4, 3], [0, 1, 2]])
    np.save(imported.folder / "t.npy", trials)
    np.savez(imported.folder / "t.npz", train=trials.T.astype("f4"), test=trials[::-1])
    for source in ("t.npy", "t.npz:train"):
        assert (
            f"4 trials over 6 concepts; in the first, {FIRST_TRIAL}"
            in imported("import", "triplets", source).stderr
        )


def test_a_comment_that_may_be_a_header_is_not_guessed(imported):
    write(imported.folder, {"t": "# odd one last\n2 0 4\n"})
    assert "--columns 1,2,3" in imported.fails("import", "triplets", "t")
    assert FIRST_TRIAL in imported("import", "triplets", "t", "--columns", "1,2,3").stderr


@pytest.mark.parametrize("header", ["Word\tuniqueID\n", "n\tthing\n", "Word\tID\n", ""])
def test_concepts_from_a_table(imported, header):
    pattern = "{n}\t{}" if header.startswith("n") else "thing\t{}"
    write(imported.folder, {"c": header + lines(pattern, ["egg", "apple", "cat"]), "t": "2 1 0\n"})
    assert FIRST_TRIAL in imported("import", "triplets", "t", "--concepts", "c").stderr


def test_a_distractor_is_known_by_its_content(imported):
    text = "stim,truth,foil,choice,rt\ncat_00.png,cat,egg,cat,1\negg_00.png,egg,fern,fern,2\n"
    said = imported("import", "behavior", write(imported.folder, {"t": text}) / "t").stderr
    assert "'stim' as the image, 'choice' as the choice, 'foil' as the distractor; left 'truth', 'rt'" in said


def test_a_list_of_names_as_an_array(four):
    np.save(four.folder / "rows.npy", np.array(SHUFFLED))
    np.savez(four.folder / "rows.npz", others=np.array(NAMES), names=np.array(SHUFFLED))
    for source in ("rows.npy", "rows.npz:names"):
        four("import", "embedding", "w.npy", "--rows", source, "--replace")
        assert four.embedding("w")[:, 0].tolist() == [1, 2, 3, 4]


PYTHON = Path(os.environ.get("XDG_DATA_HOME", Path.home() / ".local/share")) / "dimscope/python/bin/python"
WRITERS = {
    "xlsx": "import openpyxl; book = openpyxl.Workbook(); "
    "[book.active.append(row) for row in [['Scores'], [], ['model', 'top1'], ['ant', 1.5], ['bee', 2]]]; "
    "book.save('t')",
    "parquet": "import pyarrow, pyarrow.parquet as pq; "
    "pq.write_table(pyarrow.table({'model': ['ant', 'bee'], 'top1': [1.5, 2]}), 't')",
}


@pytest.mark.skipif(not PYTHON.exists(), reason="needs the Python environment of `./bootstrap extract`")
@pytest.mark.parametrize("form", WRITERS)
def test_workbooks_and_parquet(imported, form):
    subprocess.run([PYTHON, "-c", WRITERS[form]], cwd=imported.folder, check=True)
    imported("import", "metadata", "t")
    assert [model["top1"] for model in imported.table("list", "models")] == [1.5, 2, None]
