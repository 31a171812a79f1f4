"""``depthsep search``."""

from typing import Annotated

import typer

from checks.commands.common.options import CountOption, GivenOption, OnOption
from checks.commands.common.searching import (
    NO_MEMBER,
    ArchitectureArgument,
    JobsOption,
    OutOption,
    SchedulerOption,
    SeedOption,
    TimeoutOption,
    run_search,
    side_lines,
    witness_lines,
)
from checks.commands.common.terminal import Exit, JsonFlag, answer


def command(
    architecture: ArchitectureArgument,
    pieces: Annotated[int, typer.Option("--pieces", metavar="N", help="At least so many pieces.")],
    given: GivenOption = None,
    on: OnOption = None,
    count: CountOption = None,
    timeout: TimeoutOption = 60,
    out: OutOption = None,
    jobs: JobsOption = None,
    seed: SeedOption = 0,
    scheduler: SchedulerOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Find a network with at least N pieces, or prove that the architecture has none.

    Example: depthsep search feedforward:2,2 --pieces 8
    """
    from graphs.architecture import positive
    from graphs.formats.nodelink import to_node_link
    from theorems.maxima.answers import result_of

    positive(pieces, "--pieces")
    interval, paths, unit = run_search(
        architecture, pieces, timeout, jobs, seed, scheduler, out, given, on, count
    )
    result = result_of(interval, pieces)
    data: dict[str, object] = {"result": result, "lower": interval.lower, "upper": interval.upper}
    if result == "found" and interval.witness:
        data["network"] = to_node_link(interval.witness)
        lines = [f"found: a network with {interval.lower} {unit}", *witness_lines(interval.witness)]
    elif result == "found":
        lines = [f"found: folds reach {interval.lower} {unit} (verified, but too many to list)"]
    elif interval.upper == 0:
        lines = [f"impossible: {NO_MEMBER}"]
    elif result == "impossible":
        lines = [f"impossible: no network has more than {interval.upper} {unit} (verified)"]
    else:
        lines = [f"unknown: the largest number of {unit} is in {interval.lower}..{interval.upper}"]
    status = {"found": Exit.YES, "impossible": Exit.NO, "unknown": Exit.UNSETTLED}[result]
    lines[1:1] = side_lines(given, on)
    lines += [f"wrote {path}" for path in paths]
    answer(as_json, {**data, "certificates": paths}, "\n".join(lines), status)
