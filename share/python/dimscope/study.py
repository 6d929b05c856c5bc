import io
import json
import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd

from dimscope.picture import Picture
from dimscope.program import SCRATCH, find_program, run


def spell_options(options: dict[str, Any]) -> list[str]:
    """no_cap=True is --no-cap, alpha=[0.4, 0.5] is --alpha=0.4,0.5, and None or False is left out."""
    words = []
    for name, value in options.items():
        flag = "--" + name.rstrip("_").replace("_", "-")
        if value is True:
            words.append(flag)
        elif isinstance(value, list | tuple | range | np.ndarray):
            words.append(f"{flag}={','.join(map(str, value))}")
        elif value is not None and value is not False:
            words.append(f"{flag}={value}")
    return words


class Study:
    """One store. Each method takes its command's options as keywords: where="eta2 > 0.5", no_cap=True."""

    def __init__(
        self, store: str | os.PathLike[str], *, rank: int | None = None, program: str | None = None
    ) -> None:
        self.store = Path(store).expanduser().absolute()
        self.rank = rank
        self._program = find_program(program)

    def __repr__(self) -> str:
        return f"Study({str(self.store)!r}, rank={self.rank})"

    def _run(
        self, command: str, operands: Iterable[object], options: dict[str, Any]
    ) -> tuple[str, list[str]]:
        spelled = spell_options({"store": self.store, "rank": self.rank, **options})
        return run([self._program, *command.split(), *spelled, "--", *map(str, operands)])

    def run(self, command: str, /, *operands: object, **options: Any) -> str:
        """What any command prints: study.run("label", "mine:3", "semantic", note="birds")."""
        return self._run(command, operands, options)[0]

    def table(self, command: str, /, *operands: object, **options: Any) -> pd.DataFrame:
        """The table that any command prints. What it said beside that is in attrs["sentences"]."""
        printed, said = self._run(command, operands, {**options, "format": "json"})
        frame = pd.DataFrame(json.loads(printed))
        if frame.empty:
            # JSON has no rows to name the columns in.
            frame = pd.read_csv(io.StringIO(self.run(command, *operands, **{**options, "format": "csv"})))

        for column in frame.columns[frame.isna().all()]:
            frame[column] = np.nan
        frame.attrs["sentences"] = said
        return frame

    def images(self, **options: Any) -> pd.DataFrame:
        return self.table("list images", **options)

    def models(self, **options: Any) -> pd.DataFrame:
        return self.table("list models", **options)

    def dims(self, model: str | None = None, **options: Any) -> pd.DataFrame:
        return self.table("list dims", *([model] if model else []), **options)

    def top(self, dim: str, **options: Any) -> pd.DataFrame:
        return self.table("list top", dim, **options)

    def matches(self, dim: str, **options: Any) -> pd.DataFrame:
        return self.table("list matches", dim, **options)

    def analyze(self, name: str | None = None, /, **options: Any) -> pd.DataFrame:
        """An analysis's first table, or another such as table="findings". With no name, lists them."""
        return self.table("analyze", *([name] if name else []), **options)

    def embedding(self, model: str, **options: Any) -> npt.NDArray[np.float32]:
        """Images by dimensions, in the order of images()."""
        return np.load(io.BytesIO(self._export("embedding", [model], "w.npy", options)))

    def grid(self, *dims: str, **options: Any) -> Picture:
        """The top images of a dimension such as "mine:3", or a contact sheet of several."""
        return Picture(self._export("grid", dims, "grid.png", options))

    def figure(self, *name: str, dpi: int = 200, **options: Any) -> Picture:
        """A chart of the study, or of an analysis."""
        return Picture(self._export("figure", name, "figure.png", {"dpi": dpi, **options}))

    def _export(self, kind: str, operands: Iterable[str], filename: str, options: dict[str, Any]) -> bytes:
        with tempfile.TemporaryDirectory(prefix=SCRATCH) as folder:
            path = Path(folder, filename)
            self.run(f"export {kind}", *operands, output=path, **options)
            return path.read_bytes()

    def add(
        self, name: str, features: npt.ArrayLike, rows: Iterable[object] | None = None, **options: Any
    ) -> None:
        """Adds a model. `rows` names the image of each row; so does a DataFrame's own index."""
        if (
            rows is None
            and isinstance(features, pd.DataFrame)
            and not features.index.equals(pd.RangeIndex(len(features)))
        ):
            rows = features.index

        with tempfile.TemporaryDirectory(prefix=SCRATCH) as folder:
            path = Path(folder, "features.npy")
            np.save(path, np.asarray(features), allow_pickle=False)
            if rows is not None:
                options["rows"] = Path(folder, "rows.csv")
                pd.DataFrame({"filename": [str(row) for row in rows]}).to_csv(options["rows"], index=False)
            self.run("import features", path, name=name, **options)

    def compute(self, *models: str, **options: Any) -> None:
        """Fits and matches what is missing or stale. After Ctrl-C, the same call resumes."""
        self.run("compute", *models, **options)
