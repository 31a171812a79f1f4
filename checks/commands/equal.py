"""``depthsep equal``."""

from pathlib import Path
from typing import Annotated

import typer

from checks.commands.common.options import LogitsFlag, NnetScalingFlag, OutputOption
from checks.commands.common.terminal import Exit, JsonFlag, answer
from graphs.errors import InputError, located


def command(
    first: Annotated[Path, typer.Argument(metavar="NET", help="A .json, .onnx or .nnet file.")],
    second: Annotated[Path, typer.Argument(metavar="NET", help="The network to compare it with.")],
    on: Annotated[
        str, typer.Option(metavar="LO:HI[,LO:HI...]", help="Compare on this box only.")
    ] = "-inf:inf",
    output: OutputOption = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="S", help="Give up after S seconds, with status 3.")
    ] = None,
    logits: LogitsFlag = False,
    nnet_scaling: NnetScalingFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Decide exactly whether two networks compute the same function.

    If they do not, give an input where they differ, and exit with status 1.

    \b
    Example:
      depthsep equal plain.json linked.json
    """
    from graphs.assign import select_output
    from graphs.formats.files import read_network
    from graphs.functions.equality import differing_input
    from graphs.functions.evaluate import evaluate
    from graphs.partition.budget import Budget, StoppedError
    from graphs.rationals import parse_domain, readable

    with located("--on"):
        box = [parse_domain(side) for side in on.split(",")]
    if timeout is not None and not timeout > 0:
        raise InputError("--timeout must be a positive number of seconds")
    networks = [read_network(p, logits=logits, nnet_scaling=nnet_scaling) for p in (first, second)]
    if output is not None:
        networks = [select_output(network, output) for network in networks]
    try:
        point = differing_input(networks[0], networks[1], box, Budget(timeout=timeout))
    except StoppedError:
        text = f"not settled: no difference was found in {timeout:g} s"
        answer(as_json, {"equal": None}, text, Exit.UNSETTLED)
    if point is None:
        everywhere = all(side == (None, None) for side in box)
        answer(as_json, {"equal": True}, f"equal at every input{'' if everywhere else f' in {on}'}")
    outputs = [evaluate(network, point) for network in networks]
    labels = ("different at the input", f"  {first} gives", f"  {second} gives")
    rows = zip(labels, (point, *outputs), strict=True)
    text = "\n".join(f"{label} {', '.join(map(readable, numbers))}" for label, numbers in rows)
    written = [list(map(str, numbers)) for numbers in (point, *outputs)]
    answer(as_json, {"equal": False, "input": written[0], "outputs": written[1:]}, text, Exit.NO)
