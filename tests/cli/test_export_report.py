import html
import re
from html.parser import HTMLParser

import exported
import harness
import numpy as np
import pytest
import zoo


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.links, self.ids = set(), set(), set()
        self.source = (folder / "index.html").read_text()
        self.feed(self.source)
        self.methods = html.unescape(re.search(r"Methods</h2>\s*<p>(.*?)</p>", self.source)[1])
        self.analyses = re.findall(r"<h3>(\w+):", self.source)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links |= {value for name, value in attrs if name in ("src", "href")}
        self.ids |= {f"#{value}" for name, value in attrs if name == "id"}


def report(dimscope, *words):
    assert dimscope("export", "report", "out", *words).stdout == "out/index.html\n"
    return Page(dimscope.folder / "out")


@pytest.fixture(scope="module")
def full(tmp_path_factory, computed_once):
    dimscope = computed_once.copy_to(tmp_path_factory.mktemp("report"))
    table = "model,model_class,size\nant,<script>x</script>,1\nbee,=1+1,2\ncod,=1+1,4\n"
    (dimscope.folder / "metadata.csv").write_text(table)
    dimscope("import", "metadata", "metadata.csv")
    return dimscope, report(dimscope)


def test_page_shows_its_own_files_and_nothing_else(full):
    dimscope, page = full
    folder = dimscope.folder / "out"
    written = {str(path.relative_to(folder)) for path in folder.glob("*/*")}
    assert page.links - page.ids == written
    assert not page.tags & {"script", "link", "iframe"}
    assert "&#60;script&#62;" in page.source


def test_every_analysis_that_can_run_is_shown_and_the_rest_say_why(full):
    dimscope, page = full
    listed = dimscope.table("analyze")
    can_run = [row["analysis"] for row in listed if not row["needs"]]
    assert page.analyses == [name for name in can_run if name != "holdout"]
    assert {"cka", "atlas", "covariates"} <= set(page.analyses)
    assert "import triplets" in page.source.split("not in this report")[1]


@pytest.mark.parametrize(
    "name",
    [
        "figures/eta2.svg",
        "figures/cka-pairs.svg",
        "figures/model-bee-bandwidths.svg",
        "grids/least-universal.svg",
        "grids/model-ant-sheet.svg",
        "grids/clusters-representatives.svg",
        "tables/models.csv",
        "tables/model-cod-dims.csv",
        "tables/atlas-concepts.csv",
    ],
)
def test_the_command_in_a_file_remakes_it(full, name):
    dimscope, _ = full
    path = dimscope.folder / "out" / name
    assert exported.remake(dimscope, path).read_bytes() == path.read_bytes()


def test_methods_give_the_parameters_that_were_used(computed):
    methods = report(computed, "--stored").methods
    assert "3 models on 90 images from 6 categories" in methods
    assert re.search(
        r"For every model, .* rank 4 .* 3 random starts \(seed 0\) at α = 0.4 and 0.5\.", methods
    )
    assert "100 shuffles" in methods

    computed("compute", "bee", "--solver", "bsum", "--alpha", "0.7", "--seeds", 1, "--seed", 9)
    computed("compute", "--null", "moments", "--permutations", 250)
    methods = report(computed, "--stored").methods
    assert "For ant and cod, the kernel" in methods
    assert re.search(r"For bee, .* sBSUM .* 1 random start \(seed 9\) at α = 0.7\.", methods)
    assert "250 draws from the moments" in methods


def test_stored_results_keep_their_options_and_show_when_stale(computed):
    computed("analyze", "clusters", "--cut", "0.5")
    page = report(computed, "--stored")
    assert page.analyses == ["clusters"] and "--cut 0.5" in page.source and "<mark>" not in page.source
    computed("compute", "ant", "--alpha", "0.8")
    assert "<mark>stale" in report(computed, "--stored").source
    page = report(computed)
    assert "--cut 0.5" in page.source and "<mark>" not in page.source


def test_a_store_with_one_embedding_and_no_pictures_has_a_report(dimscope):
    (dimscope.folder / "images.csv").write_text("filename\na.png\nb.png\nc.png\n")
    dimscope("import", "images", "images.csv")
    assert "no models" in dimscope.fails("export", "report", "out")
    np.save(dimscope.folder / "net.npy", np.eye(3)[:, :2])
    dimscope("import", "embedding", "net.npy")
    page = report(dimscope)
    assert "embedding of 2 dimensions was imported" in page.methods
    assert "kernel" not in page.methods and "Hungarian" not in page.methods
    assert not re.search(r"\bnan\b", page.source, re.IGNORECASE)


def test_models_without_a_fit_are_named(imported):
    imported("compute", "ant", "bee", *harness.QUICK_FIT)
    assert "For cod, there was no fit at rank 4." in report(imported, "--stored").methods


@pytest.mark.skipif(harness.SANITIZED, reason="slow; smaller reports cover its steps")
def test_a_large_study_shows_only_the_extremes_of_each_model(dimscope, inputs):
    dimscope("import", "images", inputs / "images")
    embeddings = np.random.default_rng(0).random((24, harness.IMAGE_COUNT, 85)) ** 8
    zoo.import_embeddings(dimscope, {f"m{m}": w for m, w in enumerate(embeddings)})
    dimscope("compute", "--permutations", 20)
    report(dimscope, "--stored")
    grids = dimscope.folder / "out/grids"
    assert not list(grids.glob("*-sheet.svg"))
    assert len(exported.elements(grids / "model-m7-most.svg", "image")) == 5
    least = grids / "model-m7-least.svg"
    assert (
        exported.remake(dimscope, least).read_text().split("</desc>")[1]
        == least.read_text().split("</desc>")[1]
    )
