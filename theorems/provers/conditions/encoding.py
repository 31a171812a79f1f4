"""An architecture in z3's own terms, for questions that no side condition can put."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import z3
from gmpy2 import mpq

from graphs.architecture import positive
from graphs.assign import assign
from graphs.convert import Graph, exact, to_graph
from graphs.disk import PathLike
from graphs.errors import InputError, located
from graphs.functions.evaluate import output_function
from graphs.limits import MAX_ENCODED_PIECES, check_limit
from graphs.network import Free, Network, Value
from graphs.operations import exact_interval
from theorems.provers import smt
from theorems.provers.conditions.constrained import Constrained
from theorems.provers.conditions.reading import read_declared, read_given

Term: TypeAlias = Any  # an expression of z3


class Encoding:
    """``parameters`` holds a ``z3.Real`` for each name, and ``weights`` and ``biases`` list them.

    ``assumptions`` is what the symbols of a graph are declared to be. `at_least` includes it.
    """

    def __init__(self, template: Network, declared: Sequence[str]) -> None:
        if (outputs := len(template.indices("output"))) != 1:
            raise InputError(f"the architecture has {outputs} outputs, and one is needed")
        self._template = template
        self.parameters: dict[str, Term] = {
            p.name: z3.Real(p.name) for p in template.free_parameters()
        }
        groups = template.parameter_groups()
        self.weights: list[Term] = [self._term(free) for free in groups["weights"]]
        self.biases: list[Term] = [self._term(free) for free in groups["biases"]]
        self.assumptions: Term = self.given(declared) if declared else z3.BoolVal(True)
        self._counts: list[tuple[Term, int, tuple[mpq | None, mpq | None]]] = []

    def output(self, *point: object) -> Term:
        """The output at a point, with a number or a term of z3 for each input."""
        return self._values(point)[self._template.indices("output")[0]][0]

    def slope(self, x: object) -> Term:
        """The output's slope just to the right of x, for one input."""
        return self._values([x])[self._template.indices("output")[0]][1]

    def at_least(self, pieces: int, on: Sequence[object] = (None, None)) -> Term:
        """That there are at least so many pieces, everywhere or ``on=(low, high)``.

        There are so many points, from left to right, with the slope changing from each to the
        next. The points are new unknowns, so z3.Not of this is not "fewer pieces".
        """
        check_limit(
            pieces := positive(pieces, "the number of pieces"),
            MAX_ENCODED_PIECES,
            "pieces to encode",
        )
        interval = Constrained(self._template, read_given(None), exact_interval(on)).on
        points = [z3.FreshReal("x") for _ in range(pieces)]
        low, high = ([] if end is None else [_real(end)] for end in interval)
        ordered = [left < right for left, right in pairwise([*low, *points, *high])]
        bends = [left != right for left, right in pairwise(map(self.slope, points))]
        self._counts.append((z3.And(*ordered, *bends, self.assumptions), pieces, interval))
        return self._counts[-1][0]

    def given(self, condition: object) -> Term:
        """A side condition on parameters and values of ``f``, as a term of z3."""
        constrained = Constrained(self._template, read_given(condition))
        if any(each.groups for each in constrained.of_output):
            raise InputError("z3 has no term for all slopes or kinks: use slope(x) at some points")
        names = {free: f"p{place}" for place, free in enumerate(constrained.parameters)}
        heights = {
            x: smt.output_at(self._template, names, smt.literal(x)) for x in constrained.points
        }
        facts = constrained.parameter_facts(names) + constrained.output_facts(
            names, heights, [], []
        )
        terms = {name: self._term(free) for free, name in names.items()}
        return z3.And(*z3.parse_smt2_string(smt.assertions(facts), decls=terms))

    def network(self, model: z3.ModelRef) -> Graph:
        """The graph at a model's values. Each count that the model meets is checked exactly."""
        values = {}
        for name, term in self.parameters.items():
            number = model.eval(term, model_completion=True)
            if not z3.is_rational_value(number):
                raise InputError(
                    f"z3 gave {name} the irrational value {number.as_decimal(6)}, and networks "
                    "have rational weights: fix it at a fraction nearby, and solve again"
                )
            values[Free(name)] = mpq(number.as_fraction())
        network = assign(self._template, values)
        for term, pieces, on in self._counts:
            if (
                z3.is_true(model.eval(term, model_completion=True))
                and output_function(network, on).pieces < pieces
            ):
                raise RuntimeError(f"z3's network does not have {pieces} pieces")
        return to_graph(network)

    def _term(self, value: Value) -> Term:
        return self.parameters[value.name] if isinstance(value, Free) else _real(value)

    def _values(self, point: Sequence[object]) -> list[tuple[Term, Term]]:
        """Each node's value at the point, and its slope as all inputs rise together."""
        if len(point) != (inputs := len(self._template.indices("input"))):
            raise InputError(
                f"a point needs one coordinate for each input: {inputs}, not {len(point)}"
            )
        coordinates, zero = map(_real, point), z3.RealVal(0)
        known: list[tuple[Term, Term]] = []
        for node in self._template.nodes:
            edges = [
                (self._term(w), *known[s]) for s, w in zip(node.sources, node.weights, strict=True)
            ]
            value = z3.Sum([self._term(node.bias), *(weight * at for weight, at, _ in edges)])
            slope = z3.Sum([zero, *(weight * rise for weight, _, rise in edges)])
            if node.kind == "input":
                value, slope = next(coordinates), z3.RealVal(1)
            elif node.kind == "relu":
                on = z3.Or(value > 0, z3.And(value == 0, slope > 0))
                value, slope = z3.If(value > 0, value, zero), z3.If(on, slope, zero)
            known.append((value, slope))
        return known


def _real(number: object) -> Term:
    if isinstance(number, z3.ArithRef):
        return z3.ToReal(number) if number.is_int() else number
    with located("a coordinate"):
        return z3.RealVal(str(exact(number)))


def encode(architecture: Graph | PathLike) -> Encoding:
    """The parameters, output and pieces of an architecture as terms of z3.

    >>> net, solver = encode("feedforward:3"), z3.Solver()
    >>> solver.add(net.at_least(4), net.output(0) == 1, net.parameters["w1_1_1"] == 2)
    >>> solver.check()
    sat
    >>> from graphs import count_pieces
    >>> count_pieces(net.network(solver.model()))
    4
    """
    return Encoding(*read_declared(architecture))
