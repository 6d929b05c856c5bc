"""`import triplets`, checked by the accuracy that follows from what was read."""

import re

import harness
import numpy as np
import pytest

ORDER = [3, 0, 5, 1, 4, 2]
CONCEPTS = [harness.CATEGORIES[i] for i in ORDER]
TRIALS = np.array([np.random.default_rng(seed).permutation(6)[:3] for seed in range(300)])


def as_shown(header):
    """Counted from 1 and with the odd one anywhere, as THINGS-data has them."""
    text = header
    for n, (a, b, odd) in enumerate(TRIALS + 1):
        shown = [a, b]
        shown.insert(n % 3, odd)
        text += "\t".join(map(str, [*shown, n % 3 + 1, "AB12", "female", "2018-06-15", "10:02", "NaN\n"]))
    return text


def lines(trials, pattern="{} {} {}\n"):
    return "".join(pattern.format(*trial, n=n) for n, trial in enumerate(trials))


def load(dimscope, text, *options, concepts=CONCEPTS, status=0):
    (dimscope.folder / "t.txt").write_bytes(text.encode())
    (dimscope.folder / "c.txt").write_text("\n".join(concepts))
    listed = ["--concepts", "c.txt"] if concepts else []
    return dimscope("import", "triplets", "t.txt", *listed, *options, status=status).stderr


def assert_accuracy(dimscope, rows):
    """`rows` has the three images of each trial."""
    w = dimscope.embedding("ant").astype(float)
    a, b, odd = (w / np.linalg.norm(w, axis=1, keepdims=True))[rows.T]
    pair = (a * b).sum(axis=1)
    right = (pair > (a * odd).sum(axis=1)) & (pair > (b * odd).sum(axis=1))
    assert dimscope.table("analyze", "triplets")[0]["accuracy"] == pytest.approx(right.mean(), abs=1e-7)


def first_images(trials):
    return np.array(ORDER)[trials] * harness.PER_CATEGORY


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (lines(TRIALS), []),
        (lines(TRIALS + 1), ["--base", 1]),
        (lines(TRIALS, "{:.18e} {:.18e} {:.18e}\n"), []),
        ("\ufeffTrials of 2024;;\r\nA;B;Odd\r\n" + lines(TRIALS, "{};{};{}\r\n;;\r\n"), []),
        (",0,1,2\n" + lines(TRIALS, "{n},{},{},{}\n"), []),
        ("odd\ta\tb\n" + lines(TRIALS, "{2}\t{0}\t{1}\n"), []),
        ("choice,other1,other2\n" + lines(TRIALS, "{2},{0},{1}\n"), []),
        (as_shown("image1\timage2\timage3\tchoice\tsubject\tsex\tdate\ttime\tage\n"), ["--base", 1]),
        (as_shown(""), ["--base", 1, "--columns", "1,2,3,4"]),
        ("RT,Odd one out,Item 1,Item 2\n" + lines(TRIALS, "0.5,{2},{0},{1}\n"), []),
        ("Pilot\nwho,x,l,r,rt\n" + lines(TRIALS, "s{n},{2},{0},{1},\n"), ["--columns", "L,R,X"]),
        ("who,l,r,x\n" + lines(TRIALS, "{n},{},{},{}\n"), ["--columns", "2,3,4"]),
        ("a,b,odd\n" + lines(TRIALS[:9], "{},{},{}\n") + "a,b,odd\n" + lines(TRIALS[9:], "{},{},{}\n"), []),
    ],
    ids=[
        *[
            "plain",
            "from 1",
            "savetxt",
            "excel",
            "pandas",
            "odd first",
            "choice first",
            "choice",
            "numbered choice",
        ],
        *["known headings", "asked headings", "asked numbers", "joined"],
    ],
)
def test_forms(computed, text, options):
    assert "300 trials over 6 concepts" in load(computed, text, *options)
    assert_accuracy(computed, first_images(TRIALS))


def test_what_could_shift_the_indices_is_pointed_out(computed):
    assert "pandas' header" in load(computed, "0,1,2\n" + lines(TRIALS, "{},{},{}\n"))
    titled = ["My concepts", "concept", *CONCEPTS]
    assert "first 2 lines" in load(computed, lines(TRIALS), concepts=titled, status=1)
    by_name = ["index,filename", *(f"{CONCEPTS.index(name)},{name}" for name in sorted(CONCEPTS))]
    assert "sort it by that column" in load(computed, lines(TRIALS), concepts=by_name, status=1)


def test_several_files_and_no_list(computed):
    (computed.folder / "more.txt").write_text(lines(TRIALS[100:]))
    assert "store's categories" in load(computed, lines(TRIALS[:100]), "more.txt", concepts=[])
    assert_accuracy(computed, TRIALS * harness.PER_CATEGORY)


def test_concepts_may_be_images_or_absent(computed):
    said = load(computed, lines(TRIALS), concepts=["Drum", "apple_03.png", "fern", "yeti", "egg", "cat"])
    kept = TRIALS[(TRIALS != 3).all(axis=1)]
    assert "'yeti'" in said and f"left out {len(TRIALS) - len(kept)} trials" in said
    assert_accuracy(computed, first_images(kept) + 3 * (kept == 1))


def test_the_reference_picture_stands_for_its_category(dimscope):
    names = ["ice_cream_00s", "ice_cream_01b", "b_02s", "b_03s", "c_01b"]
    (dimscope.folder / "i.csv").write_text(
        "filename,category\n" + "".join(f"{n}.jpg,{n[:-4]}\n" for n in names)
    )
    dimscope("import", "images", "i.csv")
    said = load(dimscope, "1 0 2\n", concepts=["b", "ice cream", "c"])
    assert "ice_cream_01b.jpg and b_02s.jpg go together, and c_01b.jpg is the odd one" in said


def test_refusals_and_a_dry_run_keep_the_earlier_trials(computed):
    load(computed, lines(TRIALS))
    for text, concepts, message in [
        ("0 1 2\n1 2 6\n", CONCEPTS, "line 2: the index 6 is out of range"),
        ("1 2 6\n", CONCEPTS, "--base 1"),
        ("0 1 2\n3 4\n", CONCEPTS, "line 2: 2 cells"),
        ("0 1 x\n3 4 5\n", CONCEPTS, "line 1: 'x' is not an index"),
        ("0 1 1.5\n", CONCEPTS, "not an index"),
        ("0,1,2\n#REF!,1,2\n", CONCEPTS, "line 2: '#REF!' is not an index"),
        ("0 1 1\n", CONCEPTS, "twice"),
        ("image1,image2,image3,response\n0,1,2,1\n", CONCEPTS, "line 2: 4 cells.*--columns"),
        ("image1,image2,image3,choice\n0,1,2,0\n", CONCEPTS, "line 2: the choice '0' is not 1, 2 or 3"),
        ("a b c\n", CONCEPTS, "no trials"),
        ("0 1 2\n", ["word", *CONCEPTS], "header"),
        ("0 1 2\n", ["cat", "egg", "cat"], "one concept twice"),
    ]:
        assert re.search(message, load(computed, text, concepts=concepts, status=1))
    assert "no header with" in load(computed, "a,b,c\n0,1,2\n", "--columns", "a,b,d", status=1)
    assert "line 1: 3 cells" in load(computed, "0,1,2\n", "--columns", "1,2,9", status=1)
    assert "A,B,ODD" in load(computed, "0,1,2\n", "--columns", "1,2", status=2)
    assert "1 trial over" in load(computed, "0 1 2\n", "--dry-run")
    assert_accuracy(computed, first_images(TRIALS))
