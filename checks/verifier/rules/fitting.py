"""When the networks of one architecture are, with zeros added, networks of another."""

from collections.abc import Iterator

from checks.verifier.errors import Invalid, require
from checks.verifier.exact.network import values_in
from checks.verifier.formulas.terms import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Choice,
    Condition,
    Letter,
    Term,
    all_of,
    call,
    letters,
    term,
    total,
    varying,
)
from checks.verifier.formulas.values import folded
from checks.verifier.kernel.checker import Holds, Obligation
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.families import ACTIVATIONS, KINDS, Budget, Family, Graph, Networks, Run
from checks.verifier.kernel.scope import Scope
from checks.verifier.kernel.wiring import template

# A kind, and another that becomes it when further edges have the weight 0 or -1, if chains agree.
_WITHIN = {("feedforward", "linked"), ("linked", "feedforward"), ("feedforward", "densenet")}
_WITHIN |= {("feedforward", "dense"), ("linked", "dense")}
PLACE = Letter("__place")


def _ends(family: Family) -> list[Term]:
    """The number of layers before each run, and after the last."""
    ends: list[Term] = [ZERO]
    for run in family.runs:
        ends.append(folded(ends[-1] + run.count))
    return ends


def _layer_at_place(family: Family) -> Run:
    width, chain = family.runs[-1].width, family.runs[-1].chain
    for run, end in reversed([*zip(family.runs[:-1], _ends(family)[1:], strict=False)]):
        width, chain = (
            Choice(end >= PLACE, run.width, width),
            Choice(end >= PLACE, run.chain, chain),
        )
    return Run(width, chain)


def _layer_fits(inner: Run, outer: Run, kind: str, exactly: bool) -> Condition:
    """Further neurons come last, so those before them are tied as they were."""
    widths = inner.width.equals(outer.width) if exactly else inner.width <= outer.width
    if KINDS[kind].ties == "all" or inner.chain == outer.chain:
        return widths
    return widths & call("min", inner.chain, inner.width).equals(
        call("min", outer.chain, inner.width)
    )


def _in_budget(inner: Networks, outer: Budget) -> Condition:
    if isinstance(inner, Budget):
        return (inner.layers <= outer.layers) & (inner.neurons <= outer.neurons)
    plain = ("feedforward", ONE, ACTIVATIONS["relu"])
    if not isinstance(inner, Family) or (inner.kind, inner.inputs, inner.activation) != plain:
        raise Invalid("a budget holds feedforward ReLU networks of one input")
    require(not varying(inner), "layers that vary cannot be held against a budget")
    neurons = total(*(run.width * run.count for run in inner.runs))
    return (inner.depth() <= outer.layers) & (neurons <= outer.neurons)


def fits(
    inner: Networks, outer: Networks, scope: Scope, *, exactly: bool = False, deeper: bool = False
) -> Iterator[Obligation]:
    """Each inner network is an outer one, once neurons are added that nothing reads.

    ``exactly`` allows none. With ``deeper``, layers may be added at the end too. They pass the
    output on, but only on a bounded interval.
    """
    if inner == outer:
        return
    if isinstance(outer, Budget) and not exactly:
        yield Holds(_in_budget(inner, outer), scope.fixed)
        return
    if isinstance(inner, Graph) and not exactly:
        is_instance = values_in(inner.net, template(outer)) is not None
        require(is_instance, "the graph is not the other architecture with weights tied or fixed")
        return
    if not (isinstance(inner, Family) and isinstance(outer, Family)):
        raise Invalid("a lemma is about another architecture")
    within = (inner.kind, outer.kind) in _WITHIN and not exactly
    require(inner.kind == outer.kind or within, "a lemma is about another kind of architecture")
    a, b = inner.activation, outer.activation
    require((a.name, a.slope) == (b.name, b.slope), "a lemma is about another activation")
    depths = inner.depth().equals(outer.depth())
    if deeper and not exactly and inner.depth() != outer.depth():
        depths = (inner.depth() <= outer.depth()) & inner.inputs.equals(1)
        yield Fact.SUBSTITUTION
    ranks = a.pieces.equals(b.pieces) if exactly else a.pieces <= b.pieces  # a map may repeat
    yield Holds(depths & inner.inputs.equals(outer.inputs) & ranks, scope.fixed)
    if not letters(inner.runs, outer.runs):
        pairs = dict.fromkeys(zip(inner.layers(), outer.layers(), strict=False))
        for ours, theirs in pairs:
            small, large = Run(*map(term, ours)), Run(*map(term, theirs))
            yield Holds(_layer_fits(small, large, outer.kind, exactly), scope.fixed)
        return
    # Varying letters mean the same on both sides if their runs start at the same layer.
    starts = [
        end
        for f in (inner, outer)
        for run, end in zip(f.runs, _ends(f), strict=False)
        if varying(run)
    ]
    yield Holds(all_of(*(start.equals(starts[0]) for start in starts[1:])), scope.fixed)
    elsewhere = (starts[0] >= PLACE) | (starts[0] + scope.repeats < PLACE) if starts else FALSE
    known = scope.fixed & (PLACE >= 1) & (inner.depth() >= PLACE)
    known &= (elsewhere | scope.each_layer) if starts else TRUE
    layers = _layer_at_place(inner), _layer_at_place(outer)
    yield Holds(_layer_fits(*layers, outer.kind, exactly), known)
