"""Statements from JSON. Each kind takes its keys, and any other key is refused."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import cast

from checks.verifier.errors import Invalid, require
from checks.verifier.exact.network import inputs
from checks.verifier.exact.polyline import LINE, Interval
from checks.verifier.formulas.terms import (
    ONE,
    TRUE,
    ZERO,
    Condition,
    Letter,
    Product,
    Term,
    all_of,
    inside,
    letters,
    replaced,
    term,
    varying,
)
from checks.verifier.formulas.text import LETTER, Grammar
from checks.verifier.kernel import statements as s
from checks.verifier.kernel.families import Budget, Family, Graph, Networks, Run
from checks.verifier.kernel.meaning import UNIT
from checks.verifier.kernel.scope import free_letters, own_names
from checks.verifier.kernel.side_conditions import WORDS, free_biases, free_weights
from checks.verifier.kernel.tallies import germ, summands
from checks.verifier.kernel.wiring import template
from checks.verifier.reading.fields import Fields, as_list, as_object, as_text, rational
from checks.verifier.reading.networks import read_family, read_network

_PLAIN = Grammar()


def _where(fields: Fields) -> Condition:
    return _PLAIN.condition(fields.take("where", "True"))


def _optional(fields: Fields, key: str) -> Term | None:
    return _PLAIN.term(fields.take(key)) if key in fields else None


def _choice(fields: Fields, key: str, *allowed: str) -> str:
    """One of the allowed words. The first is meant if the key is absent."""
    word = fields.take(key, allowed[0])
    require(word in allowed, f"{key} is one of {', '.join(allowed)}, not {word!r}")
    return str(word)


def _networks(fields: Fields) -> tuple[Networks, Condition]:
    """An ``architecture``, or a budget of ``layers`` and ``neurons``, and the values of letters."""
    if "neurons" in fields:
        return Budget(*(_PLAIN.term(fields.take(key)) for key in ("layers", "neurons"))), _where(
            fields
        )
    architecture = fields.take("architecture")
    if isinstance(architecture, dict):
        return Graph(read_network(architecture, free=True)), _where(fields)
    family, bare = read_family(architecture)
    return family, _where(fields) & bare


def _has_one_input(networks: Networks) -> bool:
    if isinstance(networks, Graph):
        return inputs(networks.net) == 1
    return isinstance(networks, Budget) or networks.inputs == ONE


def _amount(data: object, networks: Networks, where: Condition) -> Term:
    """A formula in which letters that vary stand inside ``prod`` only."""
    repeats = networks.repeats if isinstance(networks, Family) else ZERO
    amount = Grammar(repeats=repeats).term(data)
    outside = replaced(amount, {part: ONE for part in inside(amount) if isinstance(part, Product)})
    require(not varying(outside), "a letter that ends in _i stands outside the repeated layers")
    alone = repeats == ZERO and varying(networks, amount, where)
    require(not alone, "a letter ends in _i, but no layer repeats")
    return amount


def _ends(data: object) -> Interval:
    low, high = (None if end is None else rational(end) for end in as_list(data, "an interval", 2))
    return low, high


def _interval(fields: Fields, networks: Networks) -> Interval:
    if "on" not in fields:
        return LINE
    low, high = _ends(fields.take("on"))
    require(low is None or high is None or low < high, "the interval has no length")
    require(_has_one_input(networks), "an interval needs one input")
    return low, high


def _given(fields: Fields, networks: Networks) -> Condition:
    given = Grammar(output=True).condition(fields.take("given", "True"))
    if (names := letters(given) - WORDS) and not letters(networks):
        graph = template(networks)
        unknown = sorted(names - free_weights(graph) - free_biases(graph))
        require(not unknown, f"the architecture has no parameter {', '.join(unknown)}")
    return given


def _is_linear(fields: Fields, networks: Networks) -> bool:
    linear = _choice(fields, "count", "activation", "linear") == "linear"
    if isinstance(networks, Family) and networks.activation.name == "maxout":
        plain = _has_one_input(networks) or networks.activation.pieces == term(2)
        require(linear or plain, "of maxout above rank 2, only linear regions are counted")
    return linear


def _count(kind: type[s.AtMost | s.Reaches], fields: Fields) -> s.Ranging:
    networks, where = _networks(fields)
    amount = _amount(fields.take("pieces"), networks, where)
    given, on, linear = (
        _given(fields, networks),
        _interval(fields, networks),
        _is_linear(fields, networks),
    )
    return kind(networks, amount, given=given, on=on, linear=linear, where=where)


def _measured(measure: s.Measure, fields: Fields) -> s.Ranging:
    networks, where = _networks(fields)
    require(_has_one_input(networks), "this count needs one input")
    return s.Reaches(
        networks, _amount(fields.take("pieces"), networks, where), measure, where=where
    )


def _neuron(fields: Fields) -> s.Ranging:
    """A neuron of layer i, after layers of widths m_i, is a network whose last layer is itself."""
    m, i = Letter("m_i"), Letter("i")
    family, where = (
        Family("feedforward", (Run(m, ONE, i - 1), Run(ONE, ONE)), i - 1),
        (i >= 1) & (m >= 1),
    )
    return s.AtMost(family, _amount(fields.take("pieces"), family, where), where=where)


def _one_architecture(fields: Fields) -> Networks:
    networks, where = _networks(fields)
    require(where == TRUE and not letters(networks), "expected one architecture, without letters")
    return networks


def _builds(fields: Fields) -> s.Ranging:
    networks, network = _one_architecture(fields), read_network(fields.take("network"))
    return s.Builds(
        networks, network, _PLAIN.term(fields.take("pieces")), _is_linear(fields, networks)
    )


def _computes(kind: type[s.Computes | s.CannotCompute], fields: Fields) -> s.Ranging:
    (networks, where), target = _networks(fields), read_network(fields.take("network"))
    require(not varying(networks, where), "the layers must not vary")
    given, on = _given(fields, networks), _interval(fields, networks)
    require(on == LINE or inputs(target) == 1, "an interval needs one input")
    return kind(networks, target, given, on, where=where)


def _agree(fields: Fields) -> s.Ranging:
    first, second = map(read_network, as_list(fields.take("networks"), "networks", 2))
    require(inputs(first) == inputs(second), "the networks have different numbers of inputs")
    sides = as_list(fields.take("box"), "box", inputs(first)) if "box" in fields else []
    box = tuple(map(_ends, sides))
    require(all(a is None or b is None or a <= b for a, b in box), "the box is empty")
    return s.Agree(first, second, box)


def _universal(fields: Fields) -> s.Ranging:
    networks, where = _networks(fields)
    require(
        isinstance(networks, Family) and _has_one_input(networks), "expected a family of one input"
    )
    on_line = _choice(fields, "domain", "interval", "line") == "line"
    return s.Universal(
        networks, _amount(fields.take("pieces"), networks, where), on_line, where=where
    )


def _includes(fields: Fields) -> s.Ranging:
    (inner, bare), (outer, also_bare) = (
        read_family(fields.take(key)) for key in ("architecture", "into")
    )
    where, first_layer = (
        _where(fields) & bare & also_bare,
        _PLAIN.condition(fields.take("when", "True")),
    )
    require(not varying(outer) or outer.repeats == inner.repeats, "letters vary over unlike layers")
    require(
        inner.repeats != ZERO or not varying(where), "a letter ends in _i, but no layer repeats"
    )
    named = all(re.fullmatch(r"[ab][1-9]\d*", name) for name in letters(first_layer))
    require(named, "when speaks of the first neurons' a1, b1, a2, ... only")
    repeat, pairs = _PLAIN.term(fields.take("repeat", 1)), _optional(fields, "pairs")
    require(not varying(repeat, pairs), "repeat and pairs must not vary from layer to layer")
    linked_relus = (outer.kind, outer.activation.name) == ("linked", "relu")
    in_pairs = linked_relus and outer.runs[0].chain == term(2)
    require(pairs is None or in_pairs, "pairs needs a first layer of linked pairs of ReLUs")
    return s.Includes(inner, outer, first_layer, repeat, pairs, where=where)


def _target(data: object) -> Term:
    target = _PLAIN.term(data)
    require(letters(target) <= {"x"}, "the target is a formula in x")
    return target


def _norm(fields: Fields) -> s.Norm:
    return cast(s.Norm, _choice(fields, "norm", "sup", "l1", "l2"))


def _approximation(kind: type[s.Approximation], fields: Fields) -> s.Ranging:
    networks, where = _networks(fields)
    low, high = _interval(fields, networks)
    if low is None or high is None:
        raise Invalid("an error is measured on a bounded interval")
    norm = _norm(fields)
    error, times = _amount(fields.take("error"), networks, where), _optional(fields, "iterate")
    require(not varying(times), "the number of iterations must not vary from layer to layer")
    return kind(
        networks, _target(fields.take("target")), (low, high), norm, error, times, where=where
    )


def _integrated_error(kind: type[s.Approximation], fields: Fields) -> s.Ranging:
    """The integral from 0 to 1 of the error's first or second ``power``."""
    (networks, where), power = _networks(fields), fields.take("power")
    require(type(power) is int and power in (1, 2), "the power is 1 or 2")
    require(_has_one_input(networks), "an error is measured for one input")
    target, error = _target(fields.take("function")), _amount(fields.take("error"), networks, where)
    norm: s.Norm = "l1" if power == 1 else "squared"
    times = _optional(fields, "times")
    require(not varying(times), "the number of iterations must not vary from layer to layer")
    return kind(networks, target, UNIT, norm, error, times, where=where)


