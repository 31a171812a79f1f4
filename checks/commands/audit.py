"""``depthsep audit``."""

from __future__ import annotations

from collections import Counter
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from checks.commands.common.searching import JobsOption
from checks.commands.common.terminal import Exit, JsonFlag, answer, progress_bar

if TYPE_CHECKING:
    from checks.audit.verdicts import Finding

_COLOURS = {"proved": "green", "conditional": "cyan", "refuted": "red", "ill-posed": "red"}
_COLOURS |= {"as-printed": "green", "fails": "red", "not-given": "dim"}


def _entry(finding: Finding) -> dict[str, object]:
    from checks.audit.wording import plain

    return {
        "id": finding.id,
        "statement": finding.statement,
        "construction": finding.construction,
        "summary": plain(finding.summary),
        "certificates": finding.paths,
        "claim": plain(finding.text),
        "note": plain(finding.note),
        "rests_on": finding.rests_on + finding.assumes,
        "facts": finding.facts,
        "seconds": round(finding.seconds, 2),
        "title": finding.title or finding.id,
        "origin": finding.origin,
        "weight": finding.weight,
        "fix": finding.fix and plain(finding.fix),
        "tried": finding.tried and plain(finding.tried),
    }


def _table(findings: list[Finding]) -> str:
    """Every verdict, then the reasons for those that are not simply proved."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    from checks.audit.wording import plain

    table, console = Table("claim", "statement", "construction", box=None), Console()
    table.columns[0].overflow = "fold"
    for finding in findings:
        verdicts = (finding.statement, finding.construction)
        table.add_row(Text(finding.id), *(Text(v, _COLOURS.get(v, "yellow")) for v in verdicts))
    with console.capture() as captured:
        console.print(table)
        for finding in findings:
            sound = finding.statement == "proved" and finding.construction not in (
                "repaired",
                "fails",
            )
            if not sound or len(findings) <= 12:
                console.print(
                    Text.assemble("\n", (finding.id, "bold"), f": {plain(finding.summary)}")
                )
    counts = Counter(finding.statement for finding in findings).most_common()
    return f"{captured.get()}\n{', '.join(f'{count} {verdict}' for verdict, count in counts)}"


def _status(findings: list[Finding], strict: bool) -> Exit:
    verdicts = {finding.statement for finding in findings}
    if any(finding.fault for finding in findings):
        return Exit.FAULT
    if strict and verdicts != {"proved"}:
        return Exit.NO if "refuted" in verdicts else Exit.UNSETTLED
    return Exit.YES


def command(
    claims: Annotated[
        Path | None, typer.Argument(help="A Python file that defines CLAIMS. It is run.")
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="An id, or its prefix up to a dot.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write certificates and index.html here.")
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit 1 if a claim is refuted, 3 if one is not proved.")
    ] = False,
    timeout: Annotated[float, typer.Option(metavar="S", help="Seconds for each claim.")] = 300,
    jobs: JobsOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Judge the built-in claims, or your own, from evidence that the verifier accepts.

    Example: depthsep audit --only links.theorem-19 --out report
    """
    from checks.reviewing import review

    findings = review(claims, only or [], jobs, timeout, out, partial(progress_bar, "auditing"))
    text = "" if as_json else _table(findings)
    if out:
        text += f"\nThe report is {out / 'index.html'}. Check it with: depthsep verify {out}"
    answer(as_json, {"claims": list(map(_entry, findings))}, text, _status(findings, strict))
