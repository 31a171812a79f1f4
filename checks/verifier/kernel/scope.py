"""The letters of a statement: which they are, what is known of them, and putting values in."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple, TypeVar, cast

from checks.verifier.errors import require
from checks.verifier.formulas.terms import (
    TRUE,
    ZERO,
    Condition,
    Product,
    Term,
    all_of,
    conjuncts,
    inside,
    is_whole,
    letters,
    product,
    rebuilt,
    substitute,
    term,
    varying,
)
from checks.verifier.formulas.values import whole
from checks.verifier.kernel.families import Budget, Family, Graph, Run
from checks.verifier.kernel.side_conditions import free_biases, free_weights
from checks.verifier.kernel.statements import (
    Approximation,
    Integral,
    Ranging,
    Recurrence,
    Separation,
    Tally,
    Values,
)

S = TypeVar("S", bound=Ranging)
T = TypeVar("T")

# These fields speak of a network or of x, and never of the statement's letters.
_SEALED = ("given", "first_layer", "target")


class Scope(NamedTuple):
    """What may be assumed: of the letters that do not vary, and besides in each repeated layer."""

    fixed: Condition = TRUE
    each_layer: Condition = TRUE
    repeats: Term = ZERO

    @classmethod
    def of(cls, statement: Ranging) -> Scope:
        networks = getattr(statement, "networks", None)
        if not isinstance(networks, Family):
            return cls(statement.where, statement.where)
        fixed = all_of(*(part for part in conjuncts(statement.where) if not varying(part)))
        return cls(fixed, statement.where & (networks.repeats >= 1), networks.repeats)

    def also(self, condition: Condition) -> Scope:
        require(not varying(condition), "a case must not differ from layer to layer")
        return Scope(self.fixed & condition, self.each_layer & condition, self.repeats)

    def of_run(self, run: Run) -> Condition:
        """What may be assumed of a layer of this run."""
        return self.each_layer if varying(run) else self.fixed & (run.count >= 1)


def reals(statement: Ranging) -> frozenset[str]:
    """The letters that range over the real numbers."""
    return getattr(statement, "reals", frozenset())


def _open_parts(statement: Ranging) -> dict[str, object]:
    return {key: part for key, part in vars(statement).items() if key not in _SEALED}


def free_letters(statement: Ranging) -> set[str]:
    """The letters that the statement ranges over, without those that it gives a meaning itself."""
    found = letters(*_open_parts(statement).values())
    match statement:
        case Separation():
            return letters(statement.where, statement.within, statement.laps)
        case Integral():
            return found - {statement.variable, "I"}
        case Recurrence():
            return found - {*statement.state, "i"}
        case Tally():
            return found & statement.reals
    return found


def own_names(statement: Ranging) -> set[str]:
    """The names that belong to the statement's networks or to its target."""
    names = letters(*(getattr(statement, key, None) for key in _SEALED))
    if isinstance(networks := getattr(statement, "networks", None), Graph):
        names |= free_weights(networks.net) | free_biases(networks.net)
    return names


def specialised(statement: S, terms: Mapping[str, Term]) -> S:
    """The statement with terms for some of its letters."""
    free, parts = free_letters(statement), _open_parts(statement)
    used = {name: terms[name] for name in free & terms.keys()}
    own = letters(*parts.values()) - free
    require(not own & letters(*used.values()), "a formula uses a letter that the lemma binds")
    return replace(statement, **{key: substitute(part, used) for key, part in parts.items()})  # type: ignore[arg-type]


def instance(statement: S, values: Values) -> S:
    """The statement at values for all its letters. Its ``where`` says whether it covers them."""
    free = free_letters(statement)
    require(free <= values.keys(), f"no value is given for {', '.join(sorted(free - {*values}))}")
    networks = getattr(statement, "networks", None)
    numbers, lists = {}, {}
    for name in free:
        given = values[name]
        varies = isinstance(networks, Family) and name.endswith("_i")
        require(isinstance(given, tuple) == varies, "a letter has a list just if it ends in _i")
        each = given if isinstance(given, tuple) else (given,)
        is_real = name in reals(statement)
        require(is_real or all(n.denominator == 1 for n in each), f"{name} must be a whole number")
        if varies:
            lists[name] = [*map(term, each)]
        else:
            numbers[name] = term(each[0])
    statement = specialised(statement, numbers)
    if not lists:
        return statement
    repeats = whole(Scope.of(statement).repeats)
    require(all(len(each) == repeats for each in lists.values()), "a list needs a value a layer")
    rows = [{name: each[place] for name, each in lists.items()} for place in range(repeats)]
    layers = [substitute(statement.where, row) for row in rows]
    return _unrolled(replace(statement, where=all_of(Scope.of(statement).fixed, *layers)), rows)


def _unrolled(value: T, rows: list[dict[str, Term]]) -> T:
    """The varying run as single layers, and each product over it written out."""
    if isinstance(value, Product):
        return cast(T, product(*(substitute(value.factor, row) for row in rows)))
    if isinstance(value, Family):
        runs: list[Run] = []
        for run in value.runs:
            layer = Run(run.width, run.chain)
            runs += [substitute(layer, row) for row in rows] if varying(run) else [run]
        return cast(T, replace(value, runs=tuple(runs), repeats=ZERO))
    return rebuilt(value, lambda part: _unrolled(part, rows))


def _is_size(*sizes: Term) -> Condition:
    return all_of(*(is_whole(size) & (size >= 1) for size in sizes))


def sizes_make_sense(value: object, scope: Scope) -> Iterator[tuple[Condition, Condition]]:
    """That all sizes in the value are whole and positive, as pairs of a goal and what is known."""
    for part in inside(value):
        if isinstance(part, Budget):
            yield _is_size(part.layers) & (part.neurons >= 0), scope.fixed
        if isinstance(part, Family):
            yield _is_size(part.inputs, part.activation.pieces, part.depth()), scope.fixed
            for run in part.runs:
                yield is_whole(run.count) & (run.count >= 0), scope.fixed
                yield _is_size(run.width, run.chain), scope.of_run(run)


def makes_sense(statement: Ranging) -> Iterator[tuple[Condition, Condition]]:
    """That the statement's sizes make sense wherever it speaks of them."""
    scope = Scope.of(statement)
    if isinstance(statement, Separation):
        yield from sizes_make_sense(statement.within, scope)
        yield from sizes_make_sense(statement.outside, scope.also(statement.when))
    else:
        yield from sizes_make_sense(statement, scope)
    if isinstance(statement, Approximation) and statement.times is not None:
        yield is_whole(statement.times) & (statement.times >= 0), scope.fixed
