"""Side conditions from text or from sympy. Text is parsed, and never run."""

from __future__ import annotations

import ast
import os
import re
from collections.abc import Iterable, Iterator, Sequence, Sized
from itertools import pairwise
from typing import TYPE_CHECKING, cast

from gmpy2 import mpq

from graphs.disk import PathLike
from graphs.errors import InputError, located, shown
from graphs.formats.files import read_architecture
from graphs.functions.pwl import LINE
from graphs.limits import (
    MAX_CONDITION_LENGTH,
    MAX_CONDITION_POWER,
    MAX_FORMULA_DEPTH,
    MAX_POWER_BITS,
    check_limit,
)
from graphs.network import Network
from graphs.rationals import ONE, ZERO, Interval, parse_domain, rational
from theorems.provers.conditions.language import (
    EXACT,
    GROUPS,
    NAME,
    NO_CONDITION,
    Apply,
    Formula,
    Given,
    Output,
    Requirement,
    parts,
    value,
)

if TYPE_CHECKING:
    from graphs.convert import Graph

_RELATIONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_SIGNS = str.maketrans({"^": "**", "≤": "<=", "≥": ">=", "≠": "!=", "\N{MINUS SIGN}": "-"})
_WORDS = re.compile(rf"\b(and|or|not|in|abs|min|max|integer|{'|'.join(GROUPS)})\b", re.IGNORECASE)
_LONE_EQUALS = re.compile(r"(?<![=!<>])=(?![=<>])")


def read_given(given: object) -> Given:
    """One condition, as text or a sympy relation, or a list of conditions that must all hold."""
    if isinstance(given, Given):
        return given
    trees = [tree for text in _texts(given) for tree in _conjuncts(_syntax(text))]
    trees = list({ast.dump(tree): tree for tree in trees}.values())
    if not trees:
        return NO_CONDITION
    text = " and ".join(
        f"({ast.unparse(tree)})"
        if trees[1:] and isinstance(tree, ast.BoolOp)
        else ast.unparse(tree)
        for tree in trees
    )
    check_limit(len(text), MAX_CONDITION_LENGTH, "characters in a condition")
    formulas: list[Formula] = []
    for tree in trees:
        with located(f"condition {shown(ast.unparse(tree))}"):
            formulas += _split(_condition(tree))
    return Given(text, tuple(map(Requirement, formulas)))


def read_on(on: object) -> Interval:
    """An interval as a pair or as ``"LO:HI"``. None is the whole line."""
    if on is None:
        return LINE
    if isinstance(on, str):
        return parse_domain(on)
    if not isinstance(on, Sized):
        raise InputError(f"an interval is a pair (low, high), not {shown(on)}")
    from graphs.operations import exact_interval

    return exact_interval(cast(Sequence[object], on))


def read_declared(architecture: Graph | PathLike) -> tuple[Network, list[str]]:
    """An architecture, and the conditions that the assumptions on a graph's symbols state."""
    if isinstance(architecture, str | os.PathLike):
        return read_architecture(architecture), []
    from theorems.provers.conditions.symbols import declared_graph

    return declared_graph(architecture)


def _texts(given: object) -> Iterator[str]:
    if isinstance(given, str):
        yield given
    elif isinstance(given, bool):
        raise InputError(
            f"the condition is Python's {given}, which == and != give between sympy formulas: "
            "write sympy.Eq or sympy.Ne, or give the condition as text"
        )
    elif isinstance(given, Iterable):
        for each in given:
            yield from _texts(each)
    elif given is not None:
        from theorems.provers.conditions.symbols import relation_texts

        yield from relation_texts(given)


def _syntax(text: str) -> ast.expr:
    """The tree of a condition as people type it, in the one spelling that certificates use."""
    with located(f"condition {shown(text)}"):
        check_limit(len(text), MAX_CONDITION_LENGTH, "characters in a condition")
        plain = " ".join(text.replace("\N{BYTE ORDER MARK}", "").translate(_SIGNS).split())
        plain = _LONE_EQUALS.sub("==", _WORDS.sub(lambda word: word[0].lower(), plain))
        if not plain.isascii() or "#" in plain:
            raise InputError("it holds a character that no condition has")
        try:
            tree = ast.parse(plain, mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise InputError("write a comparison, as in weights >= 0 or f(0) == 1") from None
        check_limit(_depth(tree), MAX_FORMULA_DEPTH, "levels of nesting in a condition")
        spelt: ast.expr = _Spelling(plain).visit(tree)
        return spelt


def _depth(tree: ast.AST) -> int:
    level, depth = [tree], 0
    while level:
        level, depth = [child for node in level for child in ast.iter_child_nodes(node)], depth + 1
    return depth


class _Spelling(ast.NodeTransformer):
    """Decimals become fractions, a finite set a tuple, and ``not in`` the ``not`` of ``in``.

    sympy's ``&``, ``|`` and ``~`` become words.
    """

    def __init__(self, source: str) -> None:
        self.source = source

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        if not isinstance(node.value, float):
            return node
        number = rational(self.source[node.col_offset : node.end_col_offset])
        return ast.parse(str(number), mode="eval").body

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.Invert):
            return ast.UnaryOp(ast.Not(), node.operand)
        return node.operand if isinstance(node.op, ast.UAdd) else node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        join = {ast.BitAnd: ast.And(), ast.BitOr: ast.Or()}.get(type(node.op))
        return ast.BoolOp(join, [node.left, node.right]) if join else node

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        match node:
            case ast.Compare(left, [ast.In() | ast.NotIn() as op], [ast.List()]):
                raise InputError("write a finite set as (0, 1), and a range as 0 <= weights <= 1")
            case ast.Compare(left, [ast.In() | ast.NotIn() as op], [right]):
                members = right.elts if isinstance(right, ast.Tuple | ast.Set) else [right]
                inside = ast.Compare(left, [ast.In()], [ast.Tuple(members, ast.Load())])
                return inside if isinstance(op, ast.In) else ast.UnaryOp(ast.Not(), inside)
        return node


