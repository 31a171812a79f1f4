"""Networks as sympy ``Piecewise`` expressions."""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from graphs.assign import select_output
from graphs.convert import Graph, from_symbolic_graph, to_sympy
from graphs.errors import InputError
from graphs.functions.evaluate import output_function
from graphs.functions.pwl import Piece, PiecewiseLinear
from graphs.limits import MAX_BRANCHES, check_limit


def piecewise(
    graph: Graph, x: sympy.Symbol | Sequence[sympy.Symbol], *, output: int | None = None
) -> sympy.Expr:
    """The output as a function of the symbol ``x``, or of one symbol for each input.

    A concrete network with one input has one branch a piece, from left to right. Any other has
    one branch for each activation case that could not be shown to be empty. As always in
    sympy, a single branch that always applies is given as its bare formula.
    """
    network, meanings = from_symbolic_graph(graph)
    network = select_output(network, output)
    variables = list(x) if isinstance(x, Sequence) else [x]
    count = len(network.indices("input"))
    symbols = {variable for variable in variables if isinstance(variable, sympy.Symbol)}
    if not len(symbols) == len(variables) == count:
        raise InputError(f"give a different sympy Symbol for each input; the network has {count}")
    if count == 1 and not meanings:
        return function_piecewise(output_function(network), variables[0])
    if clash := symbols & set().union(*(meaning.free_symbols for meaning in meanings.values())):
        raise InputError(f"{min(map(str, clash))} is both an input and a parameter")

    from graphs.functions.cases import activation_cases

    *branches, (last, _) = activation_cases(network, variables, meanings)
    return sympy.Piecewise(*branches, (last, True), evaluate=False)


def function_piecewise(function: PiecewiseLinear, x: sympy.Symbol) -> sympy.Expr:
    """One branch a piece. Outside the function's domain no branch applies."""
    check_limit(function.pieces, MAX_BRANCHES, "branches for a sympy Piecewise")
    bounded_below = function.domain[0] is not None

    def branch(piece: Piece) -> tuple[sympy.Expr, sympy.Basic]:
        bounds = [x >= to_sympy(piece.start)] if bounded_below else []
        if piece.end is not None:
            bounds.append(x <= to_sympy(piece.end))
        return to_sympy(piece.slope) * x + to_sympy(piece.intercept), sympy.And(*bounds)

    return sympy.Piecewise(*map(branch, function), evaluate=False)
