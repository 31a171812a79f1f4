"""``depthsep audit``."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from checks.commands.common.searching import JobsOption
from checks.commands.common.terminal import Exit, JsonFlag, answer, progress_bar

if TYPE_CHECKING:
    from checks.audit.verdicts import Finding

PROGRESS_LINES = 8  # at most, where there is no terminal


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
    lean: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Mark what this run of depthsep lean checked."),
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Exit 1 if a claim is refuted, 3 if one is not proved.")
    ] = False,
    everything: Annotated[
        bool, typer.Option("--all", help="Print each claim's verdicts and evidence too.")
    ] = False,
    timeout: Annotated[float, typer.Option(metavar="S", help="Seconds for each claim.")] = 300,
    jobs: JobsOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Judge the built-in claims, or your own, from evidence that the verifier accepts.

    Example: depthsep audit --only links.theorem-19 --out report
    """
    from checks.audit import terminal
    from checks.reviewing import review

    display = partial(progress_bar, "auditing", most_lines=PROGRESS_LINES)
    findings = review(claims, only or [], jobs, timeout, out, display, lean)
    text = "" if as_json else terminal.text(findings, everything=everything)
    if out:
        text += f"\nThe report is {out / 'index.html'}. Check it with: depthsep verify {out}"
    data = {"claims": [*map(terminal.entry, findings)]}
    answer(as_json, data, text, _status(findings, strict))
