"""When to look ahead, how far and at what prices, and which worlds that leaves in a case."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from theorems.provers.case_trees.cases import Case
from theorems.provers.case_trees.counting import Counter, Size
from theorems.provers.case_trees.lookahead import MAX_NODES, MAX_WEIGHTS, Lookahead, inner_weights
from theorems.provers.case_trees.orders import Integers

MOST_PRICES = 4
CHEAPEST = 30  # patterns that take as long as any lookahead does to set up

lookahead_of = lru_cache(maxsize=32)(Lookahead)


class Horizon(NamedTuple):
    """Where walks end. The verifier's set-up takes about as long as ``cost`` patterns."""

    position: int
    rate: Size
    cost: int


def horizon_of(counter: Counter, stage: list[int]) -> Horizon | None:
    """The end if it is near enough, or else the first later stage that is as good as one ReLU.

    Walks through a wide layer lose what its rate knows: that its ReLUs cross the same curve.
    """
    shape, first = counter.shape, stage[0]
    later_stages = shape.stages[shape.stages.index(stage) + 1 :]
    options = [(shape.size, Size(0, False))]
    for place, (start, *_) in enumerate(later_stages):
        if (rate := counter.rate(start)) and shape.reads_freely(start):
            is_wide = any(len(each) > 1 for each in later_stages[place:])
            goes_first = is_wide and (shape.is_bottleneck(start) or shape.is_plain_layer(start))
            options.insert(0 if goes_first else 1, (start, rate))
            break
    for position, rate in options:
        relus = [relu for relu in shape.relus if first <= relu <= position]
        nodes, weights = relus[-1] - first + 1, inner_weights(shape, first, relus[-1])
        usable = all(map(shape.own_bias, relus)) and shape.nodes[-1].kind == "output"
        if usable and relus[-1] not in stage and nodes <= MAX_NODES and weights <= MAX_WEIGHTS:
            return Horizon(position, rate, CHEAPEST + 2**weights * 3**nodes // 40)
    return None


@dataclass
class Outlook:
    """A lookahead for the cases below one, to the end of its stage. It notes what was of use."""

    counter: Counter
    first: int
    horizon: Horizon
    crossings: int
    prices: list[int] = field(default_factory=list)
    closed: dict[int, int] = field(default_factory=dict)  # how many worlds, by price

    def __post_init__(self) -> None:
        position, rate, _ = self.horizon
        self._lookahead = lookahead_of(self.counter.shape, self.first, position, rate.halves)

    def start(self, case: Case) -> Integers:
        """Choose the price that does best in this case. Returns the worlds that they leave."""
        worlds, rows = self._lookahead.worlds, self._lookahead.rows(case.cells)
        excess = {
            price: self._excess(case, worlds, rows, price).clip(0).sum()
            for price in range(self.counter.factors[self.first].halves, -1, -1)
        }
        self.prices = [min(excess, key=excess.__getitem__)]
        return self.narrowed(case, worlds)

    def narrowed(self, case: Case, worlds: Integers) -> Integers:
        """Those of the worlds in which a walk exceeds the bound.

        The excess is convex in the price. So only the prices next to those in use are tried as
        well, and one is taken on if it closes the case.
        """
        rows, switches = self._lookahead.rows(case.cells), self._switches(case)
        for price in self.prices if switches else self.prices[:1]:
            left = worlds[self._excess(case, worlds, rows, price) > 0]
            self.closed[price] = self.closed.get(price, 0) + len(worlds) - len(left)
            if not len(worlds := left):
                return worlds
        nearby = min(self.prices) - 1, max(self.prices) + 1
        for price in nearby if switches and len(self.prices) < MOST_PRICES else ():
            if price >= 0 and self._excess(case, worlds, rows, price).max() <= 0:
                self.prices.append(price)
                self.closed[price] = len(worlds)
                return worlds[:0]
        return worlds

    def written(self) -> dict[str, object]:
        """The keys of the node where it started. The price that closed the most comes first."""
        prices = sorted(filter(self.closed.get, self.prices), key=lambda p: -self.closed[p])
        return {"horizon": self.horizon.position, "prices": prices} if prices else {}

    def _switches(self, case: Case) -> int:
        """How often the undecided ReLUs of the stage can switch."""
        shape, relu = case.shape, case.relu
        if relu not in shape.stage[self.first]:
            return 0
        return (shape.own_forms(relu) + shape.later_forms(relu)) * self.crossings

    def _excess(self, case: Case, worlds: Integers, rows: Integers, price: int) -> Integers:
        trimmed = self.horizon.rate.trimmed
        scores = self._lookahead.scores(
            worlds, rows, case.last, price, self.counter.credit(trimmed)
        )
        return scores + price * self._switches(case) - self.counter.limit(trimmed)