def _conjuncts(tree: ast.expr) -> list[ast.expr]:
    if isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.And):
        return [each for part in tree.values for each in _conjuncts(part)]
    if isinstance(tree, ast.Tuple) and tree.elts:  # conditions with commas between them
        return [each for part in tree.elts for each in _conjuncts(part)]
    return [tree]


def _split(formula: Formula) -> list[Formula]:
    """The steps of a chain of comparisons are requirements of their own."""
    if isinstance(formula, Apply) and formula.operation == "and":
        return list(formula.arguments)
    return [formula]


def _condition(node: ast.expr) -> Formula:
    match node:
        case ast.Constant(bool(truth)):
            return Apply("==", (ZERO, ZERO if truth else ONE))
        case ast.BoolOp(op, parts):
            return Apply("and" if isinstance(op, ast.And) else "or", tuple(map(_condition, parts)))
        case ast.UnaryOp(ast.Not(), part):
            return Apply("not", (_condition(part),))
        case ast.Call(ast.Name("integer"), [number], []):
            return Apply("integer", (_term(number),))
        case ast.Compare(left, [ast.In()], [ast.Tuple(members)]):
            return Apply("or", tuple(Apply("==", (_term(left), _term(each))) for each in members))
        case ast.Compare(left, ops, rest) if all(type(op) in _RELATIONS for op in ops):
            steps = zip(ops, pairwise(map(_term, [left, *rest])), strict=True)
            chain = tuple(Apply(_RELATIONS[type(op)], sides) for op, sides in steps)
            return chain[0] if len(chain) == 1 else Apply("and", chain)
    raise InputError(
        f"{shown(ast.unparse(node))} is no condition; write comparisons, `in (...)` or "
        "integer(...), joined by and, or, not"
    )


def _term(node: ast.expr) -> Formula:
    match node:
        case ast.Constant(number) if type(number) is int:
            return mpq(number)
        case ast.Name(name) if NAME.fullmatch(name):
            return name
        case ast.UnaryOp(ast.USub(), operand):
            return _folded("*", -ONE, _term(operand))
        case ast.BinOp(left, ast.Add(), right):
            return _folded("+", _term(left), _term(right))
        case ast.BinOp(left, ast.Sub(), right):
            return _folded("-", _term(left), _term(right))
        case ast.BinOp(left, ast.Mult(), right):
            return _folded("*", _term(left), _term(right))
        case ast.BinOp(left, ast.Div(), right):
            if (divisor := _number(right, "a divisor")) == 0:
                raise InputError("it divides by zero")
            return _folded("*", 1 / divisor, _term(left))
        case ast.BinOp(left, ast.Pow(), right):
            return _power(_term(left), _number(right, "an exponent"))
        case ast.Call(ast.Name("abs"), [operand], []):
            return _folded("abs", _term(operand))
        case ast.Call(ast.Name("min" | "max" as name), [_, _, *_] as operands, []):
            return _folded(name, *map(_term, operands))
        case ast.Call(ast.Name("f"), [point], []):
            return Output(_number(point, "the point of f"))
    raise InputError(
        f"{shown(ast.unparse(node))} is no term; terms are made of numbers, parameters, "
        f"{', '.join(GROUPS)} and f(NUMBER), with + - * / ** and abs, min, max of two or more"
    )


def _folded(operation: str, *arguments: Formula) -> Formula:
    formula = Apply(operation, arguments)
    return value(formula, {}, EXACT) if all(isinstance(a, mpq) for a in arguments) else formula


def _number(node: ast.expr, what: str) -> mpq:
    if not isinstance(number := _term(node), mpq):
        raise InputError(f"{what} must be a number, not {shown(ast.unparse(node))}")
    return number


def _power(base: Formula, exponent: mpq) -> Formula:
    whole = exponent.denominator == 1
    if isinstance(base, mpq) and whole and (base != 0 or exponent >= 0):
        bits = base.numerator.bit_length() + base.denominator.bit_length()
        check_limit(bits * abs(exponent), MAX_POWER_BITS, "bits in a power")
        return base ** int(exponent)
    if not whole or not 1 <= exponent <= MAX_CONDITION_POWER:
        raise InputError(f"an exponent must be a whole number from 1 to {MAX_CONDITION_POWER}")
    size = int(exponent) * sum(1 for _ in parts(base))
    check_limit(size, MAX_CONDITION_LENGTH, "terms in a power that is multiplied out")
    return Apply("*", (base,) * int(exponent))
