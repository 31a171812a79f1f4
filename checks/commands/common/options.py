"""Options that several commands share."""

from typing import Annotated

import typer

OutputOption = Annotated[
    int | None,
    typer.Option("--output", metavar="K", help="Keep output K only, counted from 0."),
]
LogitsFlag = Annotated[
    bool,
    typer.Option("--logits", help="Leave out the last Sigmoid or Softmax of an ONNX model."),
]
InputShapeOption = Annotated[
    str | None,
    typer.Option(
        "--input-shape",
        metavar="N,N,...",
        help="The shape of an ONNX model's input, if the file leaves more than the batch open.",
    ),
]
NnetScalingFlag = Annotated[
    bool,
    typer.Option("--nnet-scaling", help="Apply a .nnet file's scaling of inputs and outputs."),
]
GivenOption = Annotated[
    list[str] | None,
    typer.Option(
        "--given",
        metavar="CONDITION",
        help='Only networks that meet it, as in "weights >= 0" or "f(0) == 1". May be repeated.',
    ),
]
OnOption = Annotated[
    str | None, typer.Option("--on", metavar="LO:HI", help="Count the pieces on this interval.")
]
CountOption = Annotated[
    str | None,
    typer.Option(
        "--count",
        metavar="activation|linear",
        help="Which regions to count, with several inputs. [default: activation]",
    ),
]

# For a command that takes formulas, which may begin with a minus sign.
TAKING_FORMULAS = {"ignore_unknown_options": True}
FUNCTION_HELP = "A .json, .onnx or .nnet file, or a formula in x or in x1, x2, ..."
