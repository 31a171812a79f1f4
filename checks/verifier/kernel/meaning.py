"""What each statement means, as code that runs. To know what "proved" promises, read this file.

A statement speaks of all sizes and of all real weights, and a program can try only examples. So
``truth`` has three answers. ``some`` is True if an example works, ``every`` is False if one fails,
and otherwise they are None: the examples do not decide. Read with all numbers, networks and
functions for examples, each line is the definition of its statement.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product

from checks.verifier.errors import require
from checks.verifier.exact.formulas import formula_of
from checks.verifier.exact.network import Net, inputs, output, parameters_of, region_at, value_at
from checks.verifier.exact.polyline import LINE, Interval, Polyline
from checks.verifier.formulas.terms import (
    TRUE,
    Condition,
    Letter,
    Term,
    call,
    has_value,
    inside,
    letters,
    substitute,
    term,
)
from checks.verifier.formulas.values import Undefined, holds, value, whole
from checks.verifier.kernel import statements as s
from checks.verifier.kernel.families import Budget, Family, Graph, Networks, Run
from checks.verifier.kernel.scope import S, free_letters, instance, makes_sense
from checks.verifier.kernel.side_conditions import meets
from checks.verifier.kernel.tallies import totals
from checks.verifier.kernel.wiring import template

Truth = bool | None
X, UNIT = Letter("x"), (Fraction(0), Fraction(1))
STEPS = 8  # a recurrence is tried for so many steps
MAX_TIMES, MAX_COPIES = 100, 10_000  # of a target that is composed with itself, and of x in it
MEASURES: dict[s.Measure, Callable[[Polyline], int]] = {
    "pieces": Polyline.pieces,
    "sloped": Polyline.sloped_pieces,
    "crossings": Polyline.sign_changes,
    "laps": Polyline.laps,
}


@dataclass(frozen=True)
class Examples:
    """What to try. ``known`` may decide statements without letters by other means, as tests do."""

    values: Sequence[s.Values] = ()
    networks: Sequence[Net] = ()
    points: Sequence[Sequence[Fraction]] = ()  # of networks with several inputs
    intervals: Sequence[Interval] = ()
    known: Callable[[s.Ranging], Truth] = lambda _: None


def some(cases: Iterable[Truth]) -> Truth:
    return True if True in cases else None


def every(cases: Iterable[Truth]) -> Truth:
    return False if False in cases else None


def both(*parts: Truth) -> Truth:
    return False if False in parts else None if None in parts else True


def negation(truth: Truth) -> Truth:
    return None if truth is None else not truth


def truth(statement: s.Statement, examples: Examples) -> Truth:
    """Whether the statement is true, as far as the examples tell."""
    match statement:
        case s.Not(of):
            return negation(truth(of, examples))
        case s.IllPosed(of):
            return some(not _has_meaning(each) for each in _covered(of, examples.values))
        case s.Instances(of, values):
            cases = [instance(of, each) for each in values]
            return both(*(holds(case.where) and truth(case, examples) for case in cases))
    if free_letters(statement):
        return every(truth(case, examples) for case in _covered(statement, examples.values))
    if not holds(statement.where):
        return True
    decided = _at_given_sizes(statement, examples)
    return examples.known(statement) if decided is None else decided


def _covered(statement: S, values: Sequence[s.Values]) -> Iterator[S]:
    cases = (instance(statement, each) for each in values if free_letters(statement) <= {*each})
    return (case for case in cases if holds(case.where))


def _at_given_sizes(claim: s.Ranging, examples: Examples) -> Truth:
    def members(networks: Networks, given: Condition = TRUE, on: Interval = LINE) -> Iterator[Net]:
        return (net for net in examples.networks if is_member(net, networks, given, on))

    def count(net: Net, linear: bool, on: Interval = LINE, measure: s.Measure = "pieces") -> int:
        """With several inputs, the regions that the points lie in, so there may be more."""
        if inputs(net) == 1:
            return MEASURES[measure](output(net).on(on))
        regions = [region_at(net, point) for point in examples.points]
        return len({region.output if linear else region.pattern for region in regions})

    def computed(networks: Networks, target: Net, on: Interval = LINE) -> Truth:
        return truth(s.Computes(networks, target, on=on), examples)

    def domains(whole_line: bool) -> Sequence[Interval]:
        return [LINE] if whole_line else examples.intervals

    functions = [net for net in examples.networks if inputs(net) == 1]
    match claim:
        case s.AtMost(networks, amount, given, on, linear):
            return every(
                count(n, linear, on) <= value(amount) for n in members(networks, given, on)
            )
        case s.Reaches(networks, amount, measure, given, on, linear):
            counts = (count(net, linear, on, measure) for net in members(networks, given, on))
            least = Fraction(1 if measure == "laps" else 0)  # a sawtooth needs a lap
            return some(each >= max(value(amount), least) for each in counts)
        case s.Builds(networks, net, amount, linear):
            require(is_member(net, networks), "the network is not one of its architecture")
            enough = count(net, linear) >= value(amount)
            return enough if inputs(net) == 1 else some([enough])
        case s.Computes(networks, target, given, on) if inputs(target) == 1:
            wanted = output(target).on(on)
            return some(output(net).on(on) == wanted for net in members(networks, given, on))
        case s.Computes(networks, target, given):
            return some(truth(s.Agree(net, target), examples) for net in members(networks, given))
        case s.CannotCompute():
            return negation(truth(s.Computes(**vars(claim)), examples))
        case s.Agree(first, second, box):
            points = (point for point in examples.points if _in_box(point, box))
            return every(value_at(first, point) == value_at(second, point) for point in points)
        case s.Universal(networks, amount, whole_line):
            return every(
                computed(networks, f, on)
                for f, on in product(functions, domains(whole_line))
                if output(f).on(on).pieces() <= value(amount)
            )
        case s.Includes(networks, _, first_layer):
            names = {"a": "w1_{}_1", "b": "b1_{}"}
            full = {
                short: Letter(names[short[0]].format(short[1:])) for short in letters(first_layer)
            }
            inner = members(networks, substitute(first_layer, full))
            return every(computed(_outer(claim), net) for net in inner)
        case s.Approximates(networks):
            return some(truth(distance_is(claim, n, "<="), examples) for n in members(networks))
        case s.CannotApproximate(networks):
            return every(truth(distance_is(claim, n, ">="), examples) for n in members(networks))
        case s.Separation(within, outside, when, error=Term() as error, norm=norm):
            apart = s.CannotApproximate(outside, X, UNIT, norm, error, where=when)
            return some(
                both(
                    all(0 <= y <= 1 for y in output(f).heights(*UNIT)),
                    *(computed(family, f, UNIT) for family in within),
                    truth(replace(apart, target=formula_of(output(f), X)), examples),
                )
                for f in functions
            )
        case s.Separation(within, outside, when, whole_line, laps):
            rival = s.AtMost(outside, term(0), where=when)  # only to put values into both
            rivals = [each.networks for each in _covered(rival, examples.values)]
            return some(
                both(
                    laps is None or output(f).laps() >= value(laps),
                    *(computed(family, f, on) for family in within),
                    every(negation(computed(family, f, on)) for family in rivals),
                )
                for f, on in product(functions, domains(whole_line))
            )
        case s.Arithmetic(condition):
            return holds(condition)
        case s.Recurrence(state, start, step, condition):
            point = {name: value(each) for name, each in zip(state, start, strict=True)}
            seen = []
            for i in range(STEPS):
                point["i"] = Fraction(i)
                seen.append(holds(condition, point))
                point = {name: value(each, point) for name, each in zip(state, step, strict=True)}
            return every(seen)
        case s.Tally():
            unknown = [f for f in claim.functions if f.formula is None and not f.composed_of]
            choices = product(map(output, functions), repeat=len(unknown))
            return every(holds(claim.holds, totals(claim, chosen)) for chosen in choices)
    return None  # no example decides an integral


def _in_box(point: Sequence[Fraction], box: Sequence[Interval]) -> bool:
    sides = zip(point, box or [LINE] * len(point), strict=True)
    return all(
        (low is None or low <= x) and (high is None or x <= high) for x, (low, high) in sides
    )


def is_member(net: Net, networks: Networks, given: Condition = TRUE, on: Interval = LINE) -> bool:
    """Whether a concrete network is one of these, and meets the side condition."""
    if isinstance(networks, Budget):
        layers = [node.layer for node in net if node.kind == "relu"]
        runs = tuple(Run(term(layers.count(each)), term(1)) for each in dict.fromkeys(layers))
        fits = len(runs) <= value(networks.layers) and 0 < len(layers) <= value(networks.neurons)
        return fits and is_member(net, Family("feedforward", runs), given, on)
    architecture = template(networks)
    parameters = parameters_of(net, architecture)
    return parameters is not None and meets(given, net, architecture, parameters, on)


def _outer(claim: s.Includes) -> Networks:
    """The architecture that is said to include the other."""
    layers = [each for each in claim.outer.layers() for _ in range(whole(claim.repeat))]
    family = replace(claim.outer, runs=tuple(Run(term(w), term(chain)) for w, chain in layers))
    if claim.pairs is None:
        return family
    require(whole(claim.pairs) >= 0, "a number of pairs cannot be negative")
    net = template(family)
    for node in [node for node in net if node.layer == 1][2 * whole(claim.pairs) :]:
        for source in [source for source in node.incoming if net[source].layer == 1]:
            del node.incoming[source]
    return Graph(net)


def distance_is(claim: s.Approximation, net: Net, relation: str) -> s.Statement:
    """That the network's distance to the target is at most (``<=``) or at least the error."""
    target: Term = X
    times = 1 if claim.times is None else whole(claim.times)
    copies = [*inside(claim.target)].count(X)
    require(times <= MAX_TIMES and copies**times <= MAX_COPIES, "the iterated target is too long")
    for _ in range(times):
        target = substitute(claim.target, {"x": target})
    low, high = claim.interval
    gap = target - formula_of(output(net).on(claim.interval), X)
    if claim.norm == "sup":
        between = (low <= X) & (high >= X)
        if relation == "<=":
            return s.Arithmetic(call("abs", gap) <= claim.error, frozenset("x"), where=between)
        return s.Not(s.Arithmetic(call("abs", gap) < claim.error, frozenset("x"), where=between))
    integral, bound = Letter("I"), integral_bound(claim)
    wanted = integral <= bound if relation == "<=" else integral >= bound
    return s.Integral(integrand(claim.norm, gap), "x", term(low), term(high), wanted)


def integrand(norm: s.Norm, gap: Term) -> Term:
    """What the norm integrates."""
    return call("abs", gap) if norm == "l1" else gap**2


def integral_bound(claim: s.Approximation) -> Term:
    """The error, in terms of the integral that the norm is made from."""
    return claim.error * call("abs", claim.error) if claim.norm == "l2" else claim.error


def _has_meaning(claim: s.Ranging) -> bool:
    """Whether, at given values, the sizes are sizes and the formulas have values."""
    formulas = [getattr(claim, key, None) for key in ("amount", "error", "laps")]
    needs = [(has_value(each), TRUE) for each in formulas if each is not None]
    if isinstance(claim, s.Arithmetic):
        needs.append((claim.holds | TRUE, TRUE))
    closed = [each for each in [*makes_sense(claim), *needs] if not letters(each)]
    try:
        return all(holds(goal) for goal, given in closed if holds(given))
    except Undefined:
        return False
