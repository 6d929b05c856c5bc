"""Presence, recurrence and the intervals of universality, against NumPy and SciPy."""

import io
import zipfile

import harness
import numpy as np
import pytest
from matching import QUICK, add, adjusted, by_model, column, make_embeddings, matched
from scipy import stats


def presence(w, holder):
    design = np.column_stack([np.ones(len(holder)), holder]).astype("f8")
    residual = w - design @ np.linalg.lstsq(design, w.astype("f8"), rcond=None)[0]
    freedom = len(w) - np.linalg.matrix_rank(design)
    return 1 - (residual**2).sum(axis=0) / w.var(axis=0, dtype="f8") / len(w) * (len(w) - 1) / freedom


def test_presence_is_the_adjusted_r2_and_its_mean_is_over_networks(dimscope):
    embeddings = make_embeddings(4)
    embeddings["m01"][:, 2] = 0
    embeddings["m02"][:, 3] = embeddings["m02"][:, 0]
    add(dimscope, embeddings)
    (dimscope.folder / "networks.csv").write_text("model,network\nm01,deep\nm02,deep\n")
    dimscope("import", "metadata", "networks.csv")
    dimscope("compute", *QUICK)

    expected = {name: presence(embeddings["m03"], embeddings[name]) for name in ("m00", "m01", "m02")}
    for dim in 0, 5:
        for row in dimscope.table("list", "matches", f"m03:{dim}"):
            assert row["presence"] == pytest.approx(expected[row["model"]][dim], abs=1e-5)
    mean = np.average(list(expected.values()), axis=0, weights=[2, 1, 1])
    np.testing.assert_allclose(column(dimscope, "m03", "presence"), mean, atol=1e-5)
    assert np.isnan(column(dimscope, "m01", "presence")[2])
    assert np.isnan(column(dimscope, "m03", "recurrence")).all()


def test_each_relation_and_the_pieces_of_a_split(dimscope):
    parts = np.random.default_rng(0).gamma(1, size=(2000, 11)).astype("f4")
    holder = parts[:, :9].copy()
    holder[:, 6] = 3 * parts[:, 7] + parts[:, 6]
    whole = parts[:, [4, 1, 3, 5]] @ np.array([1.3, 1.15, 1, 0.85], "f4")
    add(
        dimscope,
        {"a": np.column_stack([parts[:, 8], whole, parts[:, 6], parts[:, 10]]), "b": holder},
        "--rank",
        4,
    )
    dimscope("compute", *QUICK)

    rows = [dimscope.table("list", "matches", f"a:{dim}")[0] for dim in range(4)]
    assert [row["relation"] for row in rows] == ["same", "split", "mixed", "absent"]
    assert [row["pieces"] or "" for row in rows] == ["", "4 1 3 5", "", ""]
    assert [round(row["presence"], 1) for row in rows] == [1, 1, 1, 0]


def margin_towards(bound, scores, width):
    """Student's, with half an unseen network that is at the bound in one dimension."""
    n = len(scores)
    unseen = 0.5 * ((bound - np.mean(scores)) / width) ** 2
    return stats.t.ppf(0.975, n - 1) * np.sqrt(stats.sem(scores) ** 2 + unseen / (n * (n - 1)))


def test_the_interval_of_a_model_is_students_over_networks(dimscope):
    embeddings = make_embeddings(6)
    add(dimscope, {name: embeddings[name] for name in ("m00", "m01", "m02")})
    dimscope("compute", *QUICK)
    assert set(by_model(dimscope, "universality_low").values()) == {None}
    assert np.isnan(column(dimscope, "m00", "universality_high")).all()

    add(dimscope, {name: embeddings[name] for name in ("m03", "m04", "m05")})
    dimscope("compute")
    threshold = column(dimscope, "m00", "null_threshold")
    u = [adjusted(matched(embeddings["m00"], w)[0], threshold).mean() for w in list(embeddings.values())[1:]]
    expected = [np.mean(u) - margin_towards(0, u, 6), np.mean(u) + margin_towards(1, u, 6)]
    found = [by_model(dimscope, f"universality_{end}")["m00"] for end in ("low", "high")]
    np.testing.assert_allclose(found, expected, atol=1e-5)


