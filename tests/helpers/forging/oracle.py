"""Whether an accepted statement is true at small sizes, judged without any rule or solver.

There are two judges. The kernel's ``truth`` is run on sampled networks. And a second reading of
the text is held against the recorded maxima, the engine in ``graphs`` and numerical integration.
"""

import json
import math
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.integrate import quad

from checks.verifier import Invalid
from checks.verifier.formulas.values import Inexact
from checks.verifier.kernel.meaning import Examples, truth
from checks.verifier.kernel.scope import free_letters, instance, reals
from checks.verifier.reading.networks import read_network
from checks.verifier.reading.statements import read_statement
from forging import IDENTITY, graph, naive, sawtooth
from forging.grammar import NUMBERS, Grammar
from forging.naive import MOST_NEURONS, Beyond, Meaningless, Reading
from graphs import InputError, PiecewiseLinear
from graphs.architecture import Architecture
from graphs.functions.equality import differing_input
from graphs.functions.evaluate import output_function
from graphs.rationals import rational
from theorems.provers.approximation.targets import Target, size_of
from theorems.provers.bounds import piece_bound, region_bound
from theorems.provers.representation.one_layer import Lack, OneLayer, is_one_layer
from theorems.records.table import load_records

TRIES, POINTS, SAMPLES = 30, 6, 24
REALS = [*NUMBERS, "1/2", "1/3", "1/4", "3/4", "5/8", "7/3"]
SPREAD = [str(Fraction(n, 7)) for n in range(-20, 21)]
FUNCTIONS = [IDENTITY["network"], sawtooth(3)["network"]]
FUNCTIONS += [Grammar(n).member("feedforward:2", [-2, -1, 0, 1, 2]) for n in range(3)]
records = cache(load_records)


class Known(NamedTuple):
    """The most pieces or regions lie from ``lower`` to ``upper``. ``members`` are good examples."""

    lower: int
    upper: int
    members: list
    inputs: int = 1


def known(architecture):
    drawn = isinstance(architecture, dict)
    return _known(json.dumps(architecture) if drawn else architecture)


@cache
def _known(architecture):
    is_named, random = isinstance(architecture, Architecture), Grammar(0)
    shape = graph(str(architecture)) if is_named else json.loads(architecture)
    free = architecture.network() if is_named else naive.network(shape)
    inputs = [node.kind for node in free.nodes].count("input")
    if inputs > 1:
        members = [random.member(shape, SPREAD) for _ in range(8)]
        if record := is_named and records().get(architecture):
            return Known(record.lower, record.upper, members, inputs)
        lower = max(_patterns(naive.network(each), inputs) for each in members)
        return Known(lower, region_bound(free)[0], members, inputs)
    kinds = [SPREAD] * SAMPLES + [NUMBERS, [0, 1, 2], [-1, 0, 1]] * 2
    members = [random.member(shape, numbers) for numbers in kinds]
    pieces = [output_function(naive.network(each)).pieces for each in members]
    members = [members[pieces.index(max(pieces))], *members[SAMPLES:]]
    if record := is_named and records().get(architecture):
        return Known(record.lower, record.upper, members)
    return Known(max(pieces), piece_bound(free), members)


def _patterns(network, inputs):
    """How many activation patterns a cloud of points meets."""
    points = iter(np.random.default_rng(0).standard_cauchy((inputs, 3000)))
    values, signs = [], []
    for node in network.nodes:
        terms = (float(w) * values[at] for w, at in zip(node.weights, node.sources, strict=True))
        total = (
            next(points) if node.kind == "input" else sum(terms, np.full(3000, float(node.bias)))
        )
        signs += [total > 1e-7] * (node.kind == "relu")
        values.append(np.maximum(total, 0) if node.kind == "relu" else total)
    return len(np.unique(signs, axis=1).T) if signs else 1


def _known_at(at, architecture):
    return known(architecture if isinstance(architecture, dict) else at.architecture(architecture))


def _count(claim, at):
    facts, amount = _known_at(at, claim["architecture"]), at(claim["pieces"])
    is_drawn = isinstance(claim["architecture"], dict)
    is_narrowed = "given" in claim or ("on" in claim and is_drawn)
    lower = 0 if is_narrowed or (facts.inputs > 1 and "count" in claim) else facts.lower
    match claim["kind"]:
        case "at-most":
            return False if amount < lower else amount >= facts.upper or None
        case "attains":
            return False if amount > facts.upper else 0 < lower >= amount or None
        case "builds" if facts.inputs == 1:
            return output_function(naive.network(claim["network"])).pieces >= amount
        case "universal":
            one = None if is_drawn else at.architecture(claim["architecture"])
            width = int(min(max(amount, 1), 2 * MOST_NEURONS))
            if one == Architecture("feedforward", (width,)) and amount >= 2:
                return True  # a hinge for each knot, and one more for the slope
            if one == Architecture("residual", (max(width - 1, 1),)):
                return True
            return False if math.floor(amount) > facts.upper else None
    return False if amount > facts.upper else None


