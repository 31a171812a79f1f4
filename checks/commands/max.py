"""``depthsep max``."""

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
    """Find the largest number of pieces, with a witness and a verified proof.

    If time runs out, give the best interval so far, and exit with status 3.

    Example: depthsep max linked:2,2 --out certificates
    """
    from graphs.formats.nodelink import to_node_link

    interval, paths, unit = run_search(
        architecture, None, timeout, jobs, seed, scheduler, out, given, on, count
    )
    lower, witness, upper = interval.lower, interval.witness, interval.upper
    settled = lower == upper
    lines = [f"the largest number of {unit} is {lower if settled else f'in {lower}..{upper}'}"]
    if witness:
        subject = "this composition of blocks has at least" if interval.attained else "this one has"
        lines.append(f"no network has more than {upper} (verified), and {subject} {lower}:")
        lines += witness_lines(witness)
    elif interval.attained:
        lines.append(f"no network has more than {upper}, and folds reach {lower} (both verified)")
    else:
        lines = (
            [NO_MEMBER] if settled else [*lines, "no network was found that meets the condition"]
        )
    lines[1:1] = side_lines(given, on)
    lines += [f"wrote {path}" for path in paths]
    network = witness and to_node_link(witness)
    data = {"lower": lower, "upper": upper, "network": network, "certificates": paths}
    answer(as_json, data, "\n".join(lines), Exit.YES if settled else Exit.UNSETTLED)
