"""Splitting a case by the pattern of the next ReLU, and bounding the pieces that each can reach.

A pattern has a letter for each cell: ``+`` on, ``-`` off, ``u`` off then on, ``d`` on then off.
"""

import time
from collections.abc import Callable, Iterator
from itertools import groupby, product
from typing import NamedTuple, TypeAlias

from graphs.network import Free
from theorems.provers.case_trees.inequalities import value_at
from theorems.provers.case_trees.orders import Curve, Order, Signs
from theorems.provers.case_trees.polynomials import TooLarge
from theorems.provers.case_trees.shape import Shape

LETTERS = (("-", "u"), ("d", "+"))  # by whether the ReLU is on at a cell's left and right end
PARTS = {"-": (0,), "u": (0, 1), "d": (1, 0), "+": (1,)}
MAX_NEW_WEIGHTS = 12  # each choice of their signs is tried


# What a cell adds to a score, from its place and on/off just before it, at its left, at its right.
Gain: TypeAlias = Callable[[int, int, int, int], int]
Move: TypeAlias = tuple[int, int, int, int]  # best score from here on, gain, on at left, at right
Moves: TypeAlias = list[list[list[Move]]]  # by cell, and by whether the ReLU is on just before it


class OutOfTime(Exception):
    """The time slice has ended."""


class World(NamedTuple):
    """Signs of the weights that the order rules allow, and the orders that follow from them."""

    signs: Signs
    outputs: list[Order]


class Case(NamedTuple):
    """The cells of the ReLUs up to ``last``, from left to right."""

    last: int
    cells: tuple[int, ...]
    curve: Curve
    worlds: list[World]


class Candidate(NamedTuple):
    score: int
    choices: list[Signs]


def root(shape: Shape) -> Case:
    curve = Curve(shape, (0,), 1)
    return Case(0, (0,), curve, [World({}, curve.deduce({}) or [])])


def runs(shape: Shape, case: Case) -> list[bool]:
    """For each piece that the undecided ReLUs see, whether it is live: not constant."""
    position = shape.following[case.last]
    return [view.live for view, _ in groupby(shape.view(position, cell) for cell in case.cells)]


def crossing_gain(_place: int, _before: int, left: int, right: int) -> int:
    return left ^ right


def piece_gain(shape: Shape, case: Case, factor: int, trimmed: bool) -> Gain:
    """Counts halves of pieces: ``factor`` for a live one, and 2 for a constant one.

    With ``trimmed``, a constant piece at either end of the line counts for a half less.
    """
    relu, last = shape.following[case.last], len(case.cells) - 1
    position = shape.following[relu]
    views = [[shape.view(position, cell | on << relu) for on in (0, 1)] for cell in case.cells]

    def gain(place: int, before: int, left: int, right: int) -> int:
        first, second = views[place][left], views[place][right]
        total = 0
        if place == 0 or views[place - 1][before] != first:
            total += factor if first.live else 2
        if left != right:
            total += factor if second.live else 2
        if trimmed:
            total -= (place == 0 and not first.live) + (place == last and not second.live)
        return total

    return gain


def possible_letters(shape: Shape, case: Case) -> list[str]:
    """The letters that each cell can take."""
    relu = shape.following[case.last]
    return ["+-ud" if shape.form(relu, cell).slope else "+-" for cell in case.cells]


def canonical_letters(shape: Shape, case: Case) -> list[str]:
    """The letters that are left once the mirror and the swaps of like neurons are removed."""
    relu, cells, letters = shape.following[case.last], case.cells, possible_letters(shape, case)
    if shape.mirrors(relu):
        letters[0] = letters[0].replace("d", "")
    if (twin := shape.twin(relu)) is not None:
        lead = len(list(next(groupby(cell >> twin & 1 for cell in cells))[1]))
        letters[:lead] = ["+-"] * lead
    return letters


