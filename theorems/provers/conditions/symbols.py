"""What sympy objects state, as the text of a condition: relations, and symbols' assumptions."""

from __future__ import annotations

import keyword
from collections.abc import Iterator

import sympy

from graphs.assign import renamed
from graphs.convert import Graph, assumptions, from_symbolic_graph, single_symbol
from graphs.errors import InputError, shown
from graphs.network import Free, Network
from theorems.provers.conditions.language import GROUPS, NAME

_MEANINGS = {
    "positive": "{} > 0",
    "nonnegative": "{} >= 0",
    "negative": "{} < 0",
    "nonpositive": "{} <= 0",
    "zero": "{} == 0",
    "nonzero": "{} != 0",
    "integer": "integer({})",
    "noninteger": "not integer({})",
    "even": "integer({} / 2)",
    "odd": "integer(({} - 1) / 2)",
}
_JOINS = {sympy.And: " and ", sympy.Or: " or ", sympy.Add: " + ", sympy.Mul: " * "}
_CALLS = {sympy.Abs: "abs", sympy.Min: "min", sympy.Max: "max"}


def declared_graph(graph: Graph) -> tuple[Network, list[str]]:
    """An architecture, and the conditions that the assumptions on its symbols state.

    What all weights or all biases are declared to be is said once, of the group.
    """
    network, meanings = from_symbolic_graph(graph, free=True)
    declared = {free: _declared(single_symbol(symbol)) for free, symbol in meanings.items()}
    texts = []
    for group, members in network.parameter_groups().items():
        for meaning in list(declared[members[0]]) if len(members) > 1 else []:
            if all(meaning in declared[free] for free in members):
                texts.append(meaning.format(group))
                declared |= {free: [m for m in declared[free] if m != meaning] for free in members}
    names = {free: _plain_name(free, network) for free in declared if declared[free]}
    texts += [
        meaning.format(name.name) for free, name in names.items() for meaning in declared[free]
    ]
    return renamed(network, names), texts


def _plain_name(free: Free, network: Network) -> Free:
    """A name that a condition can hold, in place of one such as ``w_{1}``."""
    reserved = free.name.lower() in GROUPS or keyword.iskeyword(free.name.lower())
    if NAME.fullmatch(free.name) and not reserved:
        return free
    taken = network.free_parameters()
    name = Free(f"p{taken.index(free) + 1}")
    while name in taken:
        name = Free(name.name + "_")
    return name


def _declared(symbol: sympy.Symbol) -> list[str]:
    """A condition for each assumption, with ``{}`` for the symbol."""
    texts = []
    for stated in assumptions(symbol):
        word = stated.removeprefix("not ")
        if (meaning := _MEANINGS.get(word.removeprefix("extended_"))) is None:
            raise InputError(
                f"the symbol {symbol.name} is declared {stated}, which no side condition can "
                f"state; those that can are {', '.join(_MEANINGS)}"
            )
        texts.append(meaning if word == stated else f"not ({meaning})")
    return texts


def relation_texts(relation: object) -> Iterator[str]:
    """A sympy relation, and what its symbols are declared to be."""
    if not isinstance(relation, sympy.logic.boolalg.Boolean):
        raise InputError(f"a condition is text or a sympy relation, not {shown(relation)}")
    yield _text(relation)
    for symbol in sorted(relation.free_symbols, key=str):
        yield from (meaning.format(symbol.name) for meaning in _declared(symbol))


def _text(formula: sympy.Basic) -> str:
    if formula.is_Symbol and NAME.fullmatch(formula.name):
        return str(formula.name)
    if formula.is_Rational or formula.is_Float:
        return f"({formula})"
    if formula in (sympy.true, sympy.false):
        return str(formula)
    if isinstance(formula, sympy.Contains):
        return _membership(*formula.args)
    if isinstance(formula, sympy.Implies | sympy.Equivalent | sympy.Xor):
        return _text(formula.to_nnf())
    arguments = [_text(argument) for argument in formula.args]
    if formula.func in _JOINS:
        return f"({_JOINS[formula.func].join(arguments)})"
    if formula.is_Relational or formula.is_Pow:
        return f"({arguments[0]} {'**' if formula.is_Pow else formula.rel_op} {arguments[1]})"
    if formula.func is sympy.Not:
        return f"(not {arguments[0]})"
    if formula.func in _CALLS or formula.func == sympy.Function("f"):
        return f"{_CALLS.get(formula.func, 'f')}({', '.join(arguments)})"
    raise InputError(f"a side condition cannot hold {shown(formula)}")


def _membership(element: sympy.Expr, domain: sympy.Set) -> str:
    if domain == sympy.S.Integers:
        return f"integer({_text(element)})"
    if domain.is_FiniteSet:
        return f"({_text(element)} in ({', '.join(map(_text, domain.args))},))"
    if domain.is_Interval:
        ends = [("<" if domain.left_open else "<=", domain.start, element)]
        ends += [("<" if domain.right_open else "<=", element, domain.end)]
        steps = [(low, sign, high) for sign, low, high in ends if not (low - high).is_infinite]
        return f"({' and '.join(f'{_text(a)} {sign} {_text(b)}' for a, sign, b in steps) or True})"
    raise InputError(f"a side condition cannot hold the set {shown(domain)}")
