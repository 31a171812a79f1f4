"""``depthsep pieces``."""

import sys
from collections.abc import Sequence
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
    from gmpy2 import mpq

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
    With several outputs, a piece is an interval on which all of them are affine.

    \b
    Examples:
      depthsep pieces net.json --on=0:1 --plot net.svg
      depthsep pieces model.onnx --from=0,0 --to=1,1/2 --output 0
    """
    from graphs.formats.files import read_network
    from graphs.formats.places import read_interval, read_point
    from graphs.functions.evaluate import joint_breakpoints, restricted_functions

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
    functions = restricted_functions(network, domain, first, last, output)
    breakpoints = joint_breakpoints(functions)
    variable = "x" if start is None else "t"
    formulas = _formulas(functions, variable, as_sympy, as_latex) if as_sympy or as_latex else {}
    if plot is not None:
        labelled = {f"output {number}": function for number, function in enumerate(functions)}
        drawn = labelled if len(functions) > 1 else functions[0]
        save_figure(function_figure(drawn, variable=variable), plot)
    listed = list(map(str, breakpoints)) if as_json else []
    data: dict[str, object] = {"pieces": len(breakpoints) + 1, "breakpoints": listed}
    if len(functions) > 1:
        data |= {"output_pieces": [function.pieces for function in functions], **formulas}
    else:
        data |= {key: texts[0] for key, texts in formulas.items()}
    lines = [text for texts in formulas.values() for text in texts]
    answer(as_json, data, "\n".join(lines or _summary(functions, breakpoints, start is not None)))


def _formulas(
    functions: Sequence["PiecewiseLinear"], variable: str, as_sympy: bool, as_latex: bool
) -> dict[str, list[str]]:
    import sympy

    from graphs.functions.symbolic import function_piecewise

    sys.set_int_max_str_digits(0)  # exact coefficients can pass Python's limit for printing
    symbol = sympy.Symbol(variable, real=True)
    expressions = [function_piecewise(function, symbol) for function in functions]
    printers = [("sympy", str, as_sympy), ("latex", sympy.latex, as_latex)]
    return {key: list(map(printer, expressions)) for key, printer, asked in printers if asked}


def _summary(
    functions: Sequence["PiecewiseLinear"], breakpoints: Sequence["mpq"], is_segment: bool
) -> list[str]:
    from graphs.functions.pwl import interval_text
    from graphs.rationals import readable

    where = "along the segment" if is_segment else f"on {interval_text(functions[0].domain)}"
    lines = [f"{len(breakpoints) + 1} {'pieces' if breakpoints else 'piece'} {where}"]
    if len(functions) > 1:
        lines.append("each output alone: " + ", ".join(str(f.pieces) for f in functions))
    if breakpoints:
        lines.append("breakpoints, as fractions of the way:" if is_segment else "breakpoints:")
    lines += (f"  {readable(point)}" for point in breakpoints[:_LISTED])
    if (rest := len(breakpoints) - _LISTED) > 0:
        lines.append(f"  and {rest} more; --json lists them all")
    return lines
