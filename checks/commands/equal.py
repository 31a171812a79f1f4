"""``depthsep equal``."""

import json
from pathlib import Path
from typing import Annotated

import typer

from checks.commands.common.options import (
    FUNCTION_HELP,
    TAKING_FORMULAS,
    LogitsFlag,
    NnetScalingFlag,
    OutputOption,
)
from checks.commands.common.terminal import Exit, JsonFlag, answer
from graphs.errors import InputError, located

SETTINGS = TAKING_FORMULAS


def command(
    first: Annotated[str, typer.Argument(metavar="NET", help=FUNCTION_HELP)],
    second: Annotated[str, typer.Argument(metavar="NET", help="The function to compare it with.")],
    on: Annotated[
        str, typer.Option(metavar="LO:HI[,LO:HI...]", help="Compare on this box only.")
    ] = "-inf:inf",
    output: OutputOption = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="S", help="Give up after S seconds, with status 3.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a certificate of the answer here.")
    ] = None,
    logits: LogitsFlag = False,
    nnet_scaling: NnetScalingFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Decide exactly whether two networks or formulas have the same function.

    If they do not, give an input where they differ, and exit with status 1.

    \b
    Examples:
      depthsep equal plain.json linked.json
      depthsep equal "max(x1, x2)" "x1 + relu(x2 - x1)" --out proofs
    """
    from graphs.disk import write_atomically
    from graphs.functions.equality import differing_input
    from graphs.functions.evaluate import evaluate
    from graphs.partition.budget import Budget, StoppedError
    from graphs.rationals import parse_domain, readable
    from theorems.provers.representation.functions import paired, read_function

    with located("--on"):
        box = [parse_domain(side) for side in on.split(",")]
    if timeout is not None and not timeout > 0:
        raise InputError("--timeout must be a positive number of seconds")
    read = [read_function(n, logits=logits, nnet_scaling=nnet_scaling) for n in (first, second)]
    networks, paths = paired(read, output), list[str]()
    data: dict[str, object] = {"equal": None} | ({"certificates": paths} if out else {})
    try:
        point = differing_input(*networks, box, Budget(timeout=timeout))
    except StoppedError:
        text = f"not settled: no difference was found in {timeout:g} s"
        answer(as_json, data, text, Exit.UNSETTLED)
    data["equal"] = point is None
    if point is None:
        everywhere = all(side == (None, None) for side in box)
        lines = [f"equal at every input{'' if everywhere else f' in {on}'}"]
    else:
        outputs = [evaluate(network, point) for network in networks]
        labels = ("different at the input", f"  {first} gives", f"  {second} gives")
        rows = zip(labels, (point, *outputs), strict=True)
        lines = [f"{label} {', '.join(map(readable, numbers))}" for label, numbers in rows]
        written = [list(map(str, numbers)) for numbers in (point, *outputs)]
        data |= {"input": written[0], "outputs": written[1:]}
    if out:
        from theorems.maxima.problem import digest
        from theorems.provers.representation.equality import certificates

        for place, certificate in certificates(networks, box, point).items():
            word, asked = "different" if point else "equal", digest(certificate["statement"])
            path = out / f"{word}.{asked[:8]}.output-{output or place}.json"
            write_atomically(path, json.dumps(certificate) + "\n")
            paths.append(str(path))
            lines.append(f"wrote {path}")
    answer(as_json, data, "\n".join(lines), Exit.NO if point else Exit.YES)
