"""Piecewise-linear formulas in x, or in x1, x2, ..., and the networks that they spell."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeAlias

from gmpy2 import mpq

from graphs.circuit import CONSTANT, Circuit, Mix, constant, is_constant, mixed
from graphs.errors import InputError, shown
from graphs.limits import MAX_BOX_INPUTS, check_limit
from graphs.network import Network
from graphs.rationals import ONE
from theorems.language.terms import Call, Letter, Negative, Number, Operation, Term
from theorems.language.values import to_sympy

Largest: TypeAlias = Callable[[Circuit, list[Mix]], Mix]  # a way to build a maximum

_INPUT = re.compile(r"x(?:_?([1-9]\d{0,8}))?")


def _place(letter: str) -> int:
    """The input that a letter names, counted from 1."""
    if not (found := _INPUT.fullmatch(letter)):
        raise InputError(f"the inputs are x, or x1, x2, ..., and {shown(letter)} is none of them")
    return int(found[1] or 1)


def inputs_named(formula: Term) -> int:
    """The fewest inputs that a network of this formula has."""
    inputs = max(map(_place, sorted(formula.letters())), default=1)
    check_limit(inputs, MAX_BOX_INPUTS, "inputs in a formula")
    return inputs


def by_pairs(circuit: Circuit, mixes: list[Mix]) -> Mix:
    """The maximum by a tree of pairs, which always joins the two shallowest."""
    while len(mixes) > 1:
        one, other, *rest = sorted(mixes, key=circuit.depth)
        mixes = [*rest, circuit.larger(one, other)]
    return mixes[0]


def formula_mix(formula: Term, circuit: Circuit, largest: Largest = by_pairs) -> Mix:
    """The function of a formula that is made of inputs, rational mixes, relu, abs, min and max."""

    def signed(sign: int, mix: Mix) -> Mix:
        return mixed([(sign, mix)])

    def rivals(part: Term, function: str) -> list[Mix]:
        """The arguments of a maximum or minimum, however they are grouped."""
        if isinstance(part, Call) and part.function == function:
            return [mix for each in part.arguments for mix in rivals(each, function)]
        return [read(part)]

    def read(part: Term) -> Mix:
        if not part.letters() and (number := to_sympy(part)).is_Rational:
            return constant(mpq(number.p, number.q))
        match part:
            case Letter("x") if circuit.inputs > 1:
                raise InputError(f"with {circuit.inputs} inputs, write x1, x2, ... and not x")
            case Letter(name):
                return {_place(name) - 1: ONE}
            case Negative(operand):
                return signed(-1, read(operand))
            case Operation("+" | "-" as symbol, left, right):
                return mixed([(1, read(left)), (-1 if symbol == "-" else 1, read(right))])
            case Operation("*", left, right):
                factor, other = sorted((read(left), read(right)), key=is_constant, reverse=True)
                if is_constant(factor):
                    return mixed([(factor.get(CONSTANT, 0), other)])
            case Operation("/", left, right) if (divisor := read(right)).keys() == {CONSTANT}:
                return mixed([(1 / divisor[CONSTANT], read(left))])
            case Operation("**", base, Number(1)):
                return read(base)
            case Call("relu", (inner,)):
                return circuit.relu(read(inner))
            case Call("abs", (inner,)):
                mix = read(inner)
                return mixed([(2, circuit.relu(mix)), (-1, mix)])
            case Call("max" | "min" as function):
                sign = 1 if function == "max" else -1
                mixes = [signed(sign, mix) for mix in rivals(part, function)]
                return signed(sign, largest(circuit, mixes))
        raise InputError(
            f"{shown(str(part))} is not piecewise linear with rational coefficients: use the "
            "inputs, rational multiples, sums, relu, abs, min and max"
        )

    return read(formula)


def formula_network(formula: Term, inputs: int) -> Network:
    """A network of so many inputs, or of as many more as the formula names, that computes it."""
    circuit = Circuit(max(inputs, inputs_named(formula)))
    return circuit.network(formula_mix(formula, circuit))
