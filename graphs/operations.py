"""What users do with a graph: load, save, fill in, compose, evaluate, count and compare."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import sympy

from graphs.assign import select_output
from graphs.combine import composed
from graphs.convert import (
    Graph,
    exact,
    exact_point,
    from_graph,
    from_symbolic_graph,
    to_graph,
    to_sympy,
    without_tensors,
)
from graphs.disk import PathLike
from graphs.errors import InputError, located, shown
from graphs.formats.files import read_network, write_network
from graphs.functions.equality import differing_input
from graphs.functions.evaluate import evaluate, joint_breakpoints, restricted_functions
from graphs.functions.pwl import PiecewiseLinear
from graphs.network import Free, Network
from graphs.rationals import Interval


def load(
    path: PathLike,
    *,
    logits: bool = False,
    nnet_scaling: bool = False,
    input_shape: str | Sequence[int] | None = None,
) -> Graph:
    """Read a JSON, ONNX or ``.nnet`` file.

    A node-link file that leaves out a weight is an architecture: what it leaves out is a symbol.
    """
    network = read_network(
        path, logits=logits, nnet_scaling=nnet_scaling, input_shape=input_shape, free=None
    )
    return to_graph(network)


def save(graph: Graph, path: PathLike) -> None:
    """Write node-link JSON, or ONNX if the name ends in ``.onnx``."""
    write_network(from_graph(graph), path)


def parameters(graph: Graph) -> list[sympy.Symbol]:
    """The symbols in the weights and biases, each once, from the inputs to the outputs."""
    return _symbols(from_symbolic_graph(graph)[1])


def substitute(graph: Graph, values: Mapping[Any, Any]) -> Graph:
    """A copy with values for parameters, which are given as symbols or by name.

    A value is a number, its text, or a sympy formula. Parameters without one stay free.
    """
    network, meanings = from_symbolic_graph(graph)
    symbols = {str(symbol): symbol for symbol in _symbols(meanings)}
    replacements = {}
    for key, value in values.items():
        if str(key) not in symbols:
            raise InputError(f"{shown(key)} is not a parameter of this network")
        with located(f"the value of {key}"):
            is_formula = isinstance(value, sympy.Expr) and not value.is_Number
            replacements[symbols[str(key)]] = value if is_formula else to_sympy(exact(value))
    filled = to_graph(network, {p: old.xreplace(replacements) for p, old in meanings.items()})
    result = graph.copy()
    for name, data in filled.nodes(data=True):
        if "bias" in data:
            result.nodes[name]["bias"] = data["bias"]
    for source, target, data in result.edges(data=True):
        data["weight"] = filled.edges[source, target]["weight"]
    return result


def compose(outer: Graph, inner: Graph, *, independent: bool = False) -> Graph:
    """The network ``x -> outer(inner(x))``, with new ids. Linear nodes join the two.

    A symbol that is in both stays one parameter, unless ``independent`` asks for new symbols
    (with ``_inner`` after the name) in the inner network.
    """
    first, inner_meanings = from_symbolic_graph(inner)
    second, meanings = from_symbolic_graph(outer)
    fresh = _unshared(_symbols(inner_meanings), _symbols(meanings)) if independent else {}
    apart = {parameter: Free("\0" + parameter.name) for parameter in inner_meanings}
    meanings |= {apart[p]: meaning.xreplace(fresh) for p, meaning in inner_meanings.items()}
    renamed = tuple(
        node._replace(
            bias=apart.get(node.bias, node.bias),
            weights=tuple(apart.get(weight, weight) for weight in node.weights),
        )
        for node in first.nodes
    )
    return to_graph(composed(second, Network(renamed)), meanings)


def outputs_at(graph: Graph, point: Sequence[object]) -> list[sympy.Rational]:
    """The exact value of each output of a concrete network."""
    return list(map(to_sympy, evaluate(from_graph(graph), exact_point(point))))


def as_function(
    graph: Graph,
    on: Sequence[object] | None = None,
    *,
    start: Sequence[object] | None = None,
    end: Sequence[object] | None = None,
    output: int | None = None,
) -> PiecewiseLinear:
    """The function of a concrete network, on the real line or ``on=(low, high)``.

    With the points ``start`` and ``end``, it is the function along that segment, of the fraction
    of the way. ``output`` picks one of several outputs, counted from 0.
    """
    network = select_output(from_graph(graph), output)
    return _functions(network, on, start, end, None)[0]


def as_functions(
    graph: Graph,
    on: Sequence[object] | None = None,
    *,
    start: Sequence[object] | None = None,
    end: Sequence[object] | None = None,
) -> list[PiecewiseLinear]:
    """The function of each output, all found in one pass. See ``as_function``."""
    return _functions(from_graph(graph), on, start, end, None)


def _functions(
    network: Network,
    on: Sequence[object] | None,
    start: Sequence[object] | None,
    end: Sequence[object] | None,
    output: int | None,
) -> list[PiecewiseLinear]:
    first, last = (None if point is None else exact_point(point) for point in (start, end))
    domain = None if on is None else exact_interval(on)
    return restricted_functions(network, domain, first, last, output)


def count_pieces(
    graph: Graph,
    on: Sequence[object] | None = None,
    *,
    start: Sequence[object] | None = None,
    end: Sequence[object] | None = None,
    output: int | None = None,
) -> int:
    """The number of maximal intervals on which every output is affine. See ``as_function``."""
    return len(joint_breakpoints(_functions(from_graph(graph), on, start, end, output))) + 1


def where_different(first: Graph, second: Graph) -> list[sympy.Rational] | None:
    """An input at which two concrete networks differ, or None if they are equal everywhere."""
    point = differing_input(from_graph(first), from_graph(second))
    return None if point is None else list(map(to_sympy, point))


def exact_interval(ends: Sequence[object]) -> Interval:
    """``(low, high)`` as exact numbers. None and the infinities of sympy and float are no bound."""
    if isinstance(ends, str) or len(ends) != 2:
        raise InputError(f"an interval is a pair (low, high), not {shown(ends)}")
    low, high = without_tensors(ends)
    return (
        None if low in (None, -sympy.oo) else exact(low),
        None if high in (None, sympy.oo) else exact(high),
    )


def _symbols(meanings: Mapping[Free, sympy.Expr]) -> list[sympy.Symbol]:
    found = (s for meaning in meanings.values() for s in sorted(meaning.free_symbols, key=str))
    return list(dict.fromkeys(found))


def _unshared(symbols: list[sympy.Symbol], others: list[sympy.Symbol]) -> dict[Any, sympy.Symbol]:
    """A new symbol for each of ``symbols`` whose name is also among ``others``."""
    shared = set(map(str, others))
    taken = shared | set(map(str, symbols))
    fresh = {}
    for symbol in symbols:
        if (name := str(symbol)) in shared:
            while name in taken:
                name += "_inner"
            taken.add(name)
            fresh[symbol] = sympy.Symbol(name, **symbol.assumptions0)
    return fresh
