"""``depthsep bound``."""

import sys
from typing import Annotated

import typer

from checks.commands.common.terminal import JsonFlag, answer


def command(
    architecture: Annotated[
        str, typer.Argument(metavar="ARCH", help="Such as linked:4,4, or a network file.")
    ],
    as_json: JsonFlag = False,
) -> None:
    """Bound the pieces of an architecture or, with several inputs, its regions.

    Example: depthsep bound feedforward:2,2,2,inputs=2
    """
    from graphs.formats.files import read_architecture
    from theorems.provers.bounds import METHODS, region_bounds

    network = read_architecture(architecture)
    inputs = len(network.indices("input"))
    bounds = region_bounds(network)
    best, *others = sorted(bounds, key=bounds.__getitem__)
    sys.set_int_max_str_digits(0)  # a bound can have more digits than Python prints by default
    unit = "pieces" if inputs == 1 else "regions"
    lines = [f"at most {bounds[best]} {unit}, by {METHODS[best]}"]
    lines += [f"  {bounds[method]} by {METHODS[method]}" for method in others]
    data = {"bound": bounds[best], "method": best, "bounds": bounds, "inputs": inputs}
    answer(as_json, data, "\n".join(lines))