def _covers(outer, inner):
    """Whether the outer architecture plainly computes all that the inner does."""
    alike = (outer.kind, outer.activation, outer.inputs) == (
        inner.kind,
        inner.activation,
        inner.inputs,
    )
    if alike and len(outer.widths) == len(inner.widths) and max(outer.chains + inner.chains) == 1:
        return all(a >= b for a, b in zip(outer.widths, inner.widths, strict=True))
    is_shallow = outer == Architecture("feedforward", outer.widths[:1]) and inner.inputs == 1
    return outer == inner or (is_shallow and outer.widths[0] >= known(inner).upper)


def _includes(claim, at):
    inner, outer = (at.architecture(claim[key]) for key in ("architecture", "into"))
    if claim.keys() & {"when", "repeat", "pairs"}:
        return None
    too_many = inner.inputs == 1 and known(inner).lower > known(outer).upper
    if inner.inputs != outer.inputs or too_many:
        return False
    return _covers(outer, inner) or None


def _separation(claim, at):
    within = [*map(at.architecture, claim["within"])]
    if not at.meets(claim.get("when", "True"), claim["outside"]):
        return None
    if not 0 < at(claim.get("error", "1/2")) <= Fraction(1, 2):  # a constant is within 1/2
        return at(claim["error"]) <= 0
    return False if any(_covers(at.architecture(claim["outside"]), f) for f in within) else None


def _integral(claim, at):
    """The integral is known to six places. A condition that turns within them counts as met."""
    x, low, high = claim["over"]
    ends = float(at(low)), float(at(low) + 40 if high is None else at(high))
    cuts = [ends[0] + (ends[1] - ends[0]) * j / 8 for j in range(1, 8)]
    area = Fraction(quad(lambda t: at(claim["of"], **{x: Fraction(t)}), *ends, points=cuts)[0])
    near = [area.limit_denominator(10**4), *(area + step * Fraction(1, 10**6) for step in (-1, 1))]
    answers = {bool(at(claim["holds"], I=value)) for value in near}
    return answers.pop() if len(answers) == 1 else None


def _approximation(claim, at):
    """Held against a constant and an interpolant, which one layer makes, and against x**2."""
    one, norm = at.architecture(claim["architecture"]), claim.get("norm", "sup")
    error, times = at(claim["error"]), at(claim.get("iterate", 1))
    try:
        target = Target.read(claim["target"], claim["on"])
        function = None if target.polynomial else target.iterated(int(times), 200)
    except InputError:
        return None
    (low, high), pieces = target.on, one.widths[0] if one.activation.name == "relu" else 1
    if claim["kind"] == "approximates":
        if function and known(one).upper < function.pieces:
            return error > 0 and None
        floor = (high - low) ** 2 / (8 * known(one).upper ** 2)  # what a line errs by on x**2
        return (
            error >= (floor if (claim["target"].replace(" ", ""), norm) == ("x**2", "sup") else 0)
            and None
        )
    if function:
        middle = sum(function.image()) / 2
        sizes = {"sup": function.sup_distance, "l1": function.l1_distance}
        least = float(sizes.get(norm, function.l2_distance)(middle))
        return error <= (0 if function.pieces <= pieces else least + 1e-9) and None
    if not target.polynomial or times != 1 or one.activation.name != "relu":
        return None
    places = (low + (high - low) * Fraction(j, pieces) for j in range(pieces + 1))
    chords = PiecewiseLinear.through((x, at(claim["target"], x=x)) for x in places)
    shift = size_of(target.gaps(chords), "sup") / 2
    moved = [chords + side * Fraction(float(shift)) for side in (-1, 0, 1)]
    return error <= min(float(size_of(target.gaps(f), norm)) for f in moved) + 1e-9 and None


