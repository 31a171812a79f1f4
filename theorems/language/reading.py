"""Formulas and conditions as users type them. They are parsed into terms, and never run."""

from __future__ import annotations

import ast
import re
from fractions import Fraction

from graphs.errors import InputError, located, shown
from graphs.limits import MAX_FORMULA_DEPTH, MAX_FORMULA_LENGTH, check_limit
from theorems.language.terms import (
    OPERATOR_SYNTAX,
    RELATION_SYNTAX,
    And,
    Call,
    Choice,
    Comparison,
    Condition,
    Letter,
    Negative,
    Not,
    Number,
    Operation,
    Or,
    OverLayers,
    Sum,
    Term,
    Truth,
)
from theorems.language.values import FUNCTIONS, to_sympy

_SPELLINGS = {"^": "**", "≥": ">=", "≤": "<=", "≠": "!=", "&&": " and ", "&": " and "}
_SPELLINGS |= {"\N{MINUS SIGN}": "-", "\N{MULTIPLICATION SIGN}": "*", "·": "*"}
_OPERATORS = {syntax: symbol for symbol, syntax in OPERATOR_SYNTAX.items()}
_RELATIONS = {syntax: symbol for symbol, syntax in RELATION_SYNTAX.items()}
_LETTER = re.compile(r"[A-Za-z]\w*", re.ASCII)


def formula(given: object) -> Term:
    """A term as it is, or the term that a text or a number spells."""
    if isinstance(given, Term):
        return given
    with located(f"formula {shown(str(given))}"):
        read = _term(parsed(str(given)))
        to_sympy(read)  # refuses a part that has no value, or too large a one
        return read


def condition(given: object) -> Condition:
    """A condition as it is, or the condition that a text spells. None, or no text, is true."""
    if isinstance(given, Condition):
        return given
    with located(f"condition {shown(str(given))}"):
        read = _condition(parsed("True" if given in (None, "") else str(given)))
        to_sympy(read)
        return read


def parsed(text: str) -> ast.expr:
    """Python's tree of a formula, once the other usual spellings are turned into Python's."""
    check_limit(len(text), MAX_FORMULA_LENGTH, "characters in a formula")
    if "#" in text:
        raise InputError("it cannot be read: # has no meaning in a formula")
    for spelling, plain in _SPELLINGS.items():
        text = text.replace(spelling, plain)
    text = re.sub(r"(?<![=<>!])=(?!=)", "==", " ".join(text.split()))
    text = re.sub(r"(?<![\w.])\d*\.\d+(?![\w.])", lambda found: f"({Fraction(found[0])})", text)
    if re.search(r"(?<![\w.])[\d.]+[A-Za-z(]|\)\(", text):
        raise InputError("write each product with *, as in 2*k, and each power of ten as 10**3")
    try:
        tree = ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise InputError(f"it cannot be read: {getattr(error, 'msg', 'too deep')}") from None
    check_limit(_depth(tree), MAX_FORMULA_DEPTH, "levels of nesting in a formula")
    return tree


def _depth(node: ast.AST) -> int:
    level, depth = [node], 0
    while level := [child for part in level for child in ast.iter_child_nodes(part)]:
        depth += 1
    return depth


def _term(node: ast.expr) -> Term:
    match node:
        case ast.Constant(number) if type(number) is int:
            return Number(number)
        case ast.Name(name) if _LETTER.fullmatch(name):
            return Letter(name)
        case ast.UnaryOp(ast.USub(), operand):
            return Negative(_term(operand))
        case ast.BinOp(left, syntax, right) if type(syntax) in _OPERATORS:
            return Operation(_OPERATORS[type(syntax)], _term(left), _term(right))
        case ast.IfExp(test, then, otherwise):
            return Choice(_term(then), _condition(test), _term(otherwise))
        case ast.Call(ast.Name(name), arguments, []) if name in {*FUNCTIONS, "sqrt", "prod", "sum"}:
            return _call(name, tuple(map(_term, arguments)))
    raise InputError(
        f"{shown(ast.unparse(node))} is not a number, a letter, arithmetic, or one of "
        f"{', '.join(FUNCTIONS)}, sqrt, prod, sum"
    )


def _call(name: str, arguments: tuple[Term, ...]) -> Term:
    match name, arguments:
        case "sqrt", (argument,):
            return Operation("**", argument, Operation("/", Number(1), Number(2)))
        case "prod", (factor,):
            return OverLayers(factor)
        case "sum", (summand, Letter(index), low, high):
            return Sum(summand, index, low, high)
        case "sum", _:
            raise InputError("write a sum as sum(FORMULA, LETTER, FIRST, LAST)")
    wanted = FUNCTIONS[name].arguments if name in FUNCTIONS else 1
    if len(arguments) == wanted or (wanted is None and len(arguments) > 1):
        return Call(name, arguments)
    count = {None: "two or more arguments", 1: "one argument"}.get(wanted, f"{wanted} arguments")
    raise InputError(f"{name} takes {count}, not {len(arguments)}")


def _condition(node: ast.expr) -> Condition:
    match node:
        case ast.Constant(bool(truth)):
            return Truth(truth)
        case ast.UnaryOp(ast.Not(), operand):
            return Not(_condition(operand))
        case ast.BoolOp(ast.Or(), parts):
            return Or(tuple(map(_condition, parts)))
        case ast.BoolOp(ast.And(), parts) | ast.Tuple(parts) if len(parts) > 1:
            return And(tuple(map(_condition, parts)))
        case ast.Compare(left, syntax, rest) if all(type(each) in _RELATIONS for each in syntax):
            relations = tuple(_RELATIONS[type(each)] for each in syntax)
            return Comparison(tuple(map(_term, [left, *rest])), relations)
    raise InputError(f"{shown(ast.unparse(node))} is not a condition, such as k >= 2")