def _separation(fields: Fields) -> s.Ranging:
    members = [read_family(each) for each in as_list(fields.take("within"), "within")]
    outside, bare = read_family(fields.take("outside"))
    where = all_of(_where(fields), *(bare for _, bare in members))
    when = _PLAIN.condition(fields.take("when", "True")) & bare
    require(members and "domain" in fields, "a separation needs a family within, and a domain")
    on_line = _choice(fields, "domain", "interval", "line") == "line"
    within = tuple(family for family, _ in members)
    statement = s.Separation(
        within, outside, when, on_line, _optional(fields, "sawtooth"), where=where
    )
    if "error" in fields:
        require(not on_line and statement.laps is None, "an error is measured on [0, 1]")
        require(all(map(_has_one_input, (*within, outside))), "an error needs one input")
        statement = replace(statement, error=_PLAIN.term(fields.take("error")), norm=_norm(fields))
    require(not varying(statement), "the layers of a separation must not vary")
    return statement


def _names(data: object, what: str, pattern: re.Pattern[str] = LETTER) -> list[str]:
    names = [as_text(name, f"each of {what}") for name in as_list(data, what)]
    require(all(map(pattern.fullmatch, names)), f"{what} must be plain letters")
    return names


def _reals(fields: Fields) -> frozenset[str]:
    return frozenset(_names(fields.take("reals", []), "reals"))