def _budget(claim, at):
    depth, total = int(at(claim["layers"])), int(at(claim["neurons"]))
    deep = [total // depth] * depth if depth and total >= 2 * depth else []
    reached = max(total + 1, math.prod(deep))
    return False if total and at(claim["pieces"]) < reached else None


def _agree(claim, at):
    first, second = map(naive.network, claim["networks"])
    box = [[end if end is None else rational(end) for end in side] for side in claim.get("box", [])]
    return differing_input(first, second, box or [(None, None)]) is None


def _computes(claim, at):
    """Decided for one plain hidden layer, by the prover, which shares no code with the rule."""
    if isinstance(claim["architecture"], dict) or claim.keys() & {"on", "given"}:
        return None
    one, target = at.architecture(claim["architecture"]), naive.network(claim["network"])
    if one.inputs != len(target.indices("input")):
        return claim["kind"] != "computes"
    answer = is_one_layer(one) and OneLayer(target, one, math.inf).at(one.widths[0])
    return isinstance(answer, Lack) != (claim["kind"] == "computes") if answer else None


JUDGES = dict.fromkeys(["at-most", "attains", "sloped", "crossings", "sawtooth"], _count)
JUDGES |= {"builds": _count, "universal": _count, "includes": _includes, "budget": _budget}
JUDGES |= {"agree": _agree, "computes": _computes, "cannot-compute": _computes}
JUDGES |= {"separation": _separation, "integral": _integral}
JUDGES |= dict.fromkeys(["approximates", "cannot-approximate"], _approximation)
JUDGES |= {"arithmetic": lambda claim, at: bool(at(claim["holds"]))}


def _by_second_reading(claim, at):
    is_budget = "neurons" in claim
    judge = _budget if is_budget and claim["kind"] == "at-most" else JUDGES.get(claim["kind"])
    return judge(claim, at) if judge and is_budget == (judge is _budget) else None


@cache
def _parsed(text):
    return read_statement(json.loads(text))


def _by_meaning(claim, at):
    """The kernel's own meaning, with the examples that the second reading has."""
    statement, members, inputs = _parsed(json.dumps(claim)), FUNCTIONS, 1
    if claim["kind"] in ("at-most", "builds") and "architecture" in claim:
        *_, members, inputs = _known_at(at, claim["architecture"])
        members = members if "given" in claim else members[:1]
    elif claim["kind"] not in ("arithmetic", "recurrence", "tally"):
        return None
    values = {
        **at.numbers,
        **{k: tuple(each[k] for each in at.layers) for k in at.lists if at.lists[k]},
    }
    if not free_letters(statement) <= values.keys():
        return None
    if any(values[name] % 1 for name in free_letters(statement) - reals(statement) - {*at.lists}):
        return None
    random = Grammar(0)
    points = [[*map(Fraction, random.point(inputs))] for _ in range(15 * (inputs > 1))]
    try:
        return truth(
            instance(statement, values), Examples([], [*map(read_network, members)], points)
        )
    except Inexact:
        return None
    except Invalid as error:
        if "has no value" in str(error):
            raise Meaningless from error
        return None


def outcomes(claim, values):
    """What the judges say at these values. It is nothing if the claim does not cover them."""
    at = Reading(values)
    families = [*claim.get("within", []), *(claim.get(key, "") for key in ("architecture", "into"))]
    try:
        if not at.meets(claim.get("where", "True"), *filter(None, families)):
            return set()
        return {_by_second_reading(claim, at), _by_meaning(claim, at)}
    except Meaningless:
        return {"meaningless"}
    except Beyond:
        return {None}


def _some_values(claim):
    statement, random = _parsed(json.dumps(claim)), Grammar(0)
    rivals = {"k", "w", "n", "l", "m", "v", "r"} if claim["kind"] == "separation" else set()
    names = sorted(free_letters(statement) | rivals)
    lists = [name for name in names if name.endswith("_i") and "architecture" in claim]
    real = {*map(naive.plain_name, claim.get("reals", []))}
    for _ in range(TRIES if names else 1):
        values = random.values([name for name in names if name not in lists], ())
        values |= {name: random.choices([1, 1, 2, 2, 3], k=4) for name in lists}
        yield values | {name: random.choice(REALS) for name in names if name in real}


def judge(theorem):
    """``false``, ``held`` if some judge tried it and found no fault, or else ``untried``.

    The proof serves only to say at which values a denial claims a failure.
    """
    statement = theorem["statement"]
    if statement["kind"] in ("not", "ill-posed"):
        found = outcomes(statement["of"], theorem["proof"].get("values", {}))
        if statement["kind"] == "ill-posed":
            return "held" if "meaningless" in found else "untried" if found == {None} else "false"
        return "false" if True in found or not found else "held" if False in found else "untried"
    claim = statement["of"] if statement["kind"] == "instances" else statement
    tried = []
    for values in statement.get("values") or _some_values(claim):
        if found := outcomes(claim, values):
            tried.append(found)
        if found & {False, "meaningless"}:
            return "false"
        if len(tried) == POINTS:
            break
    return "held" if tried else "untried"
