"""Statements as Lean propositions. Only the typed statement is read, and never its proof."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from checks.lean import analysis, tallies
from checks.lean import expressions as e
from checks.lean.architectures import architecture, with_layers
from checks.lean.expressions import FIELD, INDEX, NAT, Expr, Unsupported
from checks.lean.formulas import Letters, has_value
from checks.verifier.errors import require
from checks.verifier.exact.network import Net, inputs
from checks.verifier.exact.polyline import LINE, Interval
from checks.verifier.formulas import terms as t
from checks.verifier.kernel import statements as s
from checks.verifier.kernel.checker import features
from checks.verifier.kernel.families import Budget, Family
from checks.verifier.kernel.scope import Scope, free_letters, makes_sense, reals

FAMILIES = frozenset({"feedforward", "linked", "dense", "residual", "densenet", "where", "varying"})
FAMILIES |= {"relu", "leaky", "abs", "hardtanh", "maxout"}
MEASURES = {"pieces": "Attains", "sloped": "Sloped", "crossings": "Crossings", "laps": "Sawtooth"}


def binders(meanings: Collection[Expr]) -> str:
    """The variables behind these meanings of letters, with their types."""
    return " ".join(
        f"({each.args[0]} : Nat → {each.sort})" if each.op == "at" else f"({each} : {each.sort})"
        for each in meanings
    )


@dataclass(frozen=True)
class Stated:
    """For all ``letters``: ``fixed``, and ``each_layer`` so many times, imply the conclusion."""

    letters: Letters
    fixed: tuple[Expr, ...]
    each_layer: tuple[Expr, ...]
    repeats: Expr
    conclusion: Expr

    def hypotheses(self) -> list[Expr]:
        layers = (e.quantified("∀", f"i < {self.repeats}", each) for each in self.each_layer)
        return [*self.fixed, *layers]

    def proposition(self) -> Expr:
        body = e.implication(*self.hypotheses(), self.conclusion)
        return e.quantified("∀", binders(self.letters.meanings.values()), body)


def stated(claim: s.Ranging, conclusion: Callable[[Any, Letters], Expr] | None = None) -> Stated:
    """The parts of a statement with letters. A feature that has no Lean form is refused."""
    kind = type(claim).__name__
    if type(claim) not in _CONCLUSIONS:
        raise Unsupported(f"statements of the kind {kind}")
    usual, known = _CONCLUSIONS[type(claim)]
    if lacking := sorted(features(claim) - {kind, *known}):
        raise Unsupported(f"the feature {', '.join(lacking)} of {kind}")
    names = free_letters(claim)
    require(not t.varying(claim) or hasattr(claim, "networks"), "only layers have letters in _i")
    letters = Letters({}).also(names, claim.where, reals(claim))
    parts = t.conjuncts(claim.where)
    return Stated(
        letters,
        tuple(letters.condition(part) for part in parts if not t.varying(part)),
        tuple(letters.condition(part) for part in parts if t.varying(part)),
        letters.size(Scope.of(claim).repeats),
        (conclusion or usual)(claim, letters),
    )


def proposition(statement: s.Statement) -> Expr:
    match statement:
        case s.Ranging():
            return stated(statement).proposition()
        case s.Not(s.Integral() as of):  # said outright, since an integral need not be unique
            parts = stated(replace(of, holds=~of.holds))
            there = e.conjunction(*parts.fixed, parts.conclusion)
            return e.quantified("∃", binders(parts.letters.meanings.values()), there)
        case s.Not(of):
            return ~proposition(of)
        case s.IllPosed(of):
            return ~stated(of, is_well_posed).proposition()
        case s.Instances(of, values):
            return e.conjunction(*(e.conjunction(*at_values(of, each)) for each in values))
    raise NotImplementedError(statement)


def value_terms(values: s.Values) -> dict[str, t.Term]:
    """The values as terms. A list is a choice by the layer's number, which is the letter _i."""

    def term(value: Fraction | tuple[Fraction, ...]) -> t.Term:
        if not isinstance(value, tuple):
            return t.term(value)
        found: t.Term = t.ZERO
        for place, each in reversed([*enumerate(value)]):
            found = t.Choice(t.Letter("_i").equals(place), t.term(each), found)
        return found

    return {name: term(value) for name, value in values.items()}


def changes(lemma: Stated, terms: Mapping[str, t.Term], letters: Letters) -> dict[Expr, Expr]:
    """What takes the place of each of the lemma's letters. One without a term stays."""
    letters = Letters({**letters.meanings, "_i": INDEX})
    found = {}
    for name, meaning in lemma.letters.meanings.items():
        term = terms.get(name, t.Letter(name))
        real = meaning.sort == FIELD
        found[meaning] = letters.term(term) if real else letters.size(term, meaning.sort)
    return found


