"""Heat maps: whether greying a top picture's hottest fifth lowers its loading more than a random fifth.

The maps are read from exported grids, the grey is painted into the files, and `project` gives the loadings.
"""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

import harness
import numpy as np
from measuring import Bench, Skip
from PIL import Image

PICTURES_EACH = 4
TILE = 192
GREY = 128
# Of a picture, under its heat map.
SHOWS_THROUGH = 0.45
GOAL = 0.8


class Trial(NamedTuple):
    model: str
    network: str
    thirds: tuple[int, ...]  # of the categories, by their number modulo 3. The method was chosen on third 0
    rank: int
    across: int  # the side of each dimension's grid of top pictures


# The slower network gets fewer cases.
TRIALS = [
    Trial("resnet18", "timm/resnet18.a1_in1k", (1, 2), 20, 3),
    Trial("dinov2_small", "facebook/dinov2-small", (1,), 15, 2),
]


class Case(NamedTuple):
    dim: int
    picture: Path
    loading: float
    boxes: np.ndarray  # of its cells, the hottest first: left, top, right and bottom, as shares of its sides


def copy_pictures(bench: Bench, trial: Trial, folder: Path) -> None:
    categories = sorted((bench.data / "objects/images").iterdir())
    chosen = [category for number, category in enumerate(categories) if number % 3 in trial.thirds]
    for category in chosen[: 12 if bench.quick else None]:
        (folder / category.name).mkdir(parents=True)
        for picture in sorted(category.iterdir())[:PICTURES_EACH]:
            shutil.copyfile(picture, folder / category.name / picture.name)


def cell_boxes(region: np.ndarray, side: int) -> np.ndarray:
    lines, columns = np.divmod(np.arange(side * side), side)
    corners = np.stack([columns, lines, columns + 1, lines + 1], axis=1) / side
    return np.tile(region[:2], 2) + corners * np.tile(region[2:], 2)


def heat_tiles(dimscope: harness.Dimscope, dim: str, across: int) -> np.ndarray:
    """The brightness of each top picture's map, which rises with its heat."""
    words = ["export", "grid", dim, "--plain", "--whole", "--no-cap", "--top", across**2, "--tile", TILE]
    dimscope(*words, "-o", "plain.png")
    dimscope(*words, "-o", "heat.png", "--heat")

    plain, heated = (
        np.array(Image.open(dimscope.folder / name).convert("L"), float) for name in ("plain.png", "heat.png")
    )
    maps = heated - SHOWS_THROUGH * plain
    return maps.reshape(across, TILE, across, TILE).swapaxes(1, 2).reshape(-1, TILE, TILE)


def hottest_first(boxes: np.ndarray, tile: np.ndarray, picture: Path) -> np.ndarray:
    size = np.array(Image.open(picture).size)
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    x, y = (TILE / 2 + (centres - 0.5) * TILE * size / size.max()).astype(int).T
    return boxes[np.argsort(-tile[y, x], kind="stable")]


def find_cases(dimscope: harness.Dimscope, trial: Trial, pictures: Path, features: Path) -> list[Case]:
    model = trial.model
    names = (features / "file_names.txt").read_text().splitlines()
    regions = np.load(features / f"cells/{model}.regions.npy")
    count = np.load(features / f"cells/{model}.npy", mmap_mode="r").shape[1]
    side = next(side for side in range(2, count) if count in (side**2, 2 * side**2))

    loadings = dimscope.embedding(model)
    cases = []
    for dim in range(loadings.shape[1]):
        tiles = heat_tiles(dimscope, f"{model}:{dim}", trial.across)
        for row, tile in zip(np.argsort(-loadings[:, dim]), tiles, strict=False):
            picture = pictures / names[row]
            boxes = hottest_first(cell_boxes(regions[row], side), tile, picture)
            cases.append(Case(dim, picture, loadings[row, dim], boxes))
    return cases


def loading_kept(dimscope: harness.Dimscope, model: str, cases: list[Case]) -> np.ndarray:
    """With the first fifth of each case's boxes grey."""
    files = []
    for number, case in enumerate(cases):
        picture = Image.open(case.picture).convert("RGB")
        for box in case.boxes[: round(len(case.boxes) / 5)]:
            left, top, right, bottom = (box * np.tile(picture.size, 2)).round().astype(int)
            picture.paste((GREY,) * 3, (left, top, right, bottom))
        files.append(dimscope.folder / f"greyed{number}.png")
        picture.save(files[-1])

    dimscope("project", model, *files, "-o", "greyed.npy")
    projected = np.load(dimscope.folder / "greyed.npy")
    return np.array([row[case.dim] / case.loading for row, case in zip(projected, cases, strict=True)])


def shuffled(cases: list[Case]) -> list[Case]:
    """The same draws, whatever the maps."""
    random = np.random.default_rng(0)
    return [case._replace(boxes=random.permutation(np.unique(case.boxes, axis=0))) for case in cases]


def with_networks(bench: Bench) -> harness.Dimscope:
    """With the user's own cache, where the networks are downloaded once."""
    dimscope = bench.dimscope()
    dimscope.env["XDG_CACHE_HOME"] = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")
    return dimscope


def extract(bench: Bench, trial: Trial, pictures: Path, folder: Path) -> None:
    words = ["extract", trial.network, "--name", trial.model, "--cells", "--images", pictures, "-o", folder]
    try:
        bench.measure(with_networks(bench), *words)
    except RuntimeError as failure:
        raise Skip(str(failure).splitlines()[-1]) from failure


def run_trial(bench: Bench, trial: Trial) -> None:
    model = trial.model
    name = f"greying-{model}-quick" if bench.quick else f"greying-{model}"
    pictures = bench.prepared(f"{name}-pictures", lambda path: copy_pictures(bench, trial, path))
    features = bench.prepared(f"{name}-features", lambda path: extract(bench, trial, pictures, path))

    dimscope = with_networks(bench)
    dimscope("import", "images", pictures)
    dimscope("import", "features", features)
    dimscope("import", "metadata", features / "metadata.csv")
    dimscope("compute", "--rank", 5 if bench.quick else trial.rank)

    cases = find_cases(dimscope, trial, pictures, features)
    hot, by_chance = loading_kept(dimscope, model, cases + shuffled(cases)).reshape(2, -1)

    wins = hot < by_chance
    print(f"{model}: median loading kept {np.median(hot):.2f}, by chance {np.median(by_chance):.2f}")
    bench.goal(
        f"{model}, the hottest fifth lowers the loading more in {GOAL:.0%} of cases",
        f"{wins.sum()} of {len(wins)}, {wins.mean():.0%}",
        wins.mean() >= GOAL,
    )


def run(bench: Bench) -> None:
    for trial in TRIALS:
        run_trial(bench, trial)