def _arithmetic(fields: Fields) -> s.Ranging:
    return s.Arithmetic(
        _PLAIN.condition(fields.take("holds")), _reals(fields), where=_where(fields)
    )


def _integral(fields: Fields) -> s.Ranging:
    variable, low, high = as_list(fields.take("over"), "over", 3)
    (x,), holds = _names([variable], "the variable"), _PLAIN.condition(fields.take("holds"))
    ends = _PLAIN.term(low), None if high is None else _PLAIN.term(high)
    integrand, where = _PLAIN.term(fields.take("of")), _where(fields)
    require(x not in letters(where, ends, holds) | {"I"}, f"{x} stands outside the integrand")
    require("I" not in letters(where, ends, integrand), "the letter I stands for the integral")
    return s.Integral(integrand, x, *ends, holds, _reals(fields), where=where)


def _recurrence(fields: Fields) -> s.Ranging:
    first, then = (as_object(fields.take(key), key) for key in ("start", "step"))
    require(first.keys() == then.keys(), "each letter of the state needs a start and a step")
    state, where, reals = tuple(_names([*first], "the state")), _where(fields), _reals(fields)
    start, step = (tuple(_PLAIN.term(each[name]) for name in state) for each in (first, then))
    require("i" not in state, "the letter i counts the steps")
    require(
        not (letters(where, start) | reals) & {"i", *state},
        "the start or its conditions depend on the state",
    )
    holds, width = _PLAIN.condition(fields.take("holds")), _optional(fields, "width")
    return s.Recurrence(state, start, step, holds, reals, width, where=where)