def draw_network(common, random):
    """Has each common column with a chance of its own, and with any amount of noise."""
    has = random.random(common.shape[1]) < np.linspace(0.1, 0.95, common.shape[1])
    own = random.gamma(0.3, size=common.shape)
    return np.where(has, common + random.uniform(0.2, 1) * own, own).astype("f4")


def coverage(folder, models, studies):
    """The shares of the intervals that hold the mean over 300 further networks."""
    random = np.random.default_rng(models)
    covered = {"models": [], "dims": []}
    for study in range(studies):
        common = random.gamma(0.3, size=(120, 8))
        embeddings = {f"m{i:02}": draw_network(common, random) for i in range(models)}
        population = [draw_network(common, random) for _ in range(300)]
        dimscope = harness.Dimscope(folder / f"{models}-{study}")
        add(dimscope, embeddings)
        dimscope("reference", "add", *embeddings)
        dimscope("compute", *QUICK, "--threads", 1)

        all_dims = dimscope.table("list", "dims")
        for model in dimscope.table("list", "models")[:4]:
            dims = [row for row in all_dims if row["model"] == model["model"]]
            cos2 = np.array([matched(embeddings[model["model"]], w)[0] for w in population])
            truth = adjusted(cos2, np.array([row["null_threshold"] for row in dims])).mean(axis=0)
            for kind, rows, values in ("models", [model], [truth.mean()]), ("dims", dims, truth):
                for row, value in zip(rows, values, strict=True):
                    assert (
                        0 <= row["universality_low"] <= row["universality"] <= row["universality_high"] <= 1
                    )
                    covered[kind].append(row["universality_low"] <= value <= row["universality_high"])
    return {kind: np.mean(each) for kind, each in covered.items()}


def test_intervals_cover_the_mean_over_networks(tmp_path):
    assert min(coverage(tmp_path, 8, 10).values()) >= 0.9


def test_recurrence_and_the_share_of_seeds_in_the_interval(dimscope):
    for seed in range(5):
        np.save(dimscope.folder / f"net{seed}.npy", harness.make_features(seed))
    rows = "".join(f"i{i:02}.png,c{i // 15}\n" for i in range(harness.IMAGE_COUNT))
    (dimscope.folder / "images.csv").write_text("filename,category\n" + rows)
    dimscope("import", "images", "images.csv")
    dimscope("import", "features", *sorted(dimscope.folder.glob("net*.npy")))
    dimscope("compute", "--rank", 12, "--alpha", 0.3, *QUICK)

    dimscope("export", "release", "-o", "all.zip")
    with zipfile.ZipFile(dimscope.folder / "all.zip") as archive:
        names = [name for name in archive.namelist() if "/net0/" in name and name.endswith(".npz")]
        seeds = [np.load(io.BytesIO(archive.read(name)))["w"] for name in names]
    kept = dimscope.embedding("net0")
    others = [w for w in seeds if not np.array_equal(w, kept)]
    assert len(others) == 4

    aligned = [w[:, matched(kept, w)[1]] for w in others]
    r = np.array([np.diag(np.corrcoef(kept.T, w.T)[:12, 12:]) for w in aligned])
    recurrence = column(dimscope, "net0", "recurrence")
    np.testing.assert_array_equal(recurrence, (r >= 0.5**0.5).mean(axis=0))
    assert recurrence.min() < 1 == recurrence.max()

    threshold = column(dimscope, "net0", "null_threshold")
    peers = [dimscope.embedding(f"net{seed}") for seed in range(1, 5)]
    u = np.array(
        [[adjusted(matched(w, peer)[0], threshold).mean() for peer in peers] for w in [kept, *aligned]]
    )
    of_networks = margin_towards(1, u[0], 12)
    of_seeds = stats.t.ppf(0.975, 4) * u.mean(axis=1).std(ddof=1)
    high = u[0].mean() + np.hypot(of_networks, of_seeds)
    assert by_model(dimscope, "universality_high")["net0"] == pytest.approx(high, abs=1e-5)
