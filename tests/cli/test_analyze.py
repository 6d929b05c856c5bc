"""The `analyze` command: its list, what each analysis needs, and when results are reused."""

import re

import numpy as np
import pytest
import zoo
from zoo import analyze, close, frame

FEW = {model: zoo.EMBEDDINGS[model] for model in zoo.MODELS[6:11]}


@pytest.fixture(scope="module")
def study_once(tmp_path_factory):
    return zoo.make_store(tmp_path_factory.mktemp("zoo"), FEW)


@pytest.fixture
def study(study_once, tmp_path):
    return study_once.copy_to(tmp_path)


def listing(dimscope):
    return frame(dimscope, "analyze").set_index("analysis")


def required_options(dimscope, name):
    if name not in ("card", "contrast"):
        return []
    first, *others = frame(dimscope, "list", "models").model
    against = ["--against", others[0] if others else "none"] if name == "contrast" else []
    return ["--model", first, *against]


def run_all(dimscope, foreseen=True):
    """Each analysis must give a result without NaN, or say what it needs. Returns those that ran."""
    ran = set()
    for name, row in listing(dimscope).iterrows():
        words = required_options(dimscope, name)
        done = dimscope("analyze", name, *words, status=None)
        assert not re.search(r"\b(nan|inf)\b", done.stdout + done.stderr, re.IGNORECASE), name
        if done.returncode == 0:
            assert words or not row.needs, name
            assert len(done.stdout.splitlines()) > 1, name
            ran.add(name)
        else:
            assert row.needs or not foreseen, f"the list says that {name} can run"
            assert done.returncode in (1, 2) and "needs" in done.stderr and not done.stdout, done.stderr
    return ran


def test_features_alone(imported):
    assert "cka" in run_all(imported)
    assert "compute" in listing(imported).needs["spread"]


def test_a_lone_model_without_categories(tmp_path):
    dimscope = zoo.make_store(tmp_path, {"lone": FEW["m06"]}, categories=False)
    assert not run_all(dimscope) & {"spread", "cka", "clusters", "compare", "card"}
    assert "2 models" in dimscope.fails("analyze", "clusters")


def test_no_categories_and_no_features(tmp_path):
    dimscope = zoo.make_store(tmp_path, FEW, categories=False)
    assert "categories" in dimscope.fails("analyze", "variance")
    assert "import features" in dimscope.fails("analyze", "cka")
    assert analyze(dimscope, "atlas").top_categories[0].count(".png") == 3


def test_identical_models_with_dead_and_constant_dimensions(tmp_path):
    w = np.c_[FEW["m06"][:, :3], np.zeros(zoo.IMAGES), np.ones(zoo.IMAGES)]
    dimscope = zoo.make_store(tmp_path, dict.fromkeys(zoo.MODELS[:6], w))
    run_all(dimscope, foreseen=False)

    # Copies are one network until each is given its own.
    zoo.import_table(dimscope, "metadata", zoo.METADATA[:6].assign(network=zoo.MODELS[:6]))
    dimscope("compute")
    assert run_all(dimscope, foreseen=False) >= {
        "spread",
        "variance",
        "clusters",
        "cone",
        "greedy",
        "ridge",
        "atlas",
        "card",
    }
    assert list(analyze(dimscope, "clusters")["size"]) == [6, 6, 6]


def test_a_result_is_reused_until_its_inputs_change(study):
    assert listing(study).state["clusters"] == "missing"
    first = study("analyze", "clusters")
    assert study("analyze", "clusters", "--cut", "0.75").stdout == first.stdout
    jobs = frame(study, "jobs")
    assert jobs.command.str.contains("clusters").sum() == 1

    zoo.import_table(study, "metadata", zoo.METADATA[6:11])
    assert listing(study).state["clusters"] == "ready"
    study("analyze", "covariates")
    zoo.import_table(study, "metadata", zoo.METADATA[6:11].assign(accuracy=range(5)))
    assert list(listing(study).state[["clusters", "covariates"]]) == ["ready", "stale"]

    zoo.import_embeddings(study, {"m11": zoo.EMBEDDINGS["m11"]})
    assert listing(study).state["clusters"] == "stale"
    assert "stale" in study("analyze", "spread").stderr
    study("compute")
    assert listing(study).state["spread"] == "stale"
    assert analyze(study, "clusters")["size"].sum() == 36
    study("rename", "m11", "last")
    assert "last" in set(analyze(study, "clusters", table="members").model)
    study("check")


def test_kept_parts_equal_a_fresh_run(study):
    study("analyze", "ridge", "--where", "model != m10", "--threads", "2")
    resumed = analyze(study, "ridge", "--threads", "2", table="dims")
    assert resumed.equals(analyze(study, "ridge", "--again", "--threads", "1", table="dims"))


def test_background(study):
    assert "greedy" not in study("analyze", "greedy", "--background").stdout.split("\n")[1:]
    study("jobs", "wait")
    assert listing(study).state["greedy"] == "ready"


def test_where_chooses_models(study):
    chosen = analyze(study, "greedy", "--where", "model in (m06, m09)", table="dims")
    scores = zoo.cos2(FEW["m06"], FEW["m09"])
    close(chosen.greedy, np.r_[scores.max(1), scores.max(0)])
    assert "--where leaves 1" in study.fails("analyze", "greedy", "--where", "model = m06")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["nothing"], "clusters"),
        (["spread", "--cut", "1"], "no option --cut"),
        (["clusters", "--cut", "3"], "from 0 to 2"),
        (["subsample", "--draws", "2.5"], "whole number"),
        (["encoding", "--folds", "days"], "images|runs"),
        (["encoding", "--from", "pixels"], "dims"),
        (["card"], "--model"),
        (["spread", "--table", "nothing"], "models, dims"),
        (["spread", "--where", "colour = red"], "colour"),
    ],
)
def test_wrong_usage(study_once, words, cause):
    assert cause in study_once.fails("analyze", *words, status=2)


def test_too_little_memory_is_refused(study):
    assert "--memory" in study.fails("analyze", "clusters", "--memory", "4K")


def test_help_of_one_analysis(dimscope):
    assert "0.75" in dimscope("analyze", "clusters", "--help").stdout
