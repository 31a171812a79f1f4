"""How many pieces the networks of a case can end with. All counting is in halves of a piece.

A stretch that is not live stays one piece. A live one ends with the size of the suffix at most.
"""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from checks.verifier.errors import require
from checks.verifier.rules.pieces.case_tree.cases import PARTS, Move, possible_letters
from checks.verifier.rules.pieces.case_tree.graph import Cell, Graph

PIECE = 2


class Size(NamedTuple):
    """A bound on twice the pieces, less one for each constant end piece if it is ``trimmed``.

    Trimmed sizes add up along the line as plain ones do, if each later ReLU has its own bias. It
    then does not switch where two stretches meet, so the output is cut off from x on both sides or
    on neither, and two constant ends become one piece. Only the two outer ends have no partner.
    """

    halves: int
    trimmed: bool


class Counting:
    """Counts against one ``bound``. ``sizes`` bounds the suffix from each stage, or the end."""

    def __init__(self, graph: Graph, bound: Size, lemmas: Mapping[int, Size]) -> None:
        merging = all(graph.own_bias(*stage) for stage in graph.stages[1:])
        require(merging or not any(size.trimmed for size in lemmas.values()), "ends cannot merge")
        self.graph, self.bound = graph, bound
        self.sizes = {graph.end: Size(PIECE, False)}
        for first, *_ in reversed(graph.stages):
            halves, trimmed = self.later(first)
            counted = Size(halves * (self.forms_from(first) + 1), trimmed)
            self.sizes[first] = lemmas.get(first, counted)
        self.moves = cache(self._moves)

    def later(self, relu: int) -> Size:
        """The size of the suffix after a ReLU's stage."""
        return self.sizes[self.graph.next_relu[self.graph.stage[relu][-1]]]

    def forms_from(self, relu: int) -> int:
        """The forms of this ReLU and the rest of its stage. Each has one zero in a live stretch."""
        first, last = self.graph.stage[relu][0], self.graph.stage[relu][-1]
        return self.graph.forms(first, last) - self.graph.forms(first, relu - 1)

    def limit(self, trimmed: bool) -> int:
        """The score that is within the bound. Ends add two halves at most, and pieces are whole."""
        return self.bound.halves - 1 if trimmed and not self.bound.trimmed else self.bound.halves

    def end_credit(self, trimmed: bool) -> int:
        """What is taken off the score for each end of the line that is known to be constant."""
        return 1 if trimmed or self.bound.trimmed else 0

    def room(self, live: list[bool], trimmed: bool) -> int:
        """The halves that the bound leaves for the live stretches."""
        credit = self.end_credit(trimmed) * [live[0], live[-1]].count(False)
        return self.limit(trimmed) - PIECE * live.count(False) + credit

    def per_crossing(self, relu: int) -> Size | None:
        """What a crossing adds, if all kinks from this stage on are zeros of affine functions.

        That is so for the last stage. It is so too if the rest reads only this ReLU, for the rest
        is then one function of its value. Each kink of that function adds a piece whenever its
        level is crossed, and the suffix's size is one piece and these kinks.
        """
        graph = self.graph
        if graph.next_relu[graph.stage[relu][-1]] == graph.end:
            return Size(PIECE * self.forms_from(relu), False)
        rest = [later for later in graph.relus if later >= relu]
        if graph.read_from(relu + 1) == [relu] and graph.own_bias(*rest):
            return Size(self.sizes[relu].halves - PIECE, self.sizes[relu].trimmed)
        return None

    def closes_at_stage(self, relu: int, live: list[bool], crossings: int) -> bool:
        """Whether the bound holds, if no form of this stage changes sign more often than this."""
        later, stretches = self.later(relu), live.count(True)
        after_stage = stretches + self.forms_from(relu) * crossings
        if after_stage * later.halves <= self.room(live, later.trimmed):
            return True
        if (rate := self.per_crossing(relu)) is None:
            return False
        return PIECE * stretches + rate.halves * crossings <= self.room(live, rate.trimmed)

    def fewest_switches(self, relu: int, live: list[bool], crossings: int) -> int:
        """How often a stage's first ReLU must switch, in some network past the bound if any is."""
        if not self.graph.own_bias(relu):
            return 0  # it may switch where two cells meet, which no letter counts
        return max(self._fewest_by_forms(relu, live), self._fewest_by_rate(relu, live, crossings))

    def _fewest_by_rate(self, relu: int, live: list[bool], crossings: int) -> int:
        """One of the kinks that make up the rate is this ReLU's own, and counts where it switches.

        If the rest hides that kink, the ReLU's bias can move it past the first that is seen, and
        the later biases absorb the change. Trimmed, it is worth a half: one side is constant.
        """
        rate = self.per_crossing(relu)
        own = 1 if rate and rate.trimmed else PIECE
        if rate is None or rate.halves < own:
            return 0
        others = PIECE * live.count(True) + (rate.halves - own) * crossings
        return (self.room(live, rate.trimmed) - others) // own + 1

    def _fewest_by_forms(self, relu: int, live: list[bool]) -> int:
        """In a stretch where the ReLU does not switch, the stage has fewer forms."""
        graph, whole, later = self.graph, self.sizes[relu], self.later(relu)
        steady = later.halves * (graph.forms(relu + 1, graph.stage[relu][-1]) + 1)
        if relu == graph.relus[0] or whole.halves <= steady:
            return 0
        spare = self.room(live, whole.trimmed or later.trimmed) - steady * live.count(True)
        return spare // (whole.halves - steady) + 1

    def _moves(self, relu: int, before: Cell | None, cell: Cell, is_last: bool) -> list[Move]:
        """The letters for a cell. Each scores the stretches that begin in the cell."""
        graph, later, position = self.graph, self.later(relu), self.graph.next_relu[relu]
        moves = []
        for was_on, letter in possible_letters(graph, relu, before, cell):
            parts = [graph.view(position, cell | {relu} if on else cell) for on in PARTS[letter]]
            outer = parts[:1] if before is None else []
            outer += parts[-1:] if is_last else []
            if before is not None:
                previous = graph.view(position, before | {relu} if was_on else before)
                parts = parts[1:] if parts[0] == previous else parts
            worth = sum(later.halves if part.live else PIECE for part in parts)
            credit = sum(self.end_credit(later.trimmed) for part in outer if not part.live)
            moves.append(Move(was_on, letter, worth - credit))
        return moves
