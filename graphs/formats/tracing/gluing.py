"""Glue the branches of a choice into one value made of ReLUs, if they meet continuously.

The gaps, and the differences between branches, are expressed as functions of one affine form t.
The choice is continuous exactly if the branches agree at each t where a gap reaches or leaves 0.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from gmpy2 import mpq

from graphs.formats.tracing.affine import Affine, Entry, dot
from graphs.formats.tracing.tracer import Tracer
from graphs.functions.pwl import PiecewiseLinear, weighted_sum
from graphs.rationals import ONE, ZERO

# The branch, made of the values, that the signs of the gaps select. Surplus entries are not read.
Branch: TypeAlias = Callable[[Sequence[mpq], Sequence[Entry]], Entry]

_REACH = 8  # how many neurons deep the search for t goes


class Glued(NamedTuple):
    """``known + sum(weight * relu(argument))``, over kinks that have no neuron yet."""

    known: Entry
    kinks: list[tuple[Entry, mpq]]


def glued(
    tracer: Tracer, gaps: Sequence[Entry], values: Sequence[Entry], branch: Branch
) -> Glued | None:
    """The choice, or None. For t, try the first gap, then what its last neuron reads, and so on."""
    forms = list(map(_form, gaps))
    variable = next((form for form in forms if form.terms), None)
    if variable is None:
        return Glued(branch([form.bias for form in forms], values), [])
    for _ in range(_REACH):
        if found := _glued_along(_Line(tracer, variable), forms, values, branch):
            return found
        variable = tracer.relu_argument(max(variable.terms))
        if variable is None or not variable.terms:
            break
    return None


def _form(entry: Entry) -> Affine:
    return entry if isinstance(entry, Affine) else Affine({}, entry)


def _glued_along(
    line: "_Line", gaps: list[Affine], values: Sequence[Entry], branch: Branch
) -> Glued | None:
    signs = line.functions(gaps)
    if signs is None:
        return None
    ends = {end for gap in signs for zeros in gap.zeros() for end in zeros}
    roots = sorted(end for end in ends if end is not None) or [ZERO]
    # The roots cut the line into cells: an open interval, a root, an open interval, and so on.
    samples = [roots[0] - 1]
    for root, following in pairwise([*roots, roots[-1] + 2]):
        samples += [root, (root + following) / 2]
    branches = [branch([gap(t) for gap in signs], values) for t in samples]
    cells = line.functions([_form(each - branches[0]) for each in branches])
    if cells is None:
        return None
    for k, root in enumerate(roots):
        if len({cell(root) for cell in cells[2 * k : 2 * k + 3]}) > 1:
            return None
    points = sorted({*roots, *(point for cell in cells for point in cell.breakpoints)})
    corners = [(t, cells[2 * bisect_left(roots, t)](t)) for t in points]
    known, kinks = line.written(PiecewiseLinear.through(corners, 0, cells[-1].slopes[-1]))
    return Glued(branches[0] + known, kinks)


class _Line:
    """Forms as functions of the one form t, and back."""

    def __init__(self, tracer: Tracer, t: Affine) -> None:
        self._tracer, self._t = tracer, t
        self._neurons: dict[int, PiecewiseLinear | None] = {}

    def functions(self, forms: list[Affine]) -> list[PiecewiseLinear] | None:
        found = [function for form in forms if (function := self._function(form, _REACH))]
        return found if len(found) == len(forms) else None

    def _function(self, form: Affine, reach: int) -> PiecewiseLinear | None:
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
            inner = self._function(argument, reach - 1) if argument and reach else None
            self._neurons[node] = None if inner is None else inner.relu()
        return self._neurons[node]

    def written(self, function: PiecewiseLinear) -> Glued:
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
        return Glued(known, kinks)
