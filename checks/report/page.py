"""Findings into ``index.html`` and ``summary.tex``."""

from __future__ import annotations

import base64
import hashlib
import os
import shlex
from collections import Counter
from collections.abc import Iterator
from functools import partial
from importlib import resources
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import jinja2
from markupsafe import Markup

from checks.audit import outline
from checks.audit.verdicts import Finding
from checks.audit.wording import plain
from checks.report import latex, notation, prose
from checks.report.figures import Drawing, drawn
from checks.verifier.kernel.facts import Fact
from graphs.disk import write_atomically
from theorems.exhibits import Diagram, Table

_MOST_UNFOLDED = 6  # claims in a report that shows all its evidence at once
_MOST_WRITTEN_NODES = 30


class Attachments(NamedTuple):
    """What a claim's section shows beyond the finding itself."""

    exhibits: list[Drawing | Table]
    files: list[str]  # the certificates, relative to the report's folder
    latex: str


def write_report(findings: list[Finding], folder: Path) -> None:
    """Write the page and the summary into the folder, and each picture under ``figures``."""
    titles, reviews = {each.id: each.name for each in findings}, outline.reviews(findings)
    script = (resources.files("checks.report") / "templates" / "filter.js").read_text("utf-8")
    trusted = {name for finding in findings for name in finding.facts}
    attachments = {
        finding.id: _attachments(finding, number, folder, titles)
        for number, finding in enumerate(findings, 1)
    }
    page = _template(titles).render(
        outline=outline,
        reviews=reviews,
        total=len(findings),
        unfolded=len(findings) <= _MOST_UNFOLDED,
        counts=Counter(tag for finding in findings for tag in _tags(finding)),
        attachments=attachments,
        facts={fact.label: fact.value for fact in Fact if fact.label in trusted},
        version=version("depthsep"),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    write_atomically(folder / "index.html", page.encode(errors="replace"))
    write_atomically(
        folder / "summary.tex", latex.summary(reviews, titles).encode(errors="replace")
    )


def _template(titles: prose.Titles) -> jinja2.Template:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("checks.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "anchor": prose.anchor,
        "link": partial(prose.link, titles=titles),
        "prose": partial(prose.as_html, titles=titles),
        "heading": prose.as_html,
        "plain": plain,
        "quoted": shlex.quote,
        "tags": _tags,
    }
    return templates.get_template("page.html")


def _tags(finding: Finding) -> list[str]:
    """What the page's filter can select the claim by."""
    tags = [finding.origin, outline.concern(finding), finding.statement, finding.construction]
    return [*filter(None, tags), *(["lean"] if finding.lean else [])]


def _attachments(finding: Finding, number: int, folder: Path, titles: prose.Titles) -> Attachments:
    files = [Path(os.path.relpath(path, folder)).as_posix() for path in finding.paths]
    # Pictures are named after the certificate, whose name is safe and belongs to this claim alone.
    stem = Path(files[0]).stem if files else f"_{number}"
    exhibits = [*_exhibits(finding, folder, stem)]
    return Attachments(exhibits, files, latex.excerpt(finding, exhibits, titles))


def _exhibits(finding: Finding, folder: Path, stem: str) -> Iterator[Drawing | Table]:
    """A network is written out as well, since its picture may round its numbers or omit them."""
    for place, exhibit in enumerate(finding.exhibits, 1):
        if isinstance(exhibit, Table):
            yield exhibit
            continue
        yield drawn(exhibit, folder, f"{stem}_{place}")
        if isinstance(exhibit, Diagram):
            network = exhibit.network
            if len(network.nodes) <= _MOST_WRITTEN_NODES and not network.free_parameters():
                yield notation.formulas(network, f"{exhibit.caption}, node by node")