class Splitter:
    """Lists the patterns of the next ReLU that score above a bound and obey the order rules."""

    def __init__(self, shape: Shape, case: Case, deadline: float) -> None:
        self.shape, self.case, self.deadline = shape, case, deadline
        self.relu = shape.following[case.last]
        self.strict = shape.own_bias(self.relu)
        self.tied = [
            place > 0 and (self.strict or bool(value_at(shape, case.cells, self.relu, place)))
            for place in range(len(case.cells))
        ]
        self._orders: dict[Order, list[Signs]] = {}

    def _tick(self) -> None:
        if time.monotonic() > self.deadline:
            raise OutOfTime

    def orders(self) -> dict[Order, list[Signs]]:
        """Each order that the ReLU can be known to have, with the signs that lead to it."""
        if not self._orders:
            case, nodes = self.case, range(self.case.last + 1, self.relu + 1)
            weights = dict.fromkeys(w for node in nodes for w in self.shape.edges[node].values())
            new = [w for w in weights if isinstance(w, Free) and w not in case.worlds[0].signs]
            if len(new) > MAX_NEW_WEIGHTS:
                raise TooLarge
            for world, choice in product(case.worlds, product((True, False), repeat=len(new))):
                self._tick()
                signs = {**world.signs, **dict(zip(new, choice, strict=True))}
                order = case.curve.foresee(world.outputs, self.relu, signs)
                self._orders.setdefault(order if self.strict else (0, 0), []).append(signs)
        return self._orders

    def moves(self, gain: Gain, letters: list[str]) -> Moves:
        """The letters as moves, with the best score that each can lead to."""
        table: Moves = []
        best = [0, 0]
        for place in reversed(range(len(letters))):
            options: list[list[Move]] = [[], []]
            for before, left, right in product((0, 1), repeat=3):
                if LETTERS[left][right] in letters[place] and (
                    left == before or not self.tied[place]
                ):
                    here = gain(place, before, left, right)
                    options[before].append((here + best[right], here, left, right))
            best = [max(choices)[0] for choices in options]
            table.append(options)
        return table[::-1]

    def candidates(self, moves: Moves, bound: int, fewest: int, most: int) -> dict[str, Candidate]:
        """The patterns that score above ``bound``, and switch ``fewest`` to ``most`` times."""
        found: dict[str, Candidate] = {}
        if max(moves[0][0])[0] > bound:
            for order, choices in self.orders().items():
                for pattern, total in self._walk(moves, order, bound, fewest, most):
                    found.setdefault(pattern, Candidate(total, [])).choices.extend(choices)
        return found

    def _walk(
        self, moves: Moves, order: Order, bound: int, fewest: int, most: int
    ) -> Iterator[tuple[str, int]]:
        """Where the ReLU is on, it is on at all points no lower. Where off, at all no higher."""
        n, row = self.case.curve.points, self.case.curve.row
        lower, higher = ([side >> p * n & row for p in range(n)] for side in order)
        crossable = [any(left != right for *_, left, right in options[0]) for options in moves]
        ahead = [sum(crossable[place + 1 :]) for place in range(n - 1)]
        stack = [("", 0, 0, 0, 0, 0)]
        while stack:
            pattern, before, total, switches, on, off = stack.pop()
            if (place := len(pattern)) == n - 1:
                yield pattern, total
                continue
            if not place % 4:
                self._tick()
            for reach, gain, left, right in moves[place][before]:
                count = switches + (left ^ right)
                if total + reach > bound and fewest - ahead[place] <= count <= most:
                    ons = on | higher[place] * left | higher[place + 1] * right
                    offs = off | lower[place] * (1 - left) | lower[place + 1] * (1 - right)
                    if not ons & offs:
                        longer = pattern + LETTERS[left][right]
                        stack.append((longer, right, total + gain, count, ons, offs))

    def child(self, pattern: str, choices: list[Signs] | None = None) -> Case | None:
        """The case of one pattern, unless the order rules refute it under each choice of signs."""
        self._tick()
        cells = tuple(
            cell | on << self.relu
            for cell, letter in zip(self.case.cells, pattern, strict=True)
            for on in PARTS[letter]
        )
        if choices is None:
            choices = [signs for group in self.orders().values() for signs in group]
        curve, worlds = Curve(self.shape, cells, self.relu + 1), []
        for signs in choices:
            self._tick()
            if outputs := curve.deduce(signs):
                worlds.append(World(signs, outputs))
        return Case(self.relu, cells, curve, worlds) if worlds else None