def at_values(claim: s.Ranging, values: s.Values) -> tuple[Expr, Expr]:
    """That the statement covers these values, and what it says there."""
    parts = stated(claim)
    if parts.each_layer:
        raise Unsupported("instances of layers that vary")
    there = changes(parts, value_terms(values), Letters({}))
    return e.replaced(e.conjunction(*parts.fixed), there), e.replaced(parts.conclusion, there)


def sense(claim: s.Ranging) -> list[tuple[t.Condition, t.Condition]]:
    """That sizes are sizes and formulas have values, as pairs of a goal and what is known."""
    formulas = [getattr(claim, key, None) for key in ("amount", "error", "laps", "holds")]
    needs = [(has_value(each), claim.where) for each in formulas if each is not None]
    return [*makes_sense(claim), *needs]


def is_well_posed(claim: s.Ranging, letters: Letters) -> Expr:
    """The part of ``sense`` that speaks of the statement's own letters, outside repeated layers."""
    assumed = set(t.conjuncts(claim.where))
    parts = []
    for goal, given in sense(claim):
        own = t.letters(goal, given) <= letters.meanings.keys() and not t.varying(goal)
        more = [part for part in t.conjuncts(given) if part not in assumed and not t.varying(part)]
        if own and goal != t.TRUE:
            parts.append(e.implication(*map(letters.condition, [*more, goal])))
    return e.conjunction(*dict.fromkeys(parts))


def nodes(net: Net) -> Expr:
    """A concrete network of one input, as a list of Lean's ``Node``."""
    if inputs(net) != 1 or net[0].kind != "input":
        raise Unsupported("a given network with several inputs")
    last = [node.kind for node in net].index("output")
    written = []
    for node in net[1 : last + 1]:
        row = (node.incoming.get(source, 0) for source in range(max([-1, *node.incoming]) + 1))
        weights = e.listed(*(e.number(Fraction(weight)) for weight in row))
        is_relu = e.word("true" if node.kind == "relu" else "false")
        written.append(e.record(is_relu, weights, e.number(Fraction(node.bias))))
    return e.listed(*written)


def _regions(claim: s.AtMost | s.Reaches, name: str, letters: Letters) -> Expr:
    family = claim.networks
    if not isinstance(family, Family) or getattr(claim, "measure", "pieces") != "pieces":
        raise Unsupported("this statement with several inputs")
    if claim.on != LINE:
        raise Unsupported("an interval with several inputs")
    if not claim.linear and family.activation.name != "relu":
        raise Unsupported(f"the activation regions of {family.activation.name} neurons")
    sizes = architecture(letters, family), letters.size(family.inputs), letters.term(claim.amount)
    return e.applied(f"{'Linear' * claim.linear}Regions{name}", *sizes)


def interval(ends: Interval) -> Expr:
    """The interval as a property of x."""
    x, (low, high) = e.variable("x", FIELD), ends
    sides = [] if low is None else [x >= e.number(low)]
    sides += [] if high is None else [x <= e.number(high)]
    return Expr("set", (e.conjunction(*sides),), "other")


def _at_most(claim: s.AtMost, letters: Letters) -> Expr:
    if "inputs" in features(claim):
        return _regions(claim, "AtMost", letters)
    networks, amount = claim.networks, letters.term(claim.amount)
    if isinstance(networks, Budget):
        if claim.on != LINE:
            raise Unsupported("a budget on an interval")
        budget = letters.size(networks.layers), letters.term(networks.neurons)
        return e.applied("AtMostWithin", *budget, amount)
    if claim.on != LINE:
        return e.applied("AtMostOn", architecture(letters, networks), interval(claim.on), amount)
    return e.applied("AtMost", architecture(letters, networks), amount)


def _reaches(claim: s.Reaches, letters: Letters) -> Expr:
    if "inputs" in features(claim):
        return _regions(claim, "Attained", letters)
    family = architecture(letters, claim.networks)
    if claim.on == LINE:
        return e.applied(MEASURES[claim.measure], family, letters.term(claim.amount))
    if claim.measure != "pieces":
        raise Unsupported(f"{claim.measure} on an interval")
    return e.applied("AttainsOn", family, interval(claim.on), letters.term(claim.amount))


def _computes(claim: s.Computes, letters: Letters) -> Expr:
    family = architecture(letters, claim.networks)
    target = e.word(f"fun x : K => evaluate {nodes(claim.target)} [x]")
    if claim.on == LINE:
        return e.applied("Computes", family, target)
    return e.applied("ComputesOn", family, interval(claim.on), target)


def _builds(claim: s.Builds, letters: Letters) -> Expr:
    family = architecture(letters, claim.networks)
    return e.applied("Builds", family, nodes(claim.network), letters.term(claim.amount))


def _universal(claim: s.Universal, letters: Letters) -> Expr:
    name = "Universal" if claim.whole_line else "UniversalOnIntervals"
    return e.applied(name, architecture(letters, claim.networks), letters.term(claim.amount))


def _computed(claim: s.Separation, family: Expr) -> Expr:
    if claim.whole_line:
        return e.applied("Computes", family, e.word("f"))
    return e.applied("ComputesOn", family, e.word("fun x => low ≤ x ∧ x ≤ high"), e.word("f"))


