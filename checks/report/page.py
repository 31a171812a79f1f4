"""Findings into ``index.html``."""

from __future__ import annotations

import json
import os
import shlex
from collections import Counter
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import jinja2

from checks.report import outline, prose
from checks.report.excerpt import excerpt
from checks.report.figures import Drawing, drawn
from checks.verifier.kernel.facts import Fact
from graphs.disk import write_atomically
from theorems.exhibits import Table

if TYPE_CHECKING:
    from checks.audit.verdicts import Finding

_LONGEST_STATEMENT = 6_000  # characters shown; a statement may hold a whole network


class Attachments(NamedTuple):
    """What a claim's section shows beyond the finding itself."""

    exhibits: list[Drawing | Table]
    files: list[str]  # the certificates, relative to the report's folder and quoted for a shell
    checked: str
    latex: str


def write_report(findings: list[Finding], folder: Path) -> None:
    """Write ``index.html`` into the folder, and each picture as a file under ``figures``."""
    known = {finding.id for finding in findings}
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("checks.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["anchor"] = prose.anchor
    templates.filters["link"] = partial(prose.link, known=known)
    templates.filters["prose"] = partial(prose.as_html, known=known)
    templates.filters["variants"] = partial(outline.variants, findings=findings)
    templates.filters["longest"] = partial(max, key=len, default="")
    trusted = {name for finding in findings for name in finding.facts}
    page = templates.get_template("page.html").render(
        total=len(findings),
        statements=outline.STATEMENTS,
        constructions=outline.CONSTRUCTIONS,
        counts=Counter(v for f in findings for v in (f.statement, f.construction)),
        concerns=outline.by_concern(findings),
        sources=outline.by_source(findings),
        attachments={f.id: _attachments(f, n, folder) for n, f in enumerate(findings, 1)},
        facts={fact.label: fact.value for fact in Fact if fact.label in trusted},
        version=version("depthsep"),
    )
    write_atomically(folder / "index.html", page.encode(errors="replace"))


def _attachments(finding: Finding, number: int, folder: Path) -> Attachments:
    files = [Path(os.path.relpath(path, folder)).as_posix() for path in finding.paths]
    # Pictures are named after the certificate, whose name is safe and belongs to this claim alone.
    stem = Path(files[0]).stem if files else f"_{number}"
    exhibits = [
        exhibit if isinstance(exhibit, Table) else drawn(exhibit, folder, f"{stem}_{place}")
        for place, exhibit in enumerate(finding.exhibits, 1)
    ]
    checked = json.dumps(finding.checked, indent=2, ensure_ascii=False)
    if len(checked) > _LONGEST_STATEMENT:
        checked = checked[:_LONGEST_STATEMENT] + "\n… (cut short here; a certificate holds it all)"
    return Attachments(exhibits, list(map(shlex.quote, files)), checked, excerpt(finding, exhibits))
