"""Networks for every function of so many pieces: a hinge for each knot, from left to right."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import sympy

from theorems.language.encoding import Record
from theorems.language.families import Family, varies
from theorems.language.proofs import Case, Proof, Specialise, Theorem
from theorems.language.reading import condition
from theorems.language.statements import Universality
from theorems.language.terms import ONE, TRUE, Condition, Number, Term, all_of, total
from theorems.language.values import folded, from_sympy, holds, latex
from theorems.provers.counting.goals import Argument
from theorems.provers.counting.ranges import Range
from theorems.provers.inclusions.rows import Row, Slopes, Symbols, numbered, rows

# The verifier's letters: at the knot p the value is y, and the slopes are s and then t. The next
# knot is q. All lie from a to z.
x, p, y, s, t, q, a, z, low, m, m0 = sympy.symbols("x p y s t q a z low m m0", real=True)
(n1, n2, n3), (h1, h2, h3), (g1, *_) = (numbered(stem, 3) for stem in "nhg")


@dataclass(frozen=True)
class Move(Record):
    neurons: Sequence[Row]
    values: Sequence[Row]
    memory: Mapping[str, Term]


@dataclass(frozen=True)
class Knots(Proof):
    """The ``first`` move and each move ``down`` open a layer, and one ``across`` adds a neuron."""

    RULE = "knots"
    first: Move
    output: Row
    invariant: Condition
    across: Move
    down: Move | None = None
    spare: Literal["none", "a", "z"] = "none"


def _move(
    sums: Sequence[sympy.Expr],
    reads: Symbols,
    values: Sequence[sympy.Expr],
    kept: Symbols = (),
    **memory: sympy.Expr,
) -> Move:
    """Neurons n1, n2, ... with these sums, and the values that are mixed from them."""
    mixed = [*numbered("n", len(sums)), *kept]
    return Move(
        rows(sums, reads), rows(values, mixed), {key: from_sympy(memory[key]) for key in memory}
    )


def _two_relus(*, line: bool) -> Knots:
    """One value is the hinge at the knot, and the other the function so far less a level m0.

    Where that falls below 0 it is cut off, always at z. On the line a hinge at z takes it back.
    """
    level, own, read = sympy.Min(low, y + t * (z - p)), [h1, h2], numbered("g", 2)
    summed = h2 + (t - s) * h1
    invariant = condition(
        "h1 == relu(x - p) and h2 == F - m0 - m*relu(x - z) and m <= 0"
        " and max(g1 + m1, p) == max(x, p)"
        " and (x > p or F >= min(low, y)) and (x < p or F == y + s*(x - p))"
    )
    m1 = sympy.Symbol("m1", real=True)  # what the hinge that the layer reads has lost of x
    return Knots(
        first=_move([x - p, s * (x - z)], [x], [n1, n2], m=s, m0=y + s * (z - p), m1=sympy.S.Zero),
        down=_move(
            [h1 + p - q, summed + m0 - level], own, [n1, n2], m=sympy.Min(m, t), m0=level, m1=p
        ),
        across=_move([g1 + m1 - q], read, [n1, summed], own, m=m, m0=m0, m1=m1),
        output=rows([h2 + m0 + (m if line else t - s) * h1], own)[0],
        invariant=invariant,
        spare="z" if line else "none",
    )


class _Bounded(NamedTuple):
    """How one neuron gives relu(g) for a g of at most ``size``: with ``slopes``, or by clipping."""

    slopes: Slopes | None

    def reading(self, g: sympy.Expr, size: sympy.Expr) -> sympy.Expr:
        return g if self.slopes else 2 * g / size - 1

    def hinge(self, neuron: sympy.Expr, g: sympy.Expr, size: sympy.Expr) -> sympy.Expr:
        return self.slopes.hinge(neuron, g) if self.slopes else size * (neuron + 1) / 2

    def passed(self, neuron: sympy.Expr, size: sympy.Expr) -> sympy.Expr:
        """The sum itself, if it is not negative."""
        return neuron / self.slopes.right if self.slopes else size * (neuron + 1) / 2


def _carrying_x(family: Family, *, line: bool) -> Knots | None:
    """The values are x, the function so far, and the hinge at the knot.

    On an interval one neuron carries x, and one the function, which lies between -m and m. A
    DenseNet needs neither. On the line two neurons of the first layer give x.
    """
    slopes, keeps = Slopes.of(family), family.wiring.passes_on == "everything"
    if (slopes and slopes.left == slopes.right) or (line and not slopes):
        return None
    unit, own, length = _Bounded(slopes), [h1, h2, h3], z - a + 1
    summed = h2 + (t - s) * h3
    size, larger = abs(y) - s * length + 1, m + abs(t - s) * length

    def line_at(of_x: sympy.Expr) -> sympy.Expr:
        return y + s * (of_x - p)

    def hinge(neuron: sympy.Expr, of_x: sympy.Expr, knot: sympy.Expr) -> sympy.Expr:
        return unit.hinge(neuron, of_x - knot, length)

    spare: Literal["none", "a"] = "none"
    down, onward = None, unit.reading(h1 - q, length)
    if keeps:
        values = [x, line_at(x), hinge(n1, x, p)]
        first = _move([unit.reading(x - p, length)], [x], values, [x], m=size)
        down = _move([onward], own, [h1, summed, hinge(n1, h1, q)], own, m=larger)
    elif not line:
        carried, spare = a + unit.passed(n1, length), "a"
        values = [carried, line_at(carried), carried - a]
        first = _move([unit.reading(x - a, length)], [x], values, m=size)
        sums = [unit.reading(h1 - a, length), unit.reading(summed + larger, 2 * larger), onward]
        values = [carried, unit.passed(n2, 2 * larger) - larger, hinge(n3, carried, q)]
        down = _move(sums, own, values, m=larger)
    elif slopes and slopes.left + slopes.right:
        carried = p + slopes.passed(n1, n2)
        values = [carried, line_at(carried), hinge(n1, carried, p)]
        first = _move([x - p, p - x], [x], values, m=size)
    else:
        return None
    values = [h1, summed, hinge(n1, h1, q)]
    across = _move([unit.reading(g1 - q, length)], numbered("g", 3), values, own, m=larger)
    invariant = condition("h1 == x and g1 == x and h2 == F and h3 == relu(x - p)")
    if down and not keeps:
        invariant &= condition("-m < F and F < m")
    return Knots(first, rows([summed], own)[0], invariant, across, down, spare)


_TWO_RELUS = (
    "By induction over the knots, for all real breakpoints and slopes. In each layer one neuron "
    "holds the sum of the hinges so far, and each other is a new hinge, from which the next layer "
    "reads $x$. Where a sum would fall below 0 it is cut off, always at one point $z$ far to the "
    "right. On the whole line, one more hinge at $z$ takes the cuts back."
)
_CARRYING_X = (
    "By induction over the knots, for all real breakpoints and slopes: the function is a line "
    "plus a hinge at each knot. Each hinge takes one neuron, while $x$ and the sum so far are "
    "carried along."
)


class _Plan(NamedTuple):
    """Where ``needs`` holds, the ``proof`` shows that the ``family`` computes so many pieces."""

    family: Family
    needs: Condition
    pieces: Term
    proof: Knots
    words: str


def _plan(family: Family, proof: Knots, words: str) -> _Plan:
    first = len(proof.first.neurons)
    later = len(proof.down.neurons) if proof.down else first
    if family.depth == ONE:
        later = first
    counts = [*(ONE for _ in family.head), family.repeats]
    knots = total(n * (w - (later - 1)) for n, w in zip(counts, family.widths, strict=False))
    needs = all_of(width >= later for width in family.widths)
    pieces = folded(knots + (later - first + (proof.spare == "none")))
    return _Plan(family, needs, pieces, proof, words)


def _plans(scope: Range, *, line: bool) -> Iterator[_Plan]:
    """Plans for all the layers, and for the first alone. Widths that vary count as their least."""
    family = scope.family
    least = (Number(scope.values_of(w)[0]) if varies(w) else w for w in family.widths)
    kind = "densenet" if family.kind == "densenet" else "feedforward"
    family = replace(family, kind=kind, widths=tuple(least), chain=None)
    carrying = _carrying_x(family, line=line)
    if family.activation == "relu" and kind == "feedforward":
        yield _plan(family, _two_relus(line=line), _TWO_RELUS)
    if carrying and carrying.down:
        yield _plan(family, carrying, _CARRYING_X)
    if carrying:
        plan = _plan(family.layer(0), replace(carrying, down=None), _CARRYING_X)
        yield plan._replace(needs=plan.needs & family.depth.equals(1)) if line else plan


def computing(scope: Range, pieces: Term, *, line: bool) -> Argument | None:
    """The proof that each member computes all functions of so many pieces, by one plan or more."""
    if not scope.members or scope.family.activation == "maxout" or varies(pieces):
        return None
    plans = {plan.needs & (plan.pieces >= pieces): plan for plan in _plans(scope, line=line)}
    left, chosen = [values for values, _ in scope.members], []
    while left and plans:
        test = max(plans, key=lambda test: sum(holds(test, values) for values in left))
        chosen.append((test, plans.pop(test)))
        left = [values for values in left if not holds(test, values)]
    if left:
        return None
    fixed = all_of(part for part in scope.where.conjuncts() if not varies(part))
    cases, words = [], []
    for test, plan in chosen:
        stated = Universality(
            plan.family, plan.pieces, fixed & plan.needs, "line" if line else None
        )
        cases.append(Case(Theorem(stated, plan.proof), test if chosen[1:] else TRUE))
        words.append(f"{plan.words} So {plan.family} computes ${latex(plan.pieces)}$ pieces.")
    return Argument(Specialise(cases), " ".join(words))
