"""Terms of SMT-LIB as text, and a network's values in them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial, reduce
from itertools import combinations
from math import comb

from gmpy2 import mpq

from graphs.network import Free, Network, Node, Value

ZERO, ONE = "0.0", "1.0"
_SPELT_OUT = 5_000  # choices that a count lists one by one, as the verifier does


def literal(number: mpq | int) -> str:
    size = f"{abs(number.numerator)}.0"
    size = size if number.denominator == 1 else f"(/ {size} {number.denominator}.0)"
    return f"(- {size})" if number < 0 else size


def applied(operation: str, *arguments: str) -> str:
    return f"({operation} {' '.join(arguments)})"


def total(terms: Iterable[str]) -> str:
    kept = [term for term in terms if term != ZERO] or [ZERO]
    return kept[0] if len(kept) == 1 else applied("+", *kept)


def times(first: str, second: str) -> str:
    if ZERO in (first, second):
        return ZERO
    return second if first == ONE else first if second == ONE else applied("*", first, second)


def all_of(parts: Iterable[str]) -> str:
    return applied("and true", *parts)


def any_of(parts: Iterable[str]) -> str:
    return applied("or false", *parts)


def can_spell_out(count: int, parts: Sequence[str]) -> bool:
    """Whether `at_least` needs nothing but ``and`` and ``or``."""
    return comb(len(parts), max(count, 0)) <= _SPELT_OUT


def at_least(count: int, parts: Sequence[str]) -> str:
    """That so many of the conditions hold."""
    if count <= 0:
        return "true"
    if can_spell_out(count, parts):
        return any_of(map(all_of, combinations(parts, count)))
    return applied(f"(_ at-least {count})", *parts)


def _extreme(relation: str, *terms: str) -> str:
    return reduce(lambda a, b: f"(let ((?a {a}) (?b {b})) (ite ({relation} ?a ?b) ?a ?b))", terms)


def relu(term: str) -> str:
    return _extreme(">", term, ZERO)


OPERATIONS: dict[str, Callable[..., str]] = {
    **{name: partial(applied, name) for name in ("+", "-", "*", "<", "<=", ">", ">=", "not")},
    "number": literal,
    "abs": lambda term: f"(let ((?a {term})) (ite (< ?a 0.0) (- ?a) ?a))",
    "min": partial(_extreme, "<"),
    "max": partial(_extreme, ">"),
    "==": partial(applied, "="),
    "!=": partial(applied, "distinct"),
    "integer": partial(applied, "is_int"),
    "and": lambda *parts: all_of(parts),
    "or": lambda *parts: any_of(parts),
}


def declarations(names: Iterable[str], sort: str = "Real") -> str:
    return "".join(f"(declare-const {name} {sort})\n" for name in names)


def assertions(facts: Iterable[str]) -> str:
    return "".join(f"(assert {fact})\n" for fact in facts)


def term_of(value: Value, parameters: Mapping[Free, str]) -> str:
    return parameters[value] if isinstance(value, Free) else literal(value)


def weighted(node: Node, parameters: Mapping[Free, str], sources: Iterable[str]) -> str:
    """The sum of a node's weights times these terms, one for each of its sources."""
    weights = (term_of(weight, parameters) for weight in node.weights)
    return total(map(times, weights, sources))


def output_at(network: Network, parameters: Mapping[Free, str], point: str) -> str:
    """The output of a network with one input, as one term."""
    opened = []
    for index, node in enumerate(network.nodes):
        inner = weighted(node, parameters, (f"?n{source}" for source in node.sources))
        inner = point if node.kind == "input" else total([term_of(node.bias, parameters), inner])
        opened.append(f"(let ((?n{index} {relu(inner) if node.kind == 'relu' else inner})) ")
    return f"{''.join(opened)}?n{network.indices('output')[0]}{')' * len(opened)}"
