"""The rule ``case-tree``: no parameters give one architecture more than so many pieces.

The ReLUs are decided in order. The checker lists the patterns of each itself, and drops those that
counting closes. Each of the rest needs a subtree, unless walks or orders close it at once.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple

from checks.verifier.errors import Invalid, require
from checks.verifier.formulas.values import whole
from checks.verifier.kernel.checker import Cancelled, Obligation, Rule
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.families import ACTIVATIONS, KINDS
from checks.verifier.kernel.statements import AtMost
from checks.verifier.kernel.wiring import template
from checks.verifier.rules.pieces.case_tree.cases import Case, Move, possible_letters
from checks.verifier.rules.pieces.case_tree.counting import PIECE, Counting, Size
from checks.verifier.rules.pieces.case_tree.graph import Graph
from checks.verifier.rules.pieces.case_tree.leaves import System
from checks.verifier.rules.pieces.case_tree.symmetry import Symmetry
from checks.verifier.rules.pieces.case_tree.walks import Lookahead, Walks


@dataclass(frozen=True)
class Node:
    """What a certificate says of one case."""

    cases: Mapping[str, Node] = field(default_factory=dict)  # by the next ReLU's pattern
    crossings: int | None = None  # at the start of a stage: no form of it changes sign more often
    above: Mapping[str, Node] = field(default_factory=dict)  # the patterns that would are empty
    horizon: int | None = None  # walk this far ahead, here and in the rest of the stage,
    prices: tuple[int, ...] = ()  # at each of these prices
    points: tuple[int, ...] | None = None  # compare these points only
    multipliers: Mapping[str, int] | None = None  # a leaf: they show that the case is empty
    nlsat: int | None = None  # a leaf: z3 shows it, with this order of variables


@dataclass(frozen=True)
class Suffix:
    """A bound on a suffix, in ``pieces`` or in trimmed ``halves``, with its proof."""

    tree: Node
    pieces: int | None = None
    halves: int | None = None

    def size(self) -> Size:
        if self.pieces is None and self.halves is not None and self.halves >= PIECE:
            return Size(self.halves, True)
        if self.halves is None and self.pieces is not None and self.pieces >= 1:
            return Size(PIECE * self.pieces, False)
        raise Invalid("a suffix needs one size, of a piece or more")


class Known(NamedTuple):
    """What holds throughout a case, of the stage under way."""

    crossings: int  # no form changes sign more often
    lookahead: Lookahead | None = None
    prices: Sequence[int] = ()
    worlds: Sequence[Walks] = ()  # in the others, the bound holds


class TreeCheck:
    """The check of one tree against one bound, given ``lemmas`` on the suffixes."""

    def __init__(self, graph: Graph, bound: Size, lemmas: Mapping[int, Size]) -> None:
        self.graph, self.symmetry = graph, Symmetry(graph)
        self.counting = Counting(graph, bound, lemmas)
        self.lookahead = cache(partial(Lookahead, self.counting))

    def check_root(self, tree: Node) -> Iterator[Obligation]:
        return self.check(Case.root(self.graph), tree, Known(1), "")

    def check(self, case: Case, node: Node | None, known: Known, name: str) -> Iterator[Obligation]:
        """No network of the case exceeds the bound."""
        counting, relu, live = self.counting, case.relu, case.stretches()
        known = self._after_walks(case, known)
        if known.lookahead and not known.worlds:
            return
        if relu == self.graph.end and PIECE * live.count(True) <= counting.room(live, False):
            return
        if node is None or relu == self.graph.end or _is_leaf(node):
            yield from self.check_empty(case, node, f"the case {name} is missing or not closed")
            return
        case.chosen, fewest, first = node.points, 0, self.graph.stage[relu][0]
        if relu == first:
            known = Known(live.count(True) if node.crossings is None else node.crossings)
            if node.crossings is not None:
                yield from self.check_crossings(case, node.crossings, node.above)
            fewest = counting.fewest_switches(relu, live, known.crossings)
            if known.crossings < fewest or counting.closes_at_stage(relu, live, known.crossings):
                return
        if node.horizon is not None:
            lookahead = self.lookahead(first, node.horizon)
            known = Known(known.crossings, lookahead, node.prices, lookahead.worlds)
            known = self._after_walks(case, known)
            if not known.worlds:
                return
        for pattern, below in self.open_cases(case, known.crossings, fewest):
            yield from self.check(below, node.cases.get(pattern), known, pattern)

    def open_cases(self, case: Case, crossings: int, fewest: int) -> Iterator[tuple[str, Case]]:
        """The patterns of the next ReLU that counting and symmetry leave.

        Each switch that is still to come in the stage adds one live stretch at most.
        """
        counting, relu, later = self.counting, case.relu, self.counting.later(case.relu)
        first, last = self.graph.stage[relu][0], self.graph.stage[relu][-1]
        to_come = self.graph.forms(first, last) - self.graph.forms(first, relu)
        limit = counting.limit(later.trimmed) - to_come * crossings * later.halves
        most = (counting.forms_from(relu) - to_come) * crossings
        kept, moves = self.symmetry.kept_letters(relu, case.cells), []
        for place, (before, cell) in enumerate(case.neighbours()):
            options = counting.moves(relu, before, cell, place == len(case.cells) - 1)
            moves.append([move for move in options if move.letter in kept[place]])
        return case.split(moves, limit, range(fewest, most + 1))

    def check_crossings(
        self, case: Case, limit: int, above: Mapping[str, Node]
    ) -> Iterator[Obligation]:
        """No affine function of what the next stage reads changes sign more often than a limit.

        The stage's first ReLU can be any such function, and sign changes survive a small change.
        A function crosses as often as its negative, so it may start off.
        """
        require(self.graph.reads_freely(case.relu), "this stage is not free")
        require(limit >= 0, "a number of crossings cannot be negative")
        moves = [
            [
                Move(was_on, letter, 1 if letter in "ud" else 0)
                for was_on, letter in possible_letters(self.graph, case.relu, before, cell)
                if before is not None or not was_on
            ]
            for before, cell in case.neighbours()
        ]
        for pattern, below in case.split(moves, limit, range(len(moves) + 1)):
            otherwise = f"{pattern} crosses more than {limit} times"
            yield from self.check_empty(below, above.get(pattern), otherwise)

    def check_empty(self, case: Case, node: Node | None, otherwise: str) -> Iterator[Obligation]:
        """The case has no network in it, by its orders or by its inequalities."""
        node = node or Node()
        case.chosen = node.points
        if not case.worlds:
            return
        if node.multipliers is not None:
            System(case).check_multipliers(node.multipliers)
            yield Cancelled(1)
        elif node.nlsat is not None:
            yield System(case).for_the_solver(node.nlsat)
        else:
            raise Invalid(otherwise)

    def _after_walks(self, case: Case, known: Known) -> Known:
        """Drop the worlds of the lookahead in which the bound holds."""
        if known.lookahead is None:
            return known
        worlds, under_way = known.worlds, case.relu in self.graph.stage[known.lookahead.first]
        switches = self.counting.forms_from(case.relu) * known.crossings if under_way else 0
        for price in known.prices if under_way else [0]:
            worlds = known.lookahead.exceeding(case, worlds, switches, price)
        return known._replace(worlds=worlds)


def _is_leaf(node: Node) -> bool:
    return node.multipliers is not None or node.nlsat is not None


@dataclass(frozen=True)
class CaseTree(Rule[AtMost]):
    """The ``tree`` covers all cases. ``suffixes`` bound what follows some of the stages.

    They are named by their first nodes, and proved shortest first, each from the shorter ones.
    """

    name = "case-tree"
    accepts = frozenset({"AtMost", "graph", *KINDS, *ACTIVATIONS})

    tree: Node
    suffixes: Mapping[str, Suffix] = field(default_factory=dict)

    def obligations(self, statement: AtMost) -> Iterator[Obligation]:
        yield from (Fact.ONE_ZERO, Fact.COMPOSITION, Fact.GENERICITY, Fact.SYMMETRY, Fact.ORDER)
        graph, lemmas = Graph(template(statement.networks)), dict[int, Size]()
        starts = {str(stage[0]): stage[0] for stage in reversed(graph.stages[1:])}
        require(self.suffixes.keys() <= starts.keys(), "a suffix starts at no stage")
        for name, start in starts.items():
            if lemma := self.suffixes.get(name):
                shorter = {at - start + 1: size for at, size in lemmas.items()}
                check = TreeCheck(graph.suffix(start), lemma.size(), shorter)
                yield from check.check_root(lemma.tree)
                lemmas[start] = lemma.size()
        bound = Size(PIECE * whole(statement.amount), False)
        yield from TreeCheck(graph, bound, lemmas).check_root(self.tree)
