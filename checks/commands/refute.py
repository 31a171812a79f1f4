"""``depthsep refute``."""

from pathlib import Path
from typing import Annotated

import typer

from checks.commands.common.terminal import Exit, JsonFlag, answer

GRACE_SECONDS = 10  # for checking what the search found in its last moment


def command(
    family: Annotated[str, typer.Argument(help="An architecture, with letters for numbers.")],
    at_most: Annotated[str, typer.Option(metavar="FORMULA", help="The bound on its pieces.")],
    where: Annotated[
        str | None, typer.Option(metavar="CONDITION", help="Default: each letter is at least 1.")
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="S", help="Seconds of search.")] = 60,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the certificate and a report here.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Prove a bound for a whole family, or refute it at the smallest size that fails.

    Exit status: 0 proved, 1 refuted or ill-posed, 3 neither.

    Example: depthsep refute residual:1,layers=k --at-most "2*k + 2" --where "k >= 1"
    """
    from functools import partial

    from checks.audit.running import store
    from checks.audit.supervision import Supervisor
    from checks.audit.verdicts import Finding, judge
    from checks.audit.wording import plain
    from theorems.claims.counts import AtMost

    claim = AtMost("bound", family, at_most, where, timeout=timeout)
    if out:
        out.mkdir(parents=True, exist_ok=True)
    with Supervisor(1, timeout + GRACE_SECONDS) as supervisor:
        supervisor.start(claim.id, partial(judge, claim, {}))
        _, finding = supervisor.next_result()
    if isinstance(finding, TimeoutError):
        finding = Finding.of(claim)
    elif isinstance(finding, BaseException):
        raise finding
    if out:
        from checks.report import write_report

        store(finding, out)
        write_report([finding], out)
    summary = plain(finding.summary)
    data = {"statement": finding.statement, "summary": summary, "certificates": finding.paths}
    if finding.statement in ("refuted", "ill-posed"):
        data["values"] = finding.certificate["proof"]["values"]
    if finding.witness:
        data["network"] = finding.witness
    statuses = {"proved": Exit.YES, "refuted": Exit.NO, "ill-posed": Exit.NO}
    status = statuses.get(finding.statement, Exit.UNSETTLED)
    answer(as_json, data, f"{finding.statement}: {summary}", status)
