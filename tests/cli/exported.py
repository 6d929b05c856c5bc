"""Reads exported files back, as other programs would."""

import csv
import shlex
from xml.etree import ElementTree

from PIL import Image

SVG = "{http://www.w3.org/2000/svg}"


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def elements(path, name):
    return list(ElementTree.parse(path).iter(SVG + name))


def texts(path):
    return [element.text for element in elements(path, "text")]


def stamp(path):
    """The Command and Fit that a file carries."""
    if path.suffix == ".png":
        with Image.open(path) as picture:
            return picture.text
    if path.suffix == ".csv":
        first = read_csv(path)[0]
        return {"Command": first["export_command"], "Fit": first["export_fit"]}
    return dict(line.split(": ", 1) for line in elements(path, "desc")[0].text.strip().splitlines())


def remake(dimscope, path):
    """Runs the file's own command in another folder that has the store and nothing else of the study, with no
    default store, and returns the new file."""
    folder = dimscope.folder / "remade"
    folder.mkdir(exist_ok=True)
    if not (folder / dimscope.store.name).exists():
        (folder / dimscope.store.name).symlink_to(dimscope.store)
    program, *words = shlex.split(stamp(path)["Command"])
    assert program == "dimscope"
    dimscope(*words, cwd=folder, env={**dimscope.env, "DIMSCOPE_STORE": ""})
    return folder / path.name


def fits(dimscope):
    return {row["model"]: f"{row['model']}@{row['fit']}" for row in dimscope.table("list", "dims")}
