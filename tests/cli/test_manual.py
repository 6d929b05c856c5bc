"""The manual's links, and the commands and options that it shows."""

import re

import harness
import pytest

DOCS = harness.SOURCE / "docs"
README = harness.SOURCE / "README.md"
PAGES = [README, *sorted(DOCS.glob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def links(page):
    return [link for link in re.findall(r"\]\(([^)]+)\)", prose(page)) if "://" not in link]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in links(page):
        name, _, anchor = link.partition("#")
        target = (page.parent / name).resolve() if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link
        # Only docs/ is installed.
        assert page == README or target.parent == DOCS, link


def test_the_readme_lists_every_page():
    listed = {link.partition("#")[0] for link in links(README)}
    assert {f"docs/{page.name}" for page in PAGES[1:]} - listed == set()


def test_the_commands_shown_have_the_options_shown(dimscope):
    overview = dimscope("--help").stdout
    commands = re.findall(r"^  ([a-z]+(?: [a-z]+)?)  ", overview.split("Commands:")[1], re.M)
    helps = {command: dimscope(*command.split(), "--help").stdout for command in commands}
    for command in "export figure", "export table":
        helps[command] += helps["analyze"]

    text = "".join(page.read_text() for page in PAGES).replace("\\\n", " ")
    lines = re.findall(
        r"^(?:    |\$ )?(?:build/)?dimscope (?:-s \S+ )?([a-z]+ [^#|\n]*--[^#|\n]*)", text, re.M
    )
    assert len(lines) > 50
    for line in lines:
        command = max((name for name in commands if line.startswith(f"{name} ")), key=len)
        for option in re.findall(r" (--[a-z0-9-]+)", line):
            assert re.search(rf" {option}\s", helps[command]), line
