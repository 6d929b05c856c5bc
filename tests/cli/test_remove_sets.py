"""`remove --scenes`, `--triplets` and `--behavior`."""

import harness
import numpy as np
import pytest

SCENES = "filename,parameter,group\n" + "".join(f"{n}.png,pose,{n // 3}\n" for n in range(6))


@pytest.mark.parametrize(
    ("kind", "text", "more", "what"),
    [
        ("triplets", "0 1 2\n3 4 5\n", [], "2 odd-one-out trials"),
        ("behavior", "filename,choice\ncat_00.png,cat\n", [], "1 trial of object recognition"),
        ("scenes", SCENES, ["ant.npy"], "the scenes, with the features of 1 model"),
    ],
    ids=range(3),
)
def test_a_set_goes_when_asked_and_the_rest_stays(imported, kind, text, more, what):
    before = imported("info", "ant").stdout
    (imported.folder / "t").write_text(text)
    np.save(imported.folder / "ant.npy", harness.make_features(0, rows=6))
    imported("import", kind, "t", *more)
    assert "--yes" in imported("remove", f"--{kind}", status=None).stderr
    imported.fails("remove", f"--{kind}", "ant", status=2)
    assert f"removed {what}" in imported("remove", f"--{kind}", "--yes").stderr
    assert "has no" in imported.fails("remove", f"--{kind}", "--yes")
    assert imported("info", "ant").stdout == before
    imported("check")
