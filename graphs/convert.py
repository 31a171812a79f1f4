"""Between the plain Network and the networkx graph, with sympy attributes, that users hold."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, TypeAlias

import networkx as nx
import sympy
from gmpy2 import mpq

from graphs.assemble import GivenEdge, GivenNode, assemble, edge_name
from graphs.errors import InputError, located, shown
from graphs.formats.places import read_point
from graphs.network import Free, Network, Value
from graphs.rationals import rational

Graph: TypeAlias = "nx.DiGraph[Any]"


def to_sympy(value: Value) -> sympy.Expr:
    """A rational number, or a real symbol."""
    if isinstance(value, Free):
        return sympy.Symbol(value.name, real=True)
    return sympy.Rational(int(value.numerator), int(value.denominator))


def exact(value: object) -> mpq:
    """As ``rational``, and also for a sympy Float."""
    return rational(sympy.Rational(value) if isinstance(value, sympy.Float) else value)


def without_tensors(value: Any) -> Any:
    """The value with each numpy array or PyTorch tensor in it turned into lists of numbers."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(map(without_tensors, value)) if isinstance(value, list | tuple) else value


def exact_point(point: object) -> list[mpq]:
    """The entries of a sequence, array, tensor or ``.npy`` file, in row-major order."""
    if isinstance(point, str | os.PathLike):
        return read_point(point)

    def entries(value: object) -> list[mpq]:
        value = without_tensors(value)
        if isinstance(value, str) or not isinstance(value, Iterable):
            return [exact(value)]
        return [entry for part in value for entry in entries(part)]

    return entries(point)


def to_graph(network: Network, meanings: Mapping[Free, sympy.Expr] | None = None) -> Graph:
    """Nodes have ``kind``, ``layer`` and (but for inputs) ``bias``; edges have ``weight``.

    A free parameter becomes a real symbol of its name, or else what ``meanings`` says.
    """

    def attribute(value: Value) -> sympy.Expr:
        return meanings[value] if meanings and isinstance(value, Free) else to_sympy(value)

    graph: Graph = nx.DiGraph()
    for node in network.nodes:
        bias = {} if node.kind == "input" else {"bias": attribute(node.bias)}
        graph.add_node(node.id, kind=node.kind, layer=node.layer, **bias)
        for source, weight in zip(node.sources, node.weights, strict=True):
            graph.add_edge(network.nodes[source].id, node.id, weight=attribute(weight))
    return graph


def from_graph(graph: Graph, *, free: bool | None = None) -> Network:
    """Check a graph whose weights and biases are numbers or symbols.

    Absent values are free if ``free`` says so or, by default, if a weight is absent. Otherwise an
    absent bias is 0.
    """
    network, meanings = from_symbolic_graph(graph, free=free)
    for meaning in meanings.values():
        if stated := assumptions(single_symbol(meaning)):
            raise InputError(
                f"the symbol {meaning.name} is declared {' and '.join(stated)}, but parameters "
                "here range over all real numbers; declare it with real=True only"
            )
    return network


def single_symbol(meaning: sympy.Expr) -> sympy.Symbol:
    """What a parameter stands for, which must be no formula."""
    if not meaning.is_Symbol:
        raise InputError(f"{shown(meaning)} is neither a rational number nor a single symbol")
    return meaning


def assumptions(symbol: sympy.Symbol) -> list[str]:
    """What a symbol is declared to be, beyond what is true of every real number."""
    of_any_real = sympy.Symbol("any", real=True).assumptions0
    declared = getattr(symbol, "_assumptions_orig", symbol.assumptions0)
    return [
        name if holds else f"not {name}"
        for name, holds in declared.items()
        if holds is not None and of_any_real.get(name) != holds
    ]


def from_symbolic_graph(
    graph: Graph, *, free: bool | None = None
) -> tuple[Network, dict[Free, sympy.Expr]]:
    """As ``from_graph``, but allow formulas, and say what each free parameter stands for."""
    if not isinstance(graph, nx.DiGraph):
        raise InputError(f"a network must be a networkx.DiGraph, not {type(graph).__name__}")
    meanings: dict[Free, sympy.Expr] = {}

    def value(given: object) -> Value | None:
        if given is None:
            return None
        if not isinstance(given, sympy.Expr) or given.is_Number:
            return exact(given)
        if given.is_extended_real is False or given.is_finite is False:
            raise InputError(f"{shown(given)} is not a real number")
        parameter = Free(f"{given.name}_{given.dummy_index}" if given.is_Dummy else str(given))
        if meanings.setdefault(parameter, given) != given:
            raise InputError(f"two different symbols are both named {parameter.name}")
        return parameter

    def node(name: Hashable, data: dict[str, Any]) -> GivenNode:
        with located(f"node {shown(name)}: bias"):
            return GivenNode(name, data.get("kind"), data.get("layer"), value(data.get("bias")))

    def edge(source: Hashable, target: Hashable, data: dict[str, Any]) -> GivenEdge:
        try:
            return GivenEdge(source, target, value(data.get("weight")))
        except InputError as error:
            raise InputError(f"{edge_name(source, target)}: weight: {error}") from None

    nodes = [node(*entry) for entry in graph.nodes(data=True)]
    network = assemble(nodes, [edge(*entry) for entry in graph.in_edges(data=True)], free)
    return network, {
        p: meanings[p] if p in meanings else to_sympy(p) for p in network.free_parameters()
    }
