"""The report as a single page, in headless Chromium."""

import json
import re
import shutil
import subprocess
from html import unescape

import pytest

HOSTILE = "</script><!--<script><img src=x onerror=alert(1)>"

# Acts as a reader would, and leaves what they would see in the page.
READER = """<script>
const all = (query) => [...document.querySelectorAll(query)];
const texts = (query) => all(query).map((each) => each.textContent);
const listed = () => texts("#list td button");
const press = (query, text) => all(query).find((b) => b.textContent === text).click();
const seen = { first: listed() };
press("th button", "universality");
seen.reversed = listed();
search.value = "ONERROR";
search.dispatchEvent(new Event("input"));
seen.found = listed();
press("#list button", "bee:2");
seen.title = texts("#title")[0];
seen.tiles = all("#grid img").map((each) => each.alt);
seen.matches = texts("#matches button");
addEventListener("load", () => {
  seen.broken = all("#grid img").filter((each) => !each.naturalWidth).length;
  document.body.replaceChildren(JSON.stringify(seen));
});
</script>"""


@pytest.fixture(scope="module")
def study(tmp_path_factory, computed_once):
    dimscope = computed_once.copy_to(tmp_path_factory.mktemp("page"))
    dimscope("label", "bee:2", "--note", HOSTILE)
    dimscope("analyze", "spread")
    (dimscope.folder / "out").mkdir()
    made = dimscope("export", "report", "out/study.html", "--stored", "--threads", 1)
    assert made.stdout == "out/study.html\n"
    return dimscope


def test_it_is_one_file_that_refers_to_no_other(study):
    assert [path.name for path in (study.folder / "out").iterdir()] == ["study.html"]

    page = (study.folder / "out/study.html").read_text()
    addresses = re.findall(r'(?:src|href)="([^"]{1,20})', page)
    assert any(address.startswith("data:image/svg") for address in addresses)
    assert all(address.startswith(("data:", "#")) for address in addresses)
    assert HOSTILE not in page and str(study.folder) not in page

    sentence = study("analyze", "spread").stderr.splitlines()[0]
    assert sentence in unescape(page.split('id="dimensions"')[0])


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_reader_searches_sorts_and_opens_dimensions(study):
    driven = study.folder / "driven.html"
    driven.write_text((study.folder / "out/study.html").read_text() + READER)
    browser = ["chromium", "--headless", "--no-sandbox", "--disable-background-networking"]
    browser += [f"--user-data-dir={study.folder}/chromium", "--dump-dom", driven.as_uri()]
    dom = subprocess.run(browser, capture_output=True, text=True, timeout=120, check=True).stdout
    seen = json.loads(unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1]))

    def addresses(*words):
        return [f"{row['model']}:{row['dim']}" for row in study.table("list", *words)]

    assert seen["first"] == addresses("dims", "--sort", "-universality")
    assert seen["reversed"] == addresses("dims", "--sort", "universality")
    assert seen["found"] == ["bee:2"] and HOSTILE in seen["title"]
    assert seen["matches"] == addresses("matches", "bee:2")
    tiles = study("export", "table", "tiles", "bee:2", "--columns", "filename").stdout.split()[1:]
    assert len(seen["tiles"]) == 36 and seen["tiles"] == tiles[:36]
    assert seen["broken"] == 0


def test_a_table_is_printed_if_no_file_is_named(study):
    chosen = ["dims", "--columns", "model,dim,universality", "--sort", "-universality"]
    assert study("export", "table", *chosen).stdout == study("list", *chosen, "--format", "csv").stdout
