"""The manual's links, paths and examples are held against the product."""

import json
import re
import runpy

import pytest
from places import ROOT

from depthsep import audit

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FOLDERS = "benchmarks|checks|depthsep|docs|examples|graphs|tests|theorems"


def block(page, language):
    (source,) = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    return source


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_paths_lead_somewhere(page):
    text = page.read_text()
    for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"
    for path in re.findall(rf"[` ]((?:{FOLDERS})/[\w./*-]*)[` \n]", text):
        assert list(ROOT.glob(path.rstrip("."))), path


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_tables_of_rules_and_facts_are_current():
    script = runpy.run_path(str(ROOT / "docs" / "make_trust.py"))
    page = script["PAGE"].read_text()
    assert script["with_tables"](page) == page


def test_the_readme_s_python_runs():
    source = block("README.md", "python")
    assert "assert" in source
    exec(source, {})


def test_the_claims_about_errors_are_proved():
    names = {}
    exec(block("docs/approximation.md", "python"), names)
    assert {finding.statement for finding in audit(names["CLAIMS"], jobs=1)} == {"proved"}


def test_the_worked_case_tree_is_the_stored_one():
    script = runpy.run_path(str(ROOT / "docs" / "make_case_tree.py"))
    stored = json.loads(script["CERTIFICATE"].read_text())
    assert json.loads(block("docs/case-trees.md", "json")) == stored["proof"]
    bounds = {
        (first.pattern, second.pattern): second.bound()
        for first in script["root"]().children()
        for second in first.children()
    }
    assert bounds == {(first, second): 7 for first in "ud" for second in ("-u", "+d")}
    assert script["picture"]().axes
