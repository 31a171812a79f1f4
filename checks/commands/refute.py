"""``depthsep refute``."""

from pathlib import Path
from typing import Annotated

import typer

from checks.commands.common.options import CountOption, GivenOption, OnOption
from checks.commands.common.terminal import Exit, JsonFlag, answer


def command(
    family: Annotated[str, typer.Argument(help="An architecture, with letters for numbers.")],
    at_most: Annotated[str, typer.Option(metavar="FORMULA", help="The bound on its pieces.")],
    where: Annotated[
        str | None, typer.Option(metavar="CONDITION", help="Default: each letter is at least 1.")
    ] = None,
    given: GivenOption = None,
    on: OnOption = None,
    count: CountOption = None,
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
    from checks.audit.wording import plain
    from checks.reviewing import review_one
    from theorems.claims.counts import AtMost

    claim = AtMost(
        "bound", family, at_most, where, given=given, on=on, count=count, timeout=timeout
    )
    finding = review_one(claim, timeout, out)
    summary = plain(finding.summary)
    data = {"statement": finding.statement, "summary": summary, "certificates": finding.paths}
    if finding.statement in ("refuted", "ill-posed"):
        data["values"] = finding.certificate["proof"]["values"]
    if finding.witness:
        data["network"] = finding.witness
    statuses = {"proved": Exit.YES, "refuted": Exit.NO, "ill-posed": Exit.NO}
    status = statuses.get(finding.statement, Exit.UNSETTLED)
    answer(as_json, data, f"{finding.statement}: {summary}", status)
