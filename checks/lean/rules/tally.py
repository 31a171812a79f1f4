"""The rule ``tally``, and counterexamples to a tally. Both argue from the slopes at one point."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from checks.lean import expressions as e
from checks.lean import tallies
from checks.lean.arithmetic.values import value
from checks.lean.expressions import FIELD, NAT, Expr, Unsupported
from checks.lean.formulas import Letters, lean_name
from checks.lean.rules.rows import row_of
from checks.lean.scope import Scope
from checks.lean.tallies import POINT, SIDES, at, count, slope
from checks.verifier.errors import require
from checks.verifier.exact.polyline import Polyline
from checks.verifier.formulas import terms as t
from checks.verifier.kernel.scope import free_letters
from checks.verifier.kernel.statements import Function, Statement, Tally
from checks.verifier.kernel.tallies import germs, polylines
from checks.verifier.rules.analysis.tally import Pointwise

ZERO = e.number(0)


class Points(NamedTuple):
    """A set that is counted: the test for ``POINT``, and the proof that few points pass it."""

    test: Expr
    few: str


def _linear(name: str) -> str:
    return f"{lean_name(name)}_linear"


def _slopes(function: Function, scope: Scope) -> tuple[list[Expr], str]:
    """The slopes of a defined function on each side, with the proof of ``WithSlopes``."""
    letters = scope.letters
    if (formula := function.formula) is not None:
        names = [n for n in sorted(t.letters(formula)) if letters.meanings[n].op == "at"]
        *weights, total = map(letters.term, row_of(formula, names))
        slopes, proof = [ZERO, ZERO], f"(WithSlopes.const {total})"
        for name, weight in zip(names, weights, strict=True):
            total = weight * letters.meanings[name] + total
            slopes = [weight * slope(side, name) + s for side, s in zip(SIDES, slopes, strict=True)]
            proof = f"(WithSlopes.add {weight} {_linear(name)} {proof})"
        return (
            slopes,
            f"{proof}.congr fun {POINT} => {scope.show(letters.term(formula).equals(total))}",
        )
    outer, inner = function.composed_of or ("", "")
    g, (left, right) = letters.meanings[inner], (slope(side, inner) for side in SIDES)
    if outer == "relu":
        on = [(g > 0) | (g.equals(0) & away) for away in (left < 0, right > 0)]
        slopes = [e.choice(on[0], left, ZERO), e.choice(on[1], right, ZERO)]
        return slopes, f"WithSlopes.relu {_linear(inner)}"
    below, above = (slope(side, outer, g) for side in SIDES)
    slopes = [left * e.choice(left > 0, below, above), right * e.choice(right > 0, above, below)]
    return slopes, f"WithSlopes.comp {_linear(outer)} {_linear(inner)}"


def _scaled(left: Expr, right: Expr) -> Iterator[tuple[Expr, Expr, Expr]]:
    """Each weight that is no number, in the slopes of a mix, with the two slopes that it scales."""
    while left.op == "+":
        (ours, left), (theirs, right) = left.args, right.args
        if value(ours.args[0]) is None:
            yield ours.args[0], ours.args[1], theirs.args[1]


def _define(function: Function, tally: Tally, scope: Scope) -> tuple[str, Scope]:
    """The ``let`` for a function, and the scope that knows its value and slopes at ``POINT``."""
    name, body = lean_name(function.name), tallies.value(function, scope.letters)
    assert body is not None
    (left, right), proof = _slopes(function, scope)
    start = f"{tallies.definition(function, tally, scope.letters)}"
    start += f"have {name}_slopes : (WithSlopes {name} _ _) := ({proof}); "
    start += f"have {_linear(function.name)} := {name}_slopes.linear; "
    both = slope("left", function.name).equals(left) & slope("right", function.name).equals(right)
    scope = scope.knowing(at(name).equals(body), "rfl")
    for w, before, after in _scaled(left, right):
        cancels = e.implication(~w.equals(0), (w * before).equals(w * after), before.equals(after))
        scope = scope.knowing(cancels, f"(slopes_cancel {w} {before} {after})")
    return start, scope.knowing(both, f"({name}_slopes.slopes {POINT})")


def _sets(tally: Tally, letters: Letters) -> dict[str, list[Points]]:
    """The sets that make up each count."""
    found, notable, few = {}, [], []
    for function in tally.functions:
        name, own = function.name, f"{_linear(function.name)}.few"
        f, left, right = at(lean_name(name)), slope("left", name), slope("right", name)
        bends, ends = ~left.equals(right), f.equals(0) & ~left.equals(0)
        starts = e.conjunction(f.equals(0), ~right.equals(0), bends)
        found[f"{name}_breaks"] = [Points(bends, f"({own}.mono fun _ => Or.inl)")]
        found[f"{name}_roots"] = [
            Points(ends, f"({own}.mono fun _ => Or.inr)"),
            Points(starts, f"({own}.mono fun _ h => Or.inl h.2.2)"),
        ]
        notable.append(bends | ends)
        few.append(own)
        if function.composed_of and function.composed_of[0] != "relu":
            outer, inner = function.composed_of
            below, above = (slope(side, outer, letters.meanings[inner]) for side in SIDES)
            left, right = slope("left", inner), slope("right", inner)
            hits = e.conjunction(left.equals(right), ~right.equals(0), ~below.equals(above))
            found[f"{name}_hits"] = [Points(hits, f"({_linear(outer)}.hits {_linear(inner)}).1")]
    all_few = reduce(lambda rest, first: f"({first}.or {rest})", reversed(few))
    for name, test in tally.counts:
        counted = letters.condition(test) & e.disjunction(*notable)
        found[name] = [Points(counted, f"({all_few}.mono fun _ => And.right)")]
    return found


def _size(points: Points) -> Expr:
    """The number of the points. It is written as an entry, so side conditions do not open it."""
    test = e.word(f"fun {POINT} : K => {points.test.text}")
    return Expr("at", (e.word("count"), test), NAT)


def _named(tally: Tally, sets: Mapping[str, list[Points]], scope: Scope) -> tuple[str, Scope]:
    """The ``let`` for each count, and the scope that knows which sets it counts."""
    defined = tallies.counts(tally, scope.letters)
    for name in defined.keys() & sets.keys():
        scope = scope.knowing(
            count(name).equals(reduce(Expr.__add__, map(_size, sets[name]))), "rfl"
        )
    return "".join(
        f"let {count(name)} : Nat := ({each}); " for name, each in defined.items()
    ), scope


def _summed(terms: Sequence[tuple[Fraction, Points]], local: Scope) -> tuple[Expr, str]:
    """That a mix of counts is not negative, with its proof from what one point adds."""
    total, names, mix = ZERO, [], ZERO
    for place, (weight, points) in enumerate(terms):
        adds = e.variable(f"adds{place}", FIELD)
        names += [f"{adds}", f"inside{place}", f"outside{place}"]
        local = local.knowing(points.test.implies(adds.equals(e.number(weight))), names[-2])
        local = local.knowing((~points.test).implies(adds.equals(0)), names[-1])
        total += adds
    for weight, points in reversed(terms):
        mix = e.number(weight) * e.cast(_size(points)) + mix
    listed = ", ".join(f"⟨{e.number(w)}, {_size(p).args[1].text}, {p.few}⟩" for w, p in terms)
    return mix >= 0, f"(tally [{listed}] fun {POINT} {' '.join(names)} => {local.show(total >= 0)})"


def export(rule: Pointwise, statement: Statement, goal: Expr, scope: Scope) -> str:
    if not isinstance(statement, Tally):
        raise Unsupported("the rule tally for what is no tally")
    start, local = "", replace(scope, letters=tallies.at_a_point(statement, scope.letters))
    for function in statement.functions:
        if tallies.value(function, local.letters) is None:
            start += f"fun {lean_name(function.name)} {_linear(function.name)} => "
        else:
            more, local = _define(function, statement, local)
            start += more
    sets = _sets(statement, local.letters)
    lets, scope = _named(statement, sets, scope)
    for function in statement.functions:
        flat, roots, breaks = (
            e.cast(count(f"{function.name}_{n}")) for n in ("flat", "roots", "breaks")
        )
        scope = scope.knowing(roots + flat <= breaks + 1, f"{_linear(function.name)}.roots")
        for hits in sets.get(f"{function.name}_hits", []):
            outer, inner = function.composed_of or ("", "")
            most = (e.cast(count(f"{inner}_breaks")) + 1) * e.cast(count(f"{outer}_breaks"))
            scope = scope.knowing(
                e.cast(_size(hits)) <= most, f"({_linear(outer)}.hits {_linear(inner)}).2"
            )
    for weights in rule.pointwise:
        require(weights.keys() <= sets.keys(), "only counts can be compared")
        terms = [(weight, points) for name, weight in weights.items() for points in sets[name]]
        scope = scope.knowing(*_summed(terms, local))
    return start + lets + scope.show(tallies.holds(statement, scope.letters))


def _hinges(name: str, function: Polyline) -> Iterator[Function]:
    """The function as a line plus hinges, each of which is made from the identity."""
    x = t.Letter("the_identity")
    formula: t.Term = x * function.lines[0][0] + function.lines[0][1]
    for place, (knot, kink) in enumerate(zip(function.breaks, function.kinks(), strict=True)):
        moved, hinge = f"the_shift_{place}_of_{name}", f"the_hinge_{place}_of_{name}"
        yield Function(moved, x - knot)
        yield Function(hinge, composed_of=("relu", moved))
        formula += t.Letter(hinge) * kink
    yield Function(name, formula)


def _exactly(points: Points, places: Sequence[Fraction], local: Scope) -> tuple[Expr, str]:
    """How many points there are, with the proof that they are at these places."""
    numbers = [*map(e.number, places)]
    among = e.disjunction(*map(POINT.equals, numbers), e.FALSE)
    rising = e.conjunction(*(a < b for a, b in pairwise(numbers)), e.TRUE)
    same = local.show(points.test.implies(among) & among.implies(points.test))
    ordered = f"(show {rising.text} from {replace(local, facts=()).show(rising)})"
    proof = (
        f"(count_exactly {e.listed(*numbers)} {_size(points).args[1]} {ordered} fun {POINT} => "
        f"{same})"
    )
    return _size(points).equals(len(places)), proof


def denial(tally: Tally, chosen: Sequence[Polyline], scope: Scope) -> str:
    """The proof that the tally fails where its open functions are the chosen ones."""
    composed = (f.composed_of[0] for f in tally.functions if f.composed_of)
    if free_letters(tally) or tally.where != t.TRUE or set(composed) - {"relu"}:
        raise Unsupported("a counterexample to a tally with letters or compositions")
    known, steps, open_ones = polylines(tally, chosen), [], []
    for function in tally.functions:
        is_open = function.formula is None and function.composed_of is None
        steps += [*_hinges(function.name, known[function.name])] if is_open else [function]
        open_ones += [f"{lean_name(function.name)} {_linear(function.name)}"] * is_open
    identity = Function("the_identity")
    everything = replace(tally, functions=(identity, *steps))
    local = replace(scope, letters=tallies.at_a_point(everything, scope.letters))
    x = lean_name(identity.name)
    start = (
        f"fun claim => let {x} := (fun x : K => x); have {x}_linear : (PiecewiseLinear {x}) := "
        "WithSlopes.id.linear; "
    )
    local = local.knowing(at(x).equals(POINT), "rfl").knowing(
        e.conjunction(*(slope(side, identity.name).equals(1) for side in SIDES)),
        f"(WithSlopes.id.slopes {POINT})",
    )
    for function in steps:
        more, local = _define(function, everything, local)
        start += more
    sets, notable = _sets(tally, local.letters), germs(known)
    lets, scope = _named(tally, sets, scope)

    def counted(points: Points) -> tuple[Expr, str]:
        def passes(germ: Mapping[str, Fraction]) -> bool:
            there = {local.letters.meanings[name]: e.number(n) for name, n in germ.items()}
            return value(e.replaced(points.test, there)) == 1

        return _exactly(points, sorted(x for x, germ in notable.items() if passes(germ)), local)

    for name in sorted(t.letters(tally.holds)):
        for points in sets.get(name, []):
            scope = scope.knowing(*counted(points))
        if name not in sets:
            stem = name.removesuffix("_flat")
            f, is_zero = at(lean_name(stem)), not any(known[stem].lines[-1])
            ends = Points(
                e.conjunction(
                    f.equals(0), slope("left", stem).equals(0), ~slope("right", stem).equals(0)
                ),
                "",
            )
            far = e.number(max(notable, default=Fraction(0)) + 1)
            beyond = local.knowing(far <= POINT, "far").show(
                f.equals(0) if is_zero else ~f.equals(0)
            )
            proof = (
                f"(flatCount_of_{'zero' if is_zero else 'nonzero'} (f := {lean_name(stem)}) {far} "
                f"fun {POINT} far => {beyond})"
            )
            scope = scope.knowing(*counted(ends)).knowing(
                count(name).equals(_size(ends) + int(is_zero)), proof
            )
    says = tallies.holds(tally, scope.letters)
    return f"{start}{lets}{scope.show(~says)} (claim {' '.join(open_ones)})"
