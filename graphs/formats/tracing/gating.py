"""The product of a step function and a traced value, written with ReLUs if it is continuous.

The two are expressed as functions of one affine form t. The product is then piecewise linear in t,
and is continuous exactly if the value is 0 at each t where the step function changes.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

from gmpy2 import mpq

from graphs.errors import InputError
from graphs.formats.tracing.affine import Affine, Entry, dot
from graphs.formats.tracing.tracer import Tracer
from graphs.functions.pwl import PiecewiseLinear, weighted_sum
from graphs.rationals import ONE, ZERO

Level: TypeAlias = Callable[[Sequence[mpq]], Any]

_REACH = 8  # how many neurons deep the search for t goes


class Gated(NamedTuple):
    """``known + sum(weight * relu(argument))``, over kinks that have no neuron yet."""

    known: Entry
    kinks: list[tuple[Entry, mpq]]


def gated(tracer: Tracer, gaps: Sequence[Entry], level: Level, factor: Entry) -> Gated:
    """``level(gaps) * factor``. For t, try the first gap, then what its last neuron reads, ..."""
    forms = list(map(_form, gaps))
    variable = next((form for form in forms if form.terms), None)
    if variable is None:
        return Gated(factor * mpq(level([form.bias for form in forms])), [])
    for _ in range(_REACH):
        line = _Line(tracer, variable)
        functions = [line.function(form, _REACH) for form in (_form(factor), *forms)]
        found = [function for function in functions if function is not None]
        product = _product(found[0], found[1:], level) if found == functions else None
        if product is not None:
            return line.written(product)
        variable = tracer.relu_argument(max(variable.terms))
        if variable is None or not variable.terms:
            break
    raise InputError(
        "its two branches are not seen to agree where the condition changes, "
        "and only continuous networks can be analysed"
    )


def _form(entry: Entry) -> Affine:
    return entry if isinstance(entry, Affine) else Affine({}, entry)


def _product(
    factor: PiecewiseLinear, gaps: list[PiecewiseLinear], level: Level
) -> PiecewiseLinear | None:
    """``level(gaps) * factor``, or None if it jumps."""
    roots = {end for gap in gaps for zeros in gap.zeros() for end in zeros if end is not None}
    points = sorted({*roots, *factor.breakpoints}) or [ZERO]
    between = [points[0] - 1, *((a + b) / 2 for a, b in pairwise(points)), points[-1] + 1]

    def level_at(t: mpq) -> mpq:
        return mpq(level([gap(t) for gap in gaps]))

    levels = list(map(level_at, between))
    for point, (before, after) in zip(points, pairwise(levels), strict=True):
        if factor(point) and not before == level_at(point) == after:
            return None
    return PiecewiseLinear.through(
        [(point, level_at(point) * factor(point)) for point in points],
        levels[0] * factor.slopes[0],
        levels[-1] * factor.slopes[-1],
    )


class _Line:
    """Forms as functions of the one form t, and back."""

    def __init__(self, tracer: Tracer, t: Affine) -> None:
        self._tracer, self._t = tracer, t
        self._neurons: dict[int, PiecewiseLinear | None] = {}

    def function(self, form: Affine, reach: int) -> PiecewiseLinear | None:
        """The form as a function of t, if it is a multiple of t plus neurons that are such."""
        first, weight = min(self._t.terms.items())
        slope = form.terms.get(first, ZERO) / weight
        rest = _form(form - self._t * slope)
        parts = [PiecewiseLinear.affine(slope, rest.bias)]
        for node in rest.terms:
            if (neuron := self._neuron(node, reach)) is None:
                return None
            parts.append(neuron)
        return weighted_sum(parts, [ONE, *rest.terms.values()])

    def _neuron(self, node: int, reach: int) -> PiecewiseLinear | None:
        if node not in self._neurons:
            argument = self._tracer.relu_argument(node)
            inner = self.function(argument, reach - 1) if argument and reach else None
            self._neurons[node] = None if inner is None else inner.relu()
        return self._neurons[node]

    def written(self, function: PiecewiseLinear) -> Gated:
        """A function of t in terms of nodes. A neuron that has just the right kink is reused."""
        reusable = {
            neuron.breakpoints[0]: (node, neuron)
            for node, neuron in self._neurons.items()
            if neuron is not None and neuron.pieces == 2
        }
        known: Entry = self._t * function.slopes[0] + function.intercepts[0]
        kinks: list[tuple[Entry, mpq]] = []
        for point, (left, right) in zip(
            function.breakpoints, pairwise(function.slopes), strict=True
        ):
            if point not in reusable:
                kinks.append((self._t - point, right - left))
                continue
            node, neuron = reusable[point]
            first_line = self._t * neuron.slopes[0] + neuron.intercepts[0]
            scale = (right - left) / (neuron.slopes[1] - neuron.slopes[0])
            known += dot([Affine({node: ONE}), first_line], [scale, -scale])
        return Gated(known, kinks)
