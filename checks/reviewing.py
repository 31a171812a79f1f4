"""From claims to findings, certificates and a report: what ``audit`` and ``refute`` do."""

from __future__ import annotations

import logging
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from checks.audit.claims_file import Source
from checks.audit.folder import Folder
from checks.audit.running import Audit
from checks.audit.supervision import Supervisor, importing
from checks.audit.verdicts import Finding, judge
from checks.lean.results import Result, digest, read_results
from graphs.limits import check_seconds
from theorems.claim import Claim

log = logging.getLogger(__name__)

GRACE_SECONDS = 10  # for checking what a search found in its last moment

# Given the number of claims, it gives a function to call with a line about each.
Display = Callable[[int], AbstractContextManager[Callable[[str], None]]]


def _no_display(_total: int) -> AbstractContextManager[Callable[[str], None]]:
    return nullcontext(lambda _line: None)


def review(
    source: Source,
    only: Sequence[str],
    jobs: int | None,
    seconds: float,
    out: Path | None,
    display: Display = _no_display,
    lean: Path | None = None,
) -> list[Finding]:
    """The findings of the chosen claims, in the order in which they are listed.

    ``lean`` is the folder of a Lean run. A finding is marked if that checked its very certificate.
    """
    found = {}
    in_lean = read_results(lean) if lean else {}
    with Audit(source, jobs, seconds) as run:
        names = run.load(only)
        folder = Folder(out, names) if out else None
        with display(len(run.needed(names))) as advance:
            for finding in run.findings(names):
                found[finding.id] = finding
                if folder and finding.id in names:
                    folder.store(finding)
                advance(f"{finding.id}: {finding.statement}")
    findings = [found[name] for name in names]
    if lean:
        _mark(findings, in_lean)
    if folder:
        _report(findings, folder)
    return findings


def _mark(findings: list[Finding], in_lean: Mapping[str, Result]) -> None:
    for finding in findings:
        result = in_lean.get(digest(finding.certificate))
        if result and result.outcome == "checked":
            finding.lean = result.statement
    if not any(finding.lean for finding in findings):
        log.warning("that Lean run has checked none of these certificates")


def review_one(claim: Claim, seconds: float, out: Path | None) -> Finding:
    """The finding of a claim that searches for ``seconds``. An exception in judging is raised."""
    check_seconds(seconds)
    folder = Folder(out, [claim.id], alone=False) if out else None
    libraries = importing("checks.audit.verdicts", "theorems.claims.counts", "z3")
    with Supervisor(1, seconds + GRACE_SECONDS, [libraries]) as supervisor:
        try:
            finding: Finding = supervisor.run(partial(judge, claim, {}))
        except TimeoutError:
            finding = Finding.of(claim)
    if folder:
        folder.store(finding)
        _report([finding], folder)
    return finding


def _report(findings: list[Finding], folder: Folder) -> None:
    """Draft the report elsewhere, beside copies of its certificates, and then add its files."""
    from checks.report import write_report

    with tempfile.TemporaryDirectory() as draft:
        drafted = [
            replace(finding, paths=[shutil.copy(path, draft) for path in finding.paths])
            for finding in findings
        ]
        copies = set(Path(draft).iterdir())
        write_report(drafted, Path(draft))
        for file in sorted(set(Path(draft).rglob("*")) - copies):
            if file.is_file():
                folder.write(file.relative_to(draft).as_posix(), file.read_bytes())
