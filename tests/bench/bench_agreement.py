"""How far universality moves when one model is refitted, and scored against pysrf's fits of the others."""

import pandas as pd
from measuring import Bench


def run(bench: Bench) -> None:
    objects = bench.data / "objects"
    expected = pd.read_csv(objects / "expected" / "models.csv").set_index("model")
    rows = ["--rows", objects / "rows.txt"]
    dimscope = bench.dimscope()
    dimscope("import", "images", objects / "images")
    dimscope("import", "embedding", *sorted((objects / "expected" / "embeddings").glob("*.npy")), *rows)
    names = list(expected.index[:2] if bench.quick else expected.index)
    for name in names:
        features = objects / "features" / f"{name}.npy"
        dimscope("import", "features", features, *rows, "--name", f"{name}.refit", "--outside")
    # Two fits of one network are not scored against each other.
    networks = "".join(f"{name},{name}\n{name}.refit,{name}\n" for name in names)
    (dimscope.folder / "networks.csv").write_text("model,network\n" + networks)
    dimscope("import", "metadata", "networks.csv")
    dimscope("compute")
    found = pd.DataFrame(dimscope.table("list", "models")).set_index("model")
    table = []
    for name in names:
        theirs, ours = found.loc[name], found.loc[f"{name}.refit"]
        shift = ours.universality - theirs.universality
        table.append([name, expected.alpha[name], ours.alpha, f"{theirs.universality:.3f}", f"{shift:+.3f}"])
    bench.table("objects at rank 20", ["model", "α* of pysrf", "α*", "U of pysrf", "shift"], table)