def _function(data: object, earlier: list[str], reals: frozenset[str]) -> s.Function:
    """One of [name], [name, formula] and [name, outer, inner]."""
    match as_list(data, "a function"):
        case [str(name)]:
            return s.Function(name)
        case [str(name), formula] if letters(_PLAIN.term(formula)) <= {*earlier, *reals}:
            return s.Function(name, _PLAIN.term(formula))
        case [str(name), str(outer), str(inner)] if inner in earlier and outer in (
            *earlier,
            "relu",
        ):
            return s.Function(name, composed_of=(outer, inner))
    raise Invalid("a function is made of unknown functions")


def _tally(fields: Fields) -> s.Ranging:
    where, reals, functions = _where(fields), _reals(fields), list[s.Function]()
    for each in as_list(fields.take("functions"), "functions"):
        functions.append(_function(each, [f.name for f in functions], reals))
    tests = as_object(fields.take("counts", {}), "counts")
    counts = tuple((name, _PLAIN.condition(test)) for name, test in tests.items())
    names = [*(f.name for f in functions), *tests, *reals, "relu"]
    require(
        len(set(_names(names, "names", re.compile("[a-z][a-z0-9]*")))) == len(names),
        "a name is used twice",
    )
    require(letters(where) <= reals, "only parameters take conditions")
    germs = letters(*(germ(f.name) for f in functions))
    require(
        letters(counts) <= germs | reals, "a count may look only at the functions and their slopes"
    )
    tally = s.Tally(
        tuple(functions), counts, _PLAIN.condition(fields.take("holds")), reals, where=where
    )
    totals = {*summands(tally), *(f"{f.name}_flat" for f in functions), *reals}
    require(letters(tally.holds) <= totals, "a tally speaks of counts and parameters only")
    return tally


def read_values(data: object) -> s.Values:
    """A number for each letter, or a list for one that varies."""
    return {
        name: tuple(map(rational, given)) if isinstance(given, list) else rational(given)
        for name, given in as_object(data, "values").items()
    }


def _inner(fields: Fields) -> s.Ranging:
    inner = read_statement(fields.take("of"))
    if not isinstance(inner, s.Ranging):
        raise Invalid("a statement about a statement about a statement is not read")
    return inner


def _instances(fields: Fields) -> s.Statement:
    inner, values = (
        _inner(fields),
        tuple(map(read_values, as_list(fields.take("values"), "values"))),
    )
    require(values, "no instance is listed")
    require(
        all(each.keys() == free_letters(inner) for each in values),
        "an instance needs a value for each letter, and no other",
    )
    return s.Instances(inner, values)


READERS: dict[str, Callable[[Fields], s.Statement]] = {
    "at-most": partial(_count, s.AtMost),
    "budget": partial(_count, s.AtMost),
    "neuron": _neuron,
    "attains": partial(_count, s.Reaches),
    "sloped": partial(_measured, "sloped"),
    "crossings": partial(_measured, "crossings"),
    "sawtooth": partial(_measured, "laps"),
    "builds": _builds,
    "computes": partial(_computes, s.Computes),
    "cannot-compute": partial(_computes, s.CannotCompute),
    "agree": _agree,
    "universal": _universal,
    "includes": _includes,
    "separation": _separation,
    "approximates": partial(_approximation, s.Approximates),
    "cannot-approximate": partial(_approximation, s.CannotApproximate),
    "error-at-most": partial(_integrated_error, s.Approximates),
    "error-at-least": partial(_integrated_error, s.CannotApproximate),
    "arithmetic": _arithmetic,
    "integral": _integral,
    "recurrence": _recurrence,
    "tally": _tally,
    "not": lambda fields: s.Not(_inner(fields)),
    "ill-posed": lambda fields: s.IllPosed(_inner(fields)),
    "instances": _instances,
}


def read_statement(data: object) -> s.Statement:
    """The statement that a JSON object makes."""
    with Fields(data, "a statement") as fields:
        kind = as_text(fields.take("kind"), "the kind of a statement")
        require(kind in READERS, f"unknown kind of statement {kind!r}")
        statement = READERS[kind](fields)
    if isinstance(statement, s.Ranging):
        clash = sorted(free_letters(statement) & own_names(statement))
        require(not clash, f"{', '.join(clash)} would be both a letter and a part of a network")
    return statement
