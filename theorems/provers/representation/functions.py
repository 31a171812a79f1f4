"""The function that a user names: a network, a file that holds one, or a formula.

The reader of formulas loads sympy, so it is imported only once a formula is met.
"""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from graphs.assign import require_concrete, select_output
from graphs.disk import PathLike
from graphs.errors import InputError, located, shown
from graphs.formats.files import read_network
from graphs.network import Network
from theorems.language.terms import Term

if TYPE_CHECKING:
    import sympy

    from graphs.convert import Graph

Function: TypeAlias = "Network | Graph | PathLike | Term | sympy.Expr"


def names_a_network(text: str) -> bool:
    """Whether text is a path: one that exists, or that has a suffix. Other text is a formula."""
    # os.path.exists, unlike Path.exists, does not raise on a name that is too long.
    return os.path.exists(text) or bool(re.search(r"\.[A-Za-z]\w*$", text))  # noqa: PTH110


def read_function(
    given: Function, *, logits: bool = False, nnet_scaling: bool = False
) -> Network | Term:
    """A network without free parameters, or a parsed formula."""
    if isinstance(given, os.PathLike) or (isinstance(given, str) and names_a_network(given)):
        return read_network(given, logits=logits, nnet_scaling=nnet_scaling)
    if isinstance(given, Term):
        return given
    if not isinstance(given, Network):
        import sympy

        from graphs.convert import from_graph

        if isinstance(given, str | sympy.Expr):
            return _read_formula(str(given))
        given = from_graph(given)
    require_concrete(given)
    return given


def _read_formula(text: str) -> Term:
    from theorems.language.piecewise import inputs_named
    from theorems.language.reading import formula

    try:
        read = formula(text.lower())
        with located(f"formula {shown(text)}"):
            inputs_named(read)
    except InputError as error:
        raise error if "(" in text else InputError(f"no such file, nor {error}") from None
    return read


def _inputs_of(function: Network | Term) -> int:
    """The inputs of a network, or the fewest that a formula needs."""
    if isinstance(function, Network):
        return len(function.indices("input"))
    from theorems.language.piecewise import inputs_named

    return inputs_named(function)


def as_network(function: Network | Term, inputs: int) -> Network:
    """A network as it is, or that of a formula with at least so many inputs."""
    if isinstance(function, Network):
        return function
    from theorems.language.piecewise import formula_network

    with located(f"formula {shown(str(function))}"):
        return formula_network(function, inputs)


def paired(functions: Sequence[Network | Term], output: int | None) -> tuple[Network, Network]:
    """Two functions to compare. A formula gets the inputs of the other, and has one output."""
    inputs = max(map(_inputs_of, functions))
    if output and not any(isinstance(function, Network) for function in functions):
        raise InputError(f"there is no output {output}: a formula has one output")
    first, second = (
        select_output(function, output)
        if isinstance(function, Network) and output is not None
        else as_network(function, inputs)
        for function in functions
    )
    return first, second
