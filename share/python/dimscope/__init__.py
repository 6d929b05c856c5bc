"""dimscope's studies in Python. Every call runs the installed program; nothing is computed here."""

import os

from dimscope.picture import Picture
from dimscope.program import DimscopeError
from dimscope.study import Study

__all__ = ["DimscopeError", "Picture", "Study", "create", "open"]


def open(store: str | os.PathLike[str], *, rank: int | None = None, program: str | None = None) -> Study:
    """The study in that folder, at `rank` or its default. `program` is $DIMSCOPE, else dimscope on PATH."""
    study = Study(store, rank=rank, program=program)
    study.run("info")
    return study


def create(
    store: str | os.PathLike[str], images: str | os.PathLike[str], *, program: str | None = None
) -> Study:
    """A new study of the pictures in a folder, a zip or a table."""
    study = Study(store, program=program)
    study.run("import images", images)
    return study
