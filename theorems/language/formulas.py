"""Formulas and conditions as users type them. They are parsed and walked, and never run."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import lru_cache
from math import comb
from typing import Any

import sympy

from graphs.errors import InputError, located, shown
from graphs.limits import MAX_FORMULA_DEPTH, MAX_FORMULA_LENGTH, MAX_POWER_BITS, check_limit

# A letter that ends in _i has a list of values, one for each repeated layer.
Values = Mapping[str, Any]

_SPELLINGS = {"^": "**", "≥": ">=", "≤": "<=", "≠": "!=", "&&": " and ", "&": " and "}
_SPELLINGS |= {"\N{MINUS SIGN}": "-", "\N{MULTIPLICATION SIGN}": "*", "·": "*"}
_OPERATORS: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: lambda a, b: sympy.floor(a / b),
    ast.Mod: lambda a, b: sympy.nan if b == 0 else sympy.Mod(a, b),
}
_COMPARISONS: dict[type[ast.AST], Any] = {ast.Eq: sympy.Eq, ast.NotEq: sympy.Ne, ast.Lt: sympy.Lt}
_COMPARISONS |= {ast.LtE: sympy.Le, ast.Gt: sympy.Gt, ast.GtE: sympy.Ge}


class UndefinedError(InputError):
    """The formula has no value here."""


class TooLargeError(InputError):
    """The formula's value is past the limit here."""


class _OverLayers(sympy.Function):  # type: ignore[misc]
    def _latex(self, printer: Any) -> str:
        return rf"\prod_i \left({printer.doprint(self.args[0])}\right)"


def _binomial_sum(m: Any, n: Any) -> Any:
    j = sympy.Symbol("j")
    total = sympy.Sum(sympy.binomial(m, j), (j, 0, n))
    if not (m.is_number and n.is_number):
        return total
    if max(m, n) > 10_000:
        raise TooLargeError("binomial_sum takes numbers up to 10,000")
    whole = range(int(n) + 1)
    return sympy.Integer(sum(comb(int(m), i) for i in whole)) if min(m, n) >= 0 else sympy.nan


_FUNCTIONS: dict[tuple[str, int], Callable[..., Any]] = {
    ("relu", 1): lambda x: sympy.Max(x, 0),
    ("abs", 1): sympy.Abs,
    ("floor", 1): sympy.floor,
    ("ceil", 1): sympy.ceiling,
    ("min", 2): sympy.Min,
    ("max", 2): sympy.Max,
    ("binomial_sum", 2): _binomial_sum,
    ("prod", 1): _OverLayers,
}


def _power(base: Any, exponent: Any) -> Any:
    if base.is_number and exponent.is_number and base not in (0, 1, -1):
        size = max(abs(base.p), base.q) if base.is_Rational else sympy.ceiling(abs(base)) + 1
        if abs(exponent) * int(size).bit_length() > MAX_POWER_BITS:
            raise TooLargeError(f"a power has more than {MAX_POWER_BITS:,} bits")
    return base**exponent


def each_layer(values: Values) -> list[Values] | None:
    """The values in each repeated layer, if they are known."""
    lists = {name: given for name, given in values.items() if isinstance(given, list)}
    rows = zip(*lists.values(), strict=True)
    return [{**values, **dict(zip(lists, row, strict=True))} for row in rows] if lists else None


def _number(node: ast.expr, values: Values) -> Any:
    match node:
        case ast.Constant(number) if type(number) is int:
            return sympy.Integer(number)
        case ast.Name(name) if re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII):
            return sympy.Rational(values[name]) if name in values else sympy.Symbol(name, real=True)
        case ast.UnaryOp(ast.USub(), operand):
            return -_number(operand, values)
        case ast.BinOp(left, op, right) if type(op) in (*_OPERATORS, ast.Pow):
            result = _OPERATORS.get(type(op), _power)(_number(left, values), _number(right, values))
        case ast.IfExp(test, body, orelse):
            if (truth := _condition(test, values)) in (sympy.true, sympy.false):
                return _number(body if truth else orelse, values)
            return sympy.Piecewise((_number(body, values), truth), (_number(orelse, values), True))
        case ast.Call(ast.Name("prod"), [factor], []) if (layers := each_layer(values)) is not None:
            return sympy.Mul(*(_number(factor, layer) for layer in layers))
        case ast.Call(ast.Name(name), args, []) if (name, len(args)) in _FUNCTIONS:
            result = _FUNCTIONS[name, len(args)](*(_number(arg, values) for arg in args))
        case _:
            raise InputError(
                f"{shown(ast.unparse(node))} is not a number, a letter, arithmetic, or one of "
                f"sqrt, {', '.join(name for name, _ in _FUNCTIONS)}"
            )
    if result.has(sympy.nan, sympy.zoo) or (result.is_number and not result.is_real):
        raise UndefinedError(f"{ast.unparse(node)} has no value")
    return result


