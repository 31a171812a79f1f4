"""``depthsep max``."""

from checks.commands.common.searching import (
    ArchitectureArgument,
    JobsOption,
    OutOption,
    SchedulerOption,
    SeedOption,
    TimeoutOption,
    run_search,
    witness_lines,
)
from checks.commands.common.terminal import Exit, JsonFlag, answer


def command(
    architecture: ArchitectureArgument,
    timeout: TimeoutOption = 60,
    out: OutOption = None,
    jobs: JobsOption = None,
    seed: SeedOption = 0,
    scheduler: SchedulerOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Find the largest number of pieces, with a witness and a verified proof.

    If time runs out, give the best interval so far, and exit with status 3.

    Example: depthsep max linked:2,2 --out certificates
    """
    from graphs.formats.nodelink import to_node_link

    interval, paths = run_search(architecture, None, timeout, jobs, seed, scheduler, out)
    lower, witness, upper, _ = interval
    settled = lower == upper
    lines = [
        f"the largest number of pieces is {lower if settled else f'in {lower}..{upper}'}",
        f"no network has more than {upper} (verified), and this one has {lower}:",
        *witness_lines(witness),
        *(f"wrote {path}" for path in paths),
    ]
    data = {"lower": lower, "upper": upper, "network": to_node_link(witness), "certificates": paths}
    answer(as_json, data, "\n".join(lines), Exit.YES if settled else Exit.UNSETTLED)
