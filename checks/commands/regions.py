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

from checks.commands.common.measures import Measures, Wanted
from checks.commands.common.options import (
    InputShapeOption,
    LogitsFlag,
    NnetScalingFlag,
    OutputOption,
)
from checks.commands.common.terminal import Exit, JsonFlag, answer
from graphs.errors import InputError, located

if TYPE_CHECKING:
    from graphs.partition.budget import Budget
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
    with_range: Annotated[
        bool, typer.Option("--range", help="Give each output's least and greatest value.")
    ] = False,
    lipschitz: Annotated[
        bool, typer.Option("--lipschitz", help="Give the Lipschitz constant.")
    ] = False,
    norm: Annotated[
        str | None, typer.Option(metavar="1|2|inf", help="For --lipschitz. Default: 2.")
    ] = None,
    classes: Annotated[
        bool, typer.Option("--classes", help="Find, draw and write the decision boundary.")
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write each region's facets, map, vertices and volume."),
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
      depthsep regions model.onnx --on=-1:1 --range --lipschitz --classes --out regions.json
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the cores go to whole batches instead
    from graphs.assign import select_output
    from graphs.formats.files import read_network
    from graphs.partition.budget import Budget
    from graphs.partition.counting import count
    from graphs.partition.program import Program
    from theorems.provers.bounds import METHODS, region_bound

    network = read_network(net, logits=logits, nnet_scaling=nnet_scaling, input_shape=input_shape)
    chosen = network if output is None else select_output(network, output)
    domain = _domain(len(network.indices("input")), on, through)
    wanted = Wanted(with_range, lipschitz, norm, classes, out, plot)
    wanted.check(domain, net)
    with _progress() as report:
        budget, program = Budget(max_regions, timeout, report), Program(chosen)
        found = count(program, domain, budget, activation_only=activation_only, jobs=jobs)
        measures = Measures(program, domain, budget, jobs)
        lines = _lines(found)
        measures.take(wanted, found, title=", ".join(lines))
    bound, method = region_bound(network, len(domain.free_axes()))
    sys.set_int_max_str_digits(0)  # a bound can have more digits than Python prints by default
    lines += [f"upper bound: {bound}, by {METHODS[method]}", *measures.lines]
    data = {**vars(found), "lower_bound": not found.exact, "bound": bound, "method": method}
    status = Exit.YES if found.exact and not measures.unfinished else Exit.UNSETTLED
    answer(as_json, data | measures.data, "\n".join(lines), status)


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
    counts = [
        ("activation", found.activation_regions, found.activation_exact),
        ("linear", found.linear_regions, found.exact),
    ]
    lines = [
        f"{'' if is_exact else 'at least '}{number} {kind} {'region' if number == 1 else 'regions'}"
        for kind, number, is_exact in counts
        if number is not None
    ]
    if found.exact:
        return lines
    if found.activation_exact:
        return [*lines, "the first count is exact; the second was stopped, and is a lower bound"]
    return [*lines, "the count was stopped: this is a lower bound"]


@contextmanager
def _progress() -> Iterator[Callable[["Budget"], None]]:
    """Show the phase once the work has taken a while: live on a terminal, else as lines."""
    start, lock, status = time.monotonic(), Lock(), None
    due: dict[str | None, float] = {}  # by phase

    def report(budget: "Budget") -> None:
        nonlocal status
        with lock:
            if time.monotonic() < due.get(budget.phase, start + _QUIET_SECONDS):
                return
            from rich.console import Console

            text = budget.phase or f"counting: {budget.at_least:,} activation regions so far"
            console = Console(stderr=True)
            if console.is_terminal:
                status = status or stack.enter_context(console.status(text))
                status.update(text)
            else:
                console.print(text)
            due[budget.phase] = time.monotonic() + (0.2 if console.is_terminal else 10)

    with ExitStack() as stack:
        yield report
