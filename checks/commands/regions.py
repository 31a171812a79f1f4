"""``depthsep regions``."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Annotated

import typer

from checks.commands.common.options import (
    InputShapeOption,
    LogitsFlag,
    NnetScalingFlag,
    OutputOption,
)
from checks.commands.common.terminal import Exit, JsonFlag, answer
from graphs.errors import InputError, located

if TYPE_CHECKING:
    from graphs.partition.counting import RegionCount
    from graphs.partition.domain import Domain

_QUIET_SECONDS = 2.0


def command(
    net: Annotated[Path, typer.Argument(metavar="NET", help="A .json, .onnx or .nnet file.")],
    on: Annotated[
        str | None,
        typer.Option(
            metavar="LO:HI[,LO:HI...]",
            help="A box: one interval for all inputs, one for each, or FILE.vnnlib. "
            "Default: the whole space.",
        ),
    ] = None,
    through: Annotated[
        list[str] | None,
        typer.Option(
            metavar="POINT",
            help="Give three, as 0,-1/2 or FILE.npy, for the plane P + s(Q-P) + t(R-P). "
            "Then --on bounds s and t.",
        ),
    ] = None,
    activation_only: Annotated[
        bool, typer.Option("--activation-only", help="Do not count linear regions.")
    ] = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw a plane's regions: .png, .svg, .pdf.")
    ] = None,
    max_regions: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Stop past N activation regions.")
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="S", min=0, help="Stop after S seconds.")
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Threads. Default: one a core, up to 8.")
    ] = None,
    output: OutputOption = None,
    logits: LogitsFlag = False,
    nnet_scaling: NnetScalingFlag = False,
    input_shape: InputShapeOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Count the activation regions and the linear regions of a network exactly.

    A count that is stopped gives lower bounds, and exit status 3.

    \b
    Examples:
      depthsep regions model.onnx --on=-1:1 --plot regions.png
      depthsep regions model.onnx --through=0,0,0 --through=1,0,0 --through=0,1,1 --on=0:1
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the cores go to whole batches instead
    from graphs.assign import select_output
    from graphs.formats.files import read_network
    from graphs.partition.budget import Budget
    from graphs.partition.counting import count
    from graphs.partition.program import Program
    from theorems.provers.bounds import METHODS, region_bound

    network = read_network(net, logits=logits, nnet_scaling=nnet_scaling, input_shape=input_shape)
    program = Program(network if output is None else select_output(network, output))
    domain = _domain(program.inputs, on, through)
    if plot is not None:
        from graphs.drawing.pictures import picture_format, save_figure
        from graphs.partition.picture import partition_figure, require_plane

        with located("--plot"):
            picture_format(plot)
            require_plane(domain)
    with _progress() as report:
        budget = Budget(max_regions, timeout, report)
        found = count(program, domain, budget, activation_only=activation_only, jobs=jobs)
    lines = _lines(found)
    if plot is not None and found.exact:
        names = ["st"[axis] if through else f"input {axis}" for axis in domain.free_axes()]
        title = ", ".join(lines)
        save_figure(
            partition_figure(program, domain, title, names, joined=not activation_only), plot
        )
    elif plot is not None:
        print("nothing was drawn, since the count was stopped", file=sys.stderr)
    bound, method = region_bound(network, len(domain.free_axes()))
    sys.set_int_max_str_digits(0)  # a bound can have more digits than Python prints by default
    lines.append(f"upper bound: {bound}, by {METHODS[method]}")
    data = {**vars(found), "lower_bound": not found.exact, "bound": bound, "method": method}
    answer(as_json, data, "\n".join(lines), Exit.YES if found.exact else Exit.UNSETTLED)


def _domain(inputs: int, on: str | None, through: list[str] | None) -> "Domain":
    from graphs.formats.places import names_a_property, read_box, read_point
    from graphs.partition.domain import Domain

    with located("--on"):
        if through and on is not None and names_a_property(on):
            raise InputError("a .vnnlib file bounds the inputs, not the s and t of --through")
        intervals = None if on is None else read_box(on, inputs)
        if not through:
            return Domain.box(inputs, intervals)
    with located("--through"):
        return Domain.plane(inputs, list(map(read_point, through)), intervals)


def _lines(found: "RegionCount") -> list[str]:
    counts = {"activation": found.activation_regions, "linear": found.linear_regions}
    lines = [
        f"{'' if found.exact else 'at least '}{number} {kind} region{'s' * (number != 1)}"
        for kind, number in counts.items()
        if number is not None
    ]
    return lines if found.exact else [*lines, "the count was stopped: this is a lower bound"]


@contextmanager
def _progress() -> Iterator[Callable[[int], None]]:
    """Show the running count once it has taken a while: live on a terminal, else as lines."""
    due, lock, status = time.monotonic() + _QUIET_SECONDS, Lock(), None

    def report(regions: int) -> None:
        nonlocal due, status
        with lock:
            if time.monotonic() < due:
                return
            from rich.console import Console

            text, console = f"counting: {regions:,} activation regions so far", Console(stderr=True)
            if console.is_terminal:
                status = status or stack.enter_context(console.status(text))
                status.update(text)
            else:
                console.print(text)
            due = time.monotonic() + (0.2 if console.is_terminal else 10)

    with ExitStack() as stack:
        yield report
