"""A bound that looks ahead: the best walk along the line that the signs of slopes allow.

On each stretch the nodes from a stage on are a network of its suffix, with the same signs of inner
weights on all stretches. Their ReLUs have their own biases, so they switch one at a time, and never
where two stretches meet. The suffix may be taken as generic, for a small change keeps the switches.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import groupby, pairwise, product
from typing import NamedTuple

from checks.verifier.errors import Invalid, require
from checks.verifier.rules.pieces.case_tree.cases import Case
from checks.verifier.rules.pieces.case_tree.counting import PIECE, Counting, Size
from checks.verifier.rules.pieces.case_tree.graph import INPUT, Cell, Graph, Signs

MAX_NODES, MAX_WEIGHTS = 8, 10

Scores = dict[Cell, int]  # the best score of a walk, by the ReLUs that are on where it ends
Word = tuple[int, ...]  # the decided ReLUs that switch in a stretch, in order


class State(NamedTuple):
    """The ReLUs that are on, and for each node the sign of its slope before any ReLU."""

    on: Cell
    slopes: tuple[int, ...]


def _keep_best(scores: Scores, others: Scores, added: int) -> None:
    for on, score in others.items():
        if on not in scores or score + added > scores[on]:
            scores[on] = score + added


class Walks:
    """The walks of a suffix up to the ``horizon``, for one choice of signs of its inner weights.

    A kink scores if the horizon sees it. A switch of the ReLU at the horizon scores the ``rate``.
    """

    def __init__(self, suffix: Graph, horizon: int, rate: int, signs: Signs) -> None:
        self.suffix, self.horizon, self.rate = suffix, horizon, rate
        self.relus = [relu for relu in suffix.relus if relu <= horizon]
        self.weights = [suffix.weight_signs(node, signs) for node in range(self.relus[-1] + 1)]
        self.slopes, self.steps = cache(self._slopes), cache(self._steps)
        self.across, self.onward = cache(self._across), cache(self._onward)

    def _slopes(self, on: Cell) -> list[tuple[int, ...]]:
        """A slope that is not the zero polynomial has the sign of one of its terms."""
        suffix = self.suffix
        found: list[tuple[int, ...]] = [(1,)]
        for node, weights in enumerate(self.weights[1:], 1):
            active = {source: sign for source, sign in weights.items() if suffix.is_on(source, on)}
            longer = []
            for slopes in found:
                terms = {sign * slopes[source] for source, sign in active.items()} - {0}
                options = {1, -1} if INPUT in suffix.edges[node] else terms
                longer += [(*slopes, s) for s in (options if suffix.form(node, on).slope else {0})]
            found = longer
        return found

    def _turns(self, on: Cell, relu: int) -> list[set[int]]:
        """The ways in which each slope can change at the kink of a ReLU, which is convex."""
        turns: list[set[int]] = []
        for weights in self.weights:
            turns.append({weights[relu]} if relu in weights else set())
            for source, sign in weights.items():
                if self.suffix.is_on(source, on):
                    turns[-1] |= {sign * way for way in turns[source]}
        return turns

    def _steps(self, state: State) -> list[tuple[int, State, int]]:
        """Each ReLU that is heading for zero, each state after its switch, and the score."""
        steps = []
        for relu in self.relus:
            if state.slopes[relu] != (-1 if relu in state.on else 1):
                continue
            on, turns = state.on ^ {relu}, self._turns(state.on, relu)
            seen = self.suffix.view(self.horizon, on) != self.suffix.view(self.horizon, state.on)
            score = self.rate if relu == self.horizon else PIECE if seen else 0
            for slopes in self.slopes(on):
                changes = zip(state.slopes, slopes, turns, strict=True)
                if all(
                    new == old or (1 if new > old else -1) in ways for old, new, ways in changes
                ):
                    steps.append((relu, State(on, slopes), score))
        return steps

    def _onward(self, state: State, word: Word, last: int, price: int) -> Scores:
        """The walks from a state in which the ReLUs up to ``last`` spell a word.

        The other ReLUs of the first stage pay a price for each switch. No walk comes back to a
        state, since between two switches of a ReLU its slope must turn, at an earlier one's switch.
        """
        scores = {} if word else {state.on: 0}
        for relu, after, score in self.steps(state):
            if relu > last:
                paid = price if relu in self.suffix.stages[0] else 0
                _keep_best(scores, self.onward(after, word, last, price), score - paid)
            elif word[:1] == (relu,):
                _keep_best(scores, self.onward(after, word[1:], last, price), score)
        return scores

    def _across(self, on: Cell, word: Word, last: int, price: int) -> Scores:
        scores: Scores = {}
        for slopes in self.slopes(on):
            _keep_best(scores, self.onward(State(on, slopes), word, last, price), 0)
        return scores


class Stretch(NamedTuple):
    live: bool
    word: Word


class Lookahead:
    """The walks from the stage that starts at ``first`` to a ``horizon``.

    The horizon is the end, or a later stage at which crossings have a rate. Its first ReLU then
    stands for whichever affine function crosses zero most often.
    """

    def __init__(self, counting: Counting, first: int, horizon: int) -> None:
        graph, rate = counting.graph, Size(0, False)
        if horizon != graph.end:
            starts = [stage[0] for stage in graph.stages if stage[0] > first]
            require(horizon in starts and graph.reads_freely(horizon), "the horizon is not free")
            if (found := counting.per_crossing(horizon)) is None:
                raise Invalid("crossings have no rate at this horizon")
            rate = found
        relus = [relu for relu in graph.relus if first <= relu <= horizon]
        require(graph.own_bias(*relus), "a walk needs ReLUs with their own biases")
        require(graph.net[-1].kind == "output", "a walk needs the output to come last")
        self.first, self.suffix, self.horizon = first, graph.suffix(first), horizon - first + 1
        self.limit, self.credit = counting.limit(rate.trimmed), counting.end_credit(rate.trimmed)
        edges = self.suffix.edges[: relus[-1] - first + 2]
        inner = [w for each in edges for s, w in each.items() if s != INPUT and isinstance(w, str)]
        require(len(edges) <= MAX_NODES + 1 and len(inner) <= MAX_WEIGHTS, "the horizon is too far")
        self.worlds = [
            Walks(self.suffix, self.horizon, rate.halves, dict(zip(inner, signs, strict=True)))
            for signs in product((1, -1), repeat=len(inner))
        ]

    def exceeding(
        self, case: Case, worlds: Sequence[Walks], switches: int, price: int
    ) -> list[Walks]:
        """The worlds that may exceed the bound, if the rest of the stage has so many ``switches``.

        Each pays the price, and the price of all that are allowed is given back.
        """
        require(price >= 0, "a price cannot be negative")
        stretches, last = list(self._stretches(case)), max(case.last - self.first + 1, 0)
        start = Cell(relu - self.first + 1 for relu in case.cells[0] if relu >= self.first)
        limit = self.limit - price * switches
        return [
            walks
            for walks in worlds
            if any(score > limit for score in self._scores(walks, start, stretches, last, price))
        ]

    def _stretches(self, case: Case) -> Iterator[Stretch]:
        for view, cells in groupby(case.cells, lambda cell: case.graph.view(self.first, cell)):
            switched = (min(left ^ right) for left, right in pairwise(cells))
            word = tuple(relu - self.first + 1 for relu in switched if relu >= self.first)
            yield Stretch(view.live, word)

    def _scores(
        self, walks: Walks, start: Cell, stretches: list[Stretch], last: int, price: int
    ) -> Iterator[int]:
        """Where two stretches meet a piece begins, unless the horizon is cut off from x there."""

        def is_live(on: Cell) -> bool:
            return self.suffix.view(self.horizon, on).live

        def end(stretch: Stretch, on: Cell) -> int:
            return 0 if stretch.live and is_live(on) else -self.credit

        starts = [start]
        for relu in walks.relus:
            starts += [on | {relu} for on in starts if relu > last]
        scores: Mapping[Cell, int] = {on: PIECE + end(stretches[0], on) for on in starts}
        for place, stretch in enumerate(stretches):
            reached: Scores = {}
            for on, score in scores.items():
                begun = PIECE if place > 0 and is_live(on) else 0
                ends = walks.across(on, stretch.word, last, price) if stretch.live else {on: 0}
                _keep_best(reached, ends, score + begun)
            scores = reached
        return (score + end(stretches[-1], on) for on, score in scores.items())
