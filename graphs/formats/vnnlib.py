"""The input boxes of a VNN-LIB property, in version 1 (``X_0``) or version 2 (``X[0]``)."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, product
from typing import NamedTuple, TypeAlias

from gmpy2 import mpq

from graphs.errors import InputError, located, shown
from graphs.limits import MAX_BOXES, MAX_FORMULA_DEPTH, MAX_NEURONS, check_limit
from graphs.rationals import ONE, ZERO, Interval, rational, whole

Term: TypeAlias = "str | list[Term]"
Box: TypeAlias = tuple[Interval, ...]

_TOKEN = re.compile(r"[()]|[^\s()\[]*\s*\[[^\]]*\]|[^\s()]+")
_VARIABLE = re.compile(r"([XY])((?:_[0-9]{1,9})+)", re.IGNORECASE)
_WITHOUT_CONTENT = {"check-sat", "exit", "get-model", "set-info", "set-logic", "vnnlib-version"}

# The signs s for which the comparison of a with b says s * (a - b) <= 0.
_SIGNS = {"<=": [1], "<": [1], ">=": [-1], ">": [-1], "=": [1, -1], "==": [1, -1]}


class _Bound(NamedTuple):
    input: int
    is_upper: bool
    value: mpq


def input_boxes(text: str) -> list[Box]:
    """The distinct closed boxes to which the property confines the inputs, in the file's order.

    Conditions that mention an output say what to verify there, and are left out.
    """
    spec = _Property()
    parts = []
    for line, command in _commands(text):
        with located(f"line {line}"):
            match command:
                case ["assert", condition]:
                    parts.append(spec.alternatives(condition))
                case _:
                    spec.declare(command)
    order = spec.input_order()
    boxes = dict.fromkeys(_box(bounds, order) for bounds in _all_of(parts))
    inhabited = [box for box in boxes if not any(map(_is_empty, box))]
    if not inhabited:
        raise InputError("its bounds contradict each other, so the box is empty")
    return inhabited


def _commands(text: str) -> Iterator[tuple[int, list[Term]]]:
    """Each outermost bracket as nested lists, with the line on which it opens."""
    unclosed: list[list[Term]] = []
    start = 0
    for number, line in enumerate(text.splitlines(), 1):
        for token in _TOKEN.findall(line.partition(";")[0]):
            if token == "(":
                start = start if unclosed else number
                unclosed.append([])
                check_limit(len(unclosed), MAX_FORMULA_DEPTH, "brackets within brackets")
            elif not unclosed:
                raise InputError(f"line {number}: {shown(token)} is outside all brackets")
            elif token != ")":
                unclosed[-1].append("".join(token.split()))
            elif len(unclosed) > 1:
                closed = unclosed.pop()
                unclosed[-1].append(closed)
            else:
                yield start, unclosed.pop()
    if unclosed:
        raise InputError(f"line {start}: this bracket is never closed; is the file cut short?")


class _Property:
    """The variables that a file has declared, and what its conditions say about the inputs."""

    def __init__(self) -> None:
        self._inputs: dict[str, int] = {}
        self._places: list[tuple[int, ...]] = []  # each input's position in the model's tensors
        self._outputs: set[str] = set()

    def declare(self, command: Term) -> None:
        match command:
            case ["declare-const", str(name), _] | ["declare-fun", str(name), [], _]:
                if not (parts := _VARIABLE.fullmatch(name)):
                    raise InputError(f"{shown(name)} is neither an input X_i nor an output Y_i")
                if parts[1].upper() == "X":
                    self._add_input(name, tuple(map(int, parts[2][1:].split("_"))))
                else:
                    self._outputs.add(name)
            case ["declare-network", str(), *declarations]:
                if self._inputs:
                    raise InputError("the property is about several networks")
                for declaration in declarations:
                    self.declare(declaration)
            case ["declare-input", str(name), str(type_and_shape), *_]:
                shape = type_and_shape.partition("[")[2].rstrip("]")
                sides = [whole(side, "a side of an input", 1) for side in shape.split(",") if side]
                check_limit(len(self._inputs) + math.prod(sides), MAX_NEURONS, "inputs")
                for index in product(*map(range, sides)):
                    entry = f"{name}[{','.join(map(str, index))}]" if index else name
                    self._add_input(entry, (len(self._inputs),))
            case ["declare-output" | "declare-hidden", str(name), *_]:
                self._outputs.add(name)
            case [str(keyword), *_] if keyword in _WITHOUT_CONTENT:
                pass
            case _:
                raise InputError(f"{_written(command)} is not a declaration or an assertion")

    def _add_input(self, name: str, place: tuple[int, ...]) -> None:
        if name in self._inputs:
            raise InputError(f"{shown(name)} is declared twice")
        self._inputs[name] = len(self._places)
        self._places.append(place)

    def input_order(self) -> list[int]:
        """The declared inputs in row-major order. They must fill a tensor."""
        if not self._places:
            raise InputError("it declares no inputs, such as X_0")
        ranks = {len(place) for place in self._places}
        sides = [1 + max(column) for column in zip(*self._places, strict=False)]
        if len(ranks) > 1 or not math.prod(sides) == len(set(self._places)) == len(self._places):
            raise InputError("its inputs are not numbered from X_0 on without a gap")
        return sorted(self._inputs.values(), key=self._places.__getitem__)

    def alternatives(self, condition: Term) -> list[frozenset[_Bound]]:
        """Sets of bounds, one of which holds wherever the condition does."""
        match condition:
            case ["and", *parts]:
                return _all_of(list(map(self.alternatives, parts)))
            case ["or", *parts]:
                return list(dict.fromkeys(chain.from_iterable(map(self.alternatives, parts))))
            case [str(relation), *sides] if relation in _SIGNS and len(sides) > 1:
                pairs = pairwise(sides)
                return [frozenset(chain(*(self._bounds(relation, a, b) for a, b in pairs)))]
        atoms = list(_atoms(condition))
        if any(map(self._is_output, atoms)) and self._inputs.keys().isdisjoint(atoms):
            return [frozenset()]
        raise InputError(f"{_written(condition)} is not a bound on an input")

    def _is_output(self, atom: str) -> bool:
        return atom.partition("[")[0] in self._outputs

    def _bounds(self, relation: str, left: Term, right: Term) -> list[_Bound]:
        if any(map(self._is_output, _atoms([left, right]))):
            return []
        weights = self._linear(["-", left, right])
        offset = weights.pop(None, ZERO)
        varying = [(index, w) for index, w in weights.items() if index is not None and w]
        if len(varying) != 1:
            raise InputError(
                f"{_written([relation, left, right])} does not bound a single input, "
                "so the inputs do not form a box"
            )
        [(index, weight)] = varying
        return [_Bound(index, sign * weight > 0, -offset / weight) for sign in _SIGNS[relation]]

    def _linear(self, term: Term) -> dict[int | None, mpq]:
        """The weight of each input in a term, and its constant under the key None."""
        match term:
            case str() if term in self._inputs:
                return {self._inputs[term]: ONE}
            case str() if term[0].isalpha():
                raise InputError(f"{shown(term)} is neither a number nor a declared variable")
            case str():
                return {None: rational(term)}
            case [only]:
                return self._linear(only)
            case ["-", only]:
                return _scaled(self._linear(only), -ONE)
            case ["-", first, *rest]:
                return self._linear(["+", first, ["-", ["+", *rest]]])
            case ["+", *parts]:
                total: dict[int | None, mpq] = {}
                for key, weight in chain(*(self._linear(part).items() for part in parts)):
                    total[key] = total.get(key, ZERO) + weight
                return total
            case ["*" | "/" as operation, left, right]:
                a, b = self._linear(left), self._linear(right)
                if operation == "*" and a.keys() == {None}:
                    return _scaled(b, a[None])
                if b.keys() == {None} and b[None]:
                    return _scaled(a, b[None] if operation == "*" else 1 / b[None])
        raise InputError(f"{_written(term)} is not linear in the inputs")


def _scaled(weights: dict[int | None, mpq], factor: mpq) -> dict[int | None, mpq]:
    return {key: weight * factor for key, weight in weights.items()}


def _all_of(parts: list[list[frozenset[_Bound]]]) -> list[frozenset[_Bound]]:
    check_limit(math.prod(map(len, parts)), MAX_BOXES, "input boxes")
    return [frozenset(chain.from_iterable(choice)) for choice in product(*parts)]


def _box(bounds: Iterable[_Bound], order: list[int]) -> Box:
    lows: dict[int, mpq] = {}
    highs: dict[int, mpq] = {}
    for index, is_upper, value in bounds:
        ends, tighter = (highs, min) if is_upper else (lows, max)
        ends[index] = tighter(value, ends.get(index, value))
    return tuple((lows.get(index), highs.get(index)) for index in order)


def _is_empty(interval: Interval) -> bool:
    low, high = interval
    return low is not None and high is not None and low > high


def _atoms(term: Term) -> Iterator[str]:
    if isinstance(term, str):
        yield term
    else:
        for part in term:
            yield from _atoms(part)


def _written(term: Term) -> str:
    def text(part: Term) -> str:
        return part if isinstance(part, str) else f"({' '.join(map(text, part))})"

    return shown(text(term))
