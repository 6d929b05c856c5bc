"""`import metadata`."""

import pytest

CLEAN = 'model,family,top1,size\nant,"Nets, wide",76.5,1234567\nbee,Übrige,,20\ncod,=1+1,0.25,3\n'
EXPECTED = [("ant", "Nets, wide", 76.5, 1234567), ("bee", "Übrige", None, 20), ("cod", "=1+1", 0.25, 3)]


def described(dimscope, text, *columns):
    (dimscope.folder / "t.csv").write_bytes(text.encode())
    said = dimscope("import", "metadata", "t.csv").stderr
    return [tuple(row[c] for c in ("model", *columns)) for row in dimscope.table("list", "models")], said


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffModelle;;;\r\n;;;\r\nMODEL;family;top1;size\r\nant;Nets, wide;76,5;1.234.567\r\n;;;\r\n"
        "bee;Übrige;#NV;20\r\ncod;=1+1;0,25;3\r\n;;;\r\n",
        'name\tfamily\ttop1\tsize\nCOD\t=1+1\t0.25\t3\nhub/ant\tNets, wide\t76.5\t"1,234,567"\n'
        "bee\tÜbrige\tNaN\t20\n",
        '"","family","feature_uid","top1","size"\n"1","Nets, wide","ant",76.5,1234567\n'
        '"2","Übrige","bee",NA,20\n"3","=1+1","cod",0.25,3\n',
        CLEAN.replace("model", ""),
    ],
    ids=["clean", "german excel", "tabs", "r", "pandas index"],
)
def test_one_table_in_many_forms(imported, text):
    assert described(imported, text, "family", "top1", "size")[0] == EXPECTED


def test_a_second_table_changes_only_what_it_names(imported):
    described(imported, CLEAN)
    models, said = described(imported, "model,TOP1,alpha\nbee,50,x\nemu,1,y\n", "size", "top1", "meta_alpha")
    assert models == [("ant", 1234567, 76.5, None), ("bee", 20, 50, "x"), ("cod", 3, 0.25, None)]
    assert "'emu'" in said and "no row for 2" in said


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"model,a\nant,1\nbee,2\nant,3\n", "line 4: ant has a row already"),
        (b"model,a\nemu,1\n", "names none of the store's models"),
        (b"model,a\n", "no rows"),
        (b"model,a\nant,1\nbee,2,3\n", "line 3"),
        ("model,a\nant,grün\n".encode("cp1252"), "UTF-8"),
        ("model,a\nant,1\n".encode("utf-16"), "UTF-8"),
        (b"model,a\nant,1" + b"".join(b",c" for _ in range(20000)), "limit"),
    ],
    ids=range(7),
)
def test_a_refusal_changes_nothing(imported, content, message):
    before = imported.table("list", "models")
    (imported.folder / "t.csv").write_bytes(content)
    assert message in imported.fails("import", "metadata", "t.csv")
    assert imported.table("list", "models") == before


def test_none_is_a_value_among_words_and_missing_among_numbers(imported):
    text = "model,noise,size\nant,none,None\nbee,NA,2\ncod,blur,3\n"
    expected = [("ant", "none", None), ("bee", None, 2), ("cod", "blur", 3)]
    assert described(imported, text, "noise", "size")[0] == expected


def test_a_spreadsheets_error_is_missing_and_a_stray_word_is_named(imported):
    models, said = described(imported, "model;a;b\nant;#DIV/0!;1\nbee;0,5;2\ncod;#NAME?;about 3\n", "a")
    assert models == [("ant", None), ("bee", 0.5), ("cod", None)]
    assert "'about 3' is not a number" in said


def test_a_spreadsheets_headings_reach_the_analyses(imported):
    text = "Model,Model Class,Compare loss,Network,Top-1,Size\nant,CNN,a,RN,69.8%,11M\nbee,ViT,b,rn,80%,2B\n"
    models, said = described(imported, text, "model_class", "compare_loss", "Network")
    assert models[:2] == [("ant", "CNN", "a", "RN"), ("bee", "ViT", "b", "RN")]
    assert "'69.8%' is not a number" in said and "'11M' is not a number" in said


def test_dry_run(imported):
    (imported.folder / "t.csv").write_text(CLEAN)
    assert "3 columns of metadata for 3 models" in imported("import", "metadata", "t.csv", "-n").stderr
    assert "family" not in imported.table("list", "models")[0]
