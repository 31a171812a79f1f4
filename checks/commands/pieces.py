"""``depthsep pieces``."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from checks.commands.common.options import (
    InputShapeOption,
    LogitsFlag,
    NnetScalingFlag,
    OutputOption,
)
from checks.commands.common.terminal import JsonFlag, answer
from graphs.errors import located

if TYPE_CHECKING:
    from graphs.functions.pwl import PiecewiseLinear

_LISTED = 40


def command(
    net: Annotated[Path, typer.Argument(metavar="NET", help="A .json, .onnx or .nnet file.")],
    on: Annotated[
        str | None, typer.Option(metavar="LO:HI", help="Count on this interval only.")
    ] = None,
    start: Annotated[
        str | None,
        typer.Option("--from", metavar="P", help="A segment's start: 0,-1/2 or FILE.npy."),
    ] = None,
    end: Annotated[str | None, typer.Option("--to", metavar="Q", help="Its end.")] = None,
    output: OutputOption = None,
    as_sympy: Annotated[bool, typer.Option("--sympy", help="Print a sympy Piecewise.")] = False,
    as_latex: Annotated[bool, typer.Option("--latex", help="Print the cases in LaTeX.")] = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the function: .png, .svg or .pdf.")
    ] = None,
    logits: LogitsFlag = False,
    nnet_scaling: NnetScalingFlag = False,
    input_shape: InputShapeOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Count the linear pieces of a network exactly, and give its breakpoints.

    A network with several inputs needs a segment. Breakpoints are then fractions of the way.

    \b
    Examples:
      depthsep pieces net.json --on=0:1 --plot net.svg
      depthsep pieces model.onnx --from=0,0 --to=1,1/2 --output 0
    """
    from graphs.formats.files import read_network
    from graphs.formats.places import read_interval, read_point
    from graphs.functions.evaluate import restricted_function

    with located("--on"):
        domain = None if on is None else read_interval(on)
    with located("--from"):
        first = None if start is None else read_point(start)
    with located("--to"):
        last = None if end is None else read_point(end)
    if plot is not None:
        from graphs.drawing.pictures import function_figure, picture_format, save_figure

        picture_format(plot)
    network = read_network(net, logits=logits, nnet_scaling=nnet_scaling, input_shape=input_shape)
    function = restricted_function(network, domain, first, last, output)
    variable = "x" if start is None else "t"
    formulas = _formulas(function, variable, as_sympy, as_latex) if as_sympy or as_latex else {}
    if plot is not None:
        save_figure(function_figure(function, variable=variable), plot)
    breakpoints = list(map(str, function.breakpoints)) if as_json else []
    data = {"pieces": function.pieces, "breakpoints": breakpoints, **formulas}
    answer(as_json, data, "\n".join(formulas.values()) or _summary(function, start is not None))


def _formulas(
    function: "PiecewiseLinear", variable: str, as_sympy: bool, as_latex: bool
) -> dict[str, str]:
    import sympy

    from graphs.functions.symbolic import function_piecewise

    sys.set_int_max_str_digits(0)  # exact coefficients can pass Python's limit for printing
    expression = function_piecewise(function, sympy.Symbol(variable, real=True))
    printers = [("sympy", str, as_sympy), ("latex", sympy.latex, as_latex)]
    return {key: printer(expression) for key, printer, asked in printers if asked}


def _summary(function: "PiecewiseLinear", is_segment: bool) -> str:
    from graphs.functions.pwl import interval_text
    from graphs.rationals import readable

    where = "along the segment" if is_segment else f"on {interval_text(function.domain)}"
    lines = [f"{function.pieces} piece{'s' * (function.pieces != 1)} {where}"]
    if function.breakpoints:
        lines.append("breakpoints, as fractions of the way:" if is_segment else "breakpoints:")
    lines += (f"  {readable(point)}" for point in function.breakpoints[:_LISTED])
    if (rest := len(function.breakpoints) - _LISTED) > 0:
        lines.append(f"  and {rest} more; --json lists them all")
    return "\n".join(lines)
