"""Formulas to and from text, in Python's syntax. The text is parsed, and never run."""

import ast
import re
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from itertools import pairwise

from checks.verifier.errors import Invalid, require
from checks.verifier.formulas.terms import (
    FALSE,
    TRUE,
    And,
    Call,
    Choice,
    Compare,
    Condition,
    Formula,
    Letter,
    Negation,
    Number,
    Or,
    Product,
    Sum,
    Term,
    is_whole,
    over_layers,
)
from checks.verifier.formulas.values import value

MAX_LENGTH = 20_000
LETTER = re.compile(r"[A-Za-z][A-Za-z0-9_]*")

_OPERATORS: dict[str, ast.operator] = {"+": ast.Add(), "-": ast.Sub(), "*": ast.Mult()}
_OPERATORS |= {"/": ast.Div(), "//": ast.FloorDiv(), "%": ast.Mod(), "**": ast.Pow()}
_RELATIONS: dict[str, ast.cmpop] = {"==": ast.Eq(), "!=": ast.NotEq(), "<": ast.Lt()}
_RELATIONS |= {"<=": ast.LtE(), ">": ast.Gt(), ">=": ast.GtE()}
_OPERATOR_NAMES = {type(node): name for name, node in _OPERATORS.items()}
_RELATION_NAMES = {type(node): name for name, node in _RELATIONS.items()}
_ARGUMENTS = {"relu": 1, "abs": 1, "floor": 1, "ceil": 1, "log2": 1, "binomial_sum": 2}
_ARGUMENTS |= {"binomial": 2}


@dataclass(frozen=True)
class Grammar:
    """Reads formulas. Its fields admit what only some places may hold."""

    repeats: Term | None = None  # prod(f), over so many layers
    output: bool = False  # f(Q), the output of a network at a point
    rule_letters: bool = False  # letters that start with one underscore

    def term(self, text: object) -> Term:
        return self._term(_tree(text))

    def condition(self, text: object) -> Condition:
        return self._condition(_tree(text))

    def _term(self, node: ast.expr) -> Term:
        prefix = "_" if self.rule_letters else ""
        match node:
            case ast.Constant(number) if type(number) is int:
                return Number(Fraction(number))
            case ast.Name(name) if LETTER.fullmatch(name.removeprefix(prefix)):
                return Letter(name)
            case ast.UnaryOp(ast.USub(), operand):
                return -self._term(operand)
            case ast.BinOp(left, op, right) if type(op) in _OPERATOR_NAMES:
                return Call(_OPERATOR_NAMES[type(op)], (self._term(left), self._term(right)))
            case ast.IfExp(test, then, otherwise):
                return Choice(self._condition(test), self._term(then), self._term(otherwise))
            case ast.Call(ast.Name("min" | "max" as name), [_, _, *_] as arguments, []):
                return Call(name, tuple(map(self._term, arguments)))
            case ast.Call(ast.Name(name), arguments, []) if _ARGUMENTS.get(name) == len(arguments):
                return Call(name, tuple(map(self._term, arguments)))
            case ast.Call(ast.Name("sum"), [summand, ast.Name(index), low, high], []):
                require(LETTER.fullmatch(index) and not index.endswith("_i"), "bad index of a sum")
                return Sum(Grammar()._term(summand), index, self._term(low), self._term(high))
            case ast.Call(ast.Name("prod"), [factor], []) if self.repeats is not None:
                return over_layers(Grammar()._term(factor), self.repeats)
            case ast.Call(ast.Name("f"), [point], []) if self.output:
                return Call("f", (Number(value(Grammar()._term(point))),))
        raise Invalid(f"not a formula: {ast.unparse(node)}")

    def _condition(self, node: ast.expr) -> Condition:
        match node:
            case ast.Constant(bool(truth)):
                return TRUE if truth else FALSE
            case ast.BoolOp(op, parts):
                join = And if isinstance(op, ast.And) else Or
                return join(tuple(map(self._condition, parts)))
            case ast.UnaryOp(ast.Not(), part):
                return Negation(self._condition(part))
            case ast.Call(ast.Name("integer"), [number], []):
                return is_whole(self._term(number))
            case ast.Compare(left, [ast.In()], [ast.Tuple(members)]):
                return Or(tuple(self._term(left).equals(self._term(each)) for each in members))
            case ast.Compare(left, ops, rest) if all(type(op) in _RELATION_NAMES for op in ops):
                sides = pairwise(map(self._term, [left, *rest]))
                steps = zip(ops, sides, strict=True)
                chain = tuple(Compare(_RELATION_NAMES[type(op)], *pair) for op, pair in steps)
                return chain[0] if len(chain) == 1 else And(chain)
        raise Invalid(f"not a condition: {ast.unparse(node)}")


def _tree(text: object) -> ast.expr:
    require(type(text) in (str, int), f"a formula is text or a whole number, not {text!r}")
    source = str(text).strip()
    require(len(source) <= MAX_LENGTH, f"a formula has more than {MAX_LENGTH} characters")
    require("#" not in source, "a formula holds a comment")
    try:
        return ast.parse(source, mode="eval").body
    except (SyntaxError, ValueError):
        raise Invalid(f"not a formula: {source!r}") from None


def written(formula: Formula) -> str:
    """The formula as text that reads back to the same values."""
    return ast.unparse(_syntax(formula))


def _syntax(formula: Formula) -> ast.expr:
    def called(name: str, *arguments: Term) -> ast.expr:
        return ast.Call(ast.Name(name), [*map(_syntax, arguments)], [])

    match formula:
        case Number(number):
            return ast.parse(str(number), mode="eval").body
        case Letter(name):
            return ast.Name(name)
        case Call("negative", (operand,)):
            return ast.UnaryOp(ast.USub(), _syntax(operand))
        case Call(name, arguments) if name in _OPERATORS:
            return reduce(lambda a, b: ast.BinOp(a, _OPERATORS[name], b), map(_syntax, arguments))
        case Call(name, arguments):
            return called(name, *arguments)
        case Sum(summand, index, low, high):
            return called("sum", summand, Letter(index), low, high)
        case Product(factor):
            return called("prod", factor)
        case Choice(test, then, otherwise):
            return ast.IfExp(_syntax(test), _syntax(then), _syntax(otherwise))
        case Compare(relation, left, right):
            return ast.Compare(_syntax(left), [_RELATIONS[relation]], [_syntax(right)])
        case Negation(part):
            return ast.UnaryOp(ast.Not(), _syntax(part))
        case And(()) | Or(()):
            return ast.Constant(formula == TRUE)
        case And(parts) | Or(parts):
            join = ast.And() if isinstance(formula, And) else ast.Or()
            return ast.BoolOp(join, [*map(_syntax, parts)])
    raise NotImplementedError(formula)