def rivals(claim: s.Separation, letters: Letters) -> Stated:
    """That no network outside computes f. Its letters are those that only the rivals have."""
    names = t.letters(claim.outside, claim.when) - letters.meanings.keys()
    inner, assumed = letters.also(names, claim.when), t.conjuncts(claim.where)
    return Stated(
        Letters({name: inner.meanings[name] for name in sorted(names)}),
        tuple(inner.condition(part) for part in t.conjuncts(claim.when) if part not in assumed),
        (),
        e.number(0, NAT),
        ~_computed(claim, architecture(inner, claim.outside)),
    )


def _separation(claim: s.Separation, letters: Letters) -> Expr:
    parts = [_computed(claim, architecture(letters, family)) for family in claim.within]
    if claim.laps is not None:
        laps = e.variable("laps", NAT)
        teeth = e.applied("IsSawtooth", e.word("f"), laps) & (
            letters.term(claim.laps) <= e.cast(laps)
        )
        parts.insert(0, e.quantified("∃", "laps : Nat", teeth))
    body = e.conjunction(*parts, rivals(claim, letters).proposition())
    return e.quantified("∃", "(f : K → K)" + " (low high : K)" * (not claim.whole_line), body)


def first_neurons(count: int) -> dict[str, Expr]:
    """What the letters of the first neurons relu(aj * x + bj) stand for."""
    lists = {"a": analysis.entries("slopes", count), "b": analysis.entries("biases", count)}
    return {f"{stem}{j}": each for stem in lists for j, each in enumerate(lists[stem], 1)}


def _includes(claim: s.Includes, letters: Letters) -> Expr:
    inner, outer = (architecture(letters, family) for family in (claim.networks, claim.outer))
    if claim.repeat != t.ONE:
        times = e.applied("List.replicate", letters.size(claim.repeat), sort="other")
        outer = with_layers(outer, e.applied("List.flatMap", times, outer.args[2], sort="other"))
    if "inputs" in features(claim):
        if claim.networks.inputs != claim.outer.inputs or features(claim) & {
            "first_layer",
            "pairs",
        }:
            raise Unsupported("this inclusion with several inputs")
        return e.applied("Includes", e.word("K"), inner, outer, letters.size(claim.outer.inputs))
    start, end = f"∀ f : K → K, Computes {inner} f → ", f"Computes {outer} f"
    if claim.first_layer != t.TRUE:
        _needs_first_layer(claim.networks, "feedforward", 1)
        most = max(int(name[1:]) for name in t.letters(claim.first_layer) | {"a0"})
        given = analysis.meaning(letters, first_neurons(most)).condition(claim.first_layer)
        start = f"∀ (slopes biases : Nat → K) (f : K → K), {given} → "
        start += f"ComputesFrom {inner} (firstLayer 0 slopes biases) f → "
    if claim.pairs is not None:
        _needs_first_layer(claim.outer, "linked", 2)
        layer = f"(firstLayer {letters.size(claim.pairs)} slopes biases)"
        end = f"∃ slopes biases : Nat → K, ComputesFrom {outer} {layer} f"
    return e.binding(start, e.word(end, e.PROP))


def _needs_first_layer(family: Family, kind: str, chain: int) -> None:
    """Lean's ``firstLayer`` is of ReLUs, in pairs or alone."""
    found = (family.kind, family.activation.name, family.runs[0].chain, family.runs[0].count)
    if found != (kind, "relu", t.term(chain), t.ONE):
        raise Unsupported("an inclusion that speaks of such a first layer")


def _arithmetic(claim: s.Arithmetic, letters: Letters) -> Expr:
    return letters.condition(claim.holds)


# For each kind of statement: its conclusion, and the features that this takes into account.
_CONCLUSIONS: dict[type, tuple[Callable[[Any, Letters], Expr], Collection[str]]] = {
    s.AtMost: (_at_most, FAMILIES | {"budget", "on", "inputs", "linear"}),
    s.Reaches: (_reaches, FAMILIES | {"measure", "on", "inputs", "linear"}),
    s.Computes: (_computes, FAMILIES | {"on"}),
    s.Builds: (_builds, FAMILIES),
    s.Universal: (_universal, FAMILIES | {"whole_line"}),
    s.Separation: (_separation, FAMILIES - {"varying"} | {"whole_line", "laps"}),
    s.Arithmetic: (_arithmetic, {"where", "reals"}),
    s.Includes: (_includes, FAMILIES | {"inputs", "first_layer", "repeat", "pairs"}),
    s.Tally: (tallies.conclusion, {"where", "reals"}),
    s.Recurrence: (analysis.recurrence, {"where", "reals", "width"}),
    s.Integral: (analysis.integral, {"where", "reals"}),
    s.Approximates: (analysis.approximates, FAMILIES | {"times"}),
    s.CannotApproximate: (analysis.cannot_approximate, FAMILIES | {"budget", "times"}),
}