def _condition(node: ast.expr, values: Values) -> Any:
    match node:
        case ast.Constant(bool(truth)):
            return sympy.true if truth else sympy.false
        case ast.UnaryOp(ast.Not(), operand):
            return sympy.Not(_condition(operand, values))
        case ast.BoolOp(op, parts):
            join = sympy.And if isinstance(op, ast.And) else sympy.Or
            result = join()
            for part in parts:
                if (result := join(result, _condition(part, values))) == sympy.Not(join()):
                    break
            return result
        case ast.Compare(left, ops, rest) if all(type(op) in _COMPARISONS for op in ops):
            sides = [_number(side, values) for side in (left, *rest)]
            steps = zip(sides, ops, sides[1:], strict=False)
            return sympy.And(*(_COMPARISONS[type(op)](a, b) for a, op, b in steps))
    raise InputError(f"{shown(ast.unparse(node))} is not a condition, such as k >= 2")


def _is_condition(node: ast.expr) -> bool:
    match node:
        case ast.BoolOp() | ast.Compare() | ast.UnaryOp(ast.Not()) | ast.Constant(bool()):
            return True
    return False


def _depth(node: ast.AST) -> int:
    level, depth = [node], 0
    while level := [child for part in level for child in ast.iter_child_nodes(part)]:
        depth += 1
    return depth


class _Plain(ast.NodeTransformer):
    """Rewrites the other ways to say a thing into the verifier's."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Call(ast.Name("sqrt"), [argument], []):
                half = ast.BinOp(ast.Constant(1), ast.Div(), ast.Constant(2))
                return ast.BinOp(argument, ast.Pow(), half)
        return node

    def visit_Tuple(self, node: ast.Tuple) -> ast.AST:
        self.generic_visit(node)
        both = len(node.elts) > 1 and all(map(_is_condition, node.elts))
        return ast.BoolOp(ast.And(), node.elts) if both else node


def _parse(text: str) -> ast.expr:
    check_limit(len(text), MAX_FORMULA_LENGTH, "characters in a formula")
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
    plain_tree: ast.expr = _Plain().visit(tree)
    return plain_tree


def normalise(text: object, *, condition: bool | None = None) -> str:
    """A formula or a condition, checked and in the one spelling that certificates use."""
    with located(f"{'condition' if condition else 'formula'} {shown(str(text))}"):
        tree = _parse(str(text))
        is_condition = _is_condition(tree) if condition is None else condition
        (_condition if is_condition else _number)(tree, {})
        return ast.unparse(tree)


@lru_cache(maxsize=1024)
def _tree(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def letters(*texts: str) -> list[str]:
    """The letters of normalised formulas, sorted."""
    nodes = [node for text in texts for node in ast.walk(_tree(text))]
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    return sorted({node.id for node in nodes if isinstance(node, ast.Name) and node not in called})


def value(text: str, values: Values) -> Any:
    """The exact value of a normalised formula or condition, as a sympy object."""
    tree = _tree(text)
    if not _is_condition(tree):
        return _number(tree, values)
    if (layers := each_layer(values)) is None:
        return _condition(tree, values)
    return sympy.And(*(_condition(tree, layer) for layer in layers))


def to_sympy(text: str) -> Any:
    """A normalised formula or condition, with a real symbol for each letter."""
    return value(text, {})


def latex(text: str, at: Mapping[str, str] | None = None, layers: str | None = None) -> str:
    """A normalised formula or condition in LaTeX.

    ``at`` gives formulas for letters. With ``layers``, all are alike and products become powers.
    """
    expression = to_sympy(text)
    if layers:
        expression = expression.replace(_OverLayers, lambda factor: factor ** to_sympy(layers))
    changes = {to_sympy(letter): to_sympy(formula) for letter, formula in (at or {}).items()}
    return str(sympy.latex(expression.xreplace(changes)))
