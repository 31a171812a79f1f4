"""Write the manual's page of verdicts from the audit's JSON.

depthsep audit --json | python docs/make_verdicts.py
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from checks.audit import outline
from checks.audit.verdicts import Finding
from graphs.disk import write_atomically
from theorems.sources.catalogue import SOURCES

PAGE = Path(__file__).with_name("verdicts.md")
_OPENING = """\
# Verdicts

What `depthsep audit` finds in each text. For each claim's wording, evidence and pictures, run
`depthsep audit --out report` and open `report/index.html`.
This page is written by `depthsep audit --json | python docs/make_verdicts.py`."""
_INDEX = """\
## Each claim

A claim is proved unless it is marked. `--only` takes these ids.

| result | the text's own claims | readings, corrections and our own |
| --- | --- | --- |"""
_WORKS = {work.title: work for work in SOURCES.values()}


def _finding(entry: dict[str, Any]) -> Finding:
    """All of a finding that is the same in every run."""
    keys = ("statement", "construction", "title", "origin", "weight", "fix")
    same = {key: entry[key] for key in keys}
    return Finding(entry["id"], entry["claim"], "", None, work=_WORKS[entry["source"]], **same)


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_|<\[$~])", r"\\\1", " ".join(text.split()))


def _summary(review: outline.Review) -> Iterator[str]:
    yield f"## {review.work.title}"
    yield _escaped(f"{review.work.edition} {review.opening}")
    for key, listed in review.lists.items():
        items = (f"- **{each.name}.** {_escaped(outline.line(each))}" for each in listed)
        yield "\n".join([f"### {outline.HEADINGS[key]}", *items])
    yield review.closing


def _row(result: outline.Result) -> str:
    further = [finding for finding in result.findings if finding.origin != "source"]
    cells = (", ".join(map(_marked, findings)) for findings in (result.stated, further))
    return f"| {' | '.join([result.name, *cells])} |"


def _marked(finding: Finding) -> str:
    marks = [finding.statement] if finding.statement != "proved" else []
    marks += [f"construction {finding.construction}"] if outline.falls_short(finding) else []
    return f"`{finding.id}` ({', '.join(marks)})" if marks else f"`{finding.id}`"


def _key() -> str:
    meanings = {"statement": outline.STATEMENTS, "construction": outline.CONSTRUCTIONS}
    rows = (
        f"| {of} | `{name}` | {text} |" for of in meanings for name, text in meanings[of].items()
    )
    return "\n".join(["| on a | verdict | meaning |", "| --- | --- | --- |", *rows])


def markdown(entries: list[dict[str, Any]]) -> str:
    """The page. It holds nothing that differs between runs, such as times or paths."""
    reviews = outline.reviews([*map(_finding, entries)])
    summaries = [block for review in reviews for block in _summary(review)]
    rules = ["## How the texts were read", *outline.rules_of_reading(reviews)]
    table = "\n".join([_INDEX, *(_row(each) for review in reviews for each in review.results)])
    return "\n\n".join([_OPENING, *summaries, *rules, table, "## Key", _key()]) + "\n"


if __name__ == "__main__":
    write_atomically(PAGE, markdown(json.load(sys.stdin)["claims"]))
