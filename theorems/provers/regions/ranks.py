"""An upper bound on the activation regions of any graph, from a tally of the regions by rank.

On a region, the nodes that later stages read are an affine map of the inputs, and the region's
rank is that of this map. The next stage cuts the region as it would cut a space of that dimension.
Each ReLU that is then off is one value fewer to pass on. For plain layers this is the bound of
Serra, Tjandraatmadja and Ramalingam (2018).
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, groupby
from typing import NamedTuple

from gmpy2 import mpz

from graphs.network import Network, Node
from theorems.provers.forms import binomial_row, count_forms, sources_of, zaslavsky

MOST_GROUP_STEPS = 200_000  # groups times dimensions, past which groups are not told apart


class Group(NamedTuple):
    """ReLUs of one stage that are tied together, and how many of their nodes read from outside."""

    relus: int
    forms: int
    entries: int

    def cuts(self, dimension: int) -> mpz:
        """One fewer than the regions that the group alone can make."""
        return min(zaslavsky(self.forms, min(dimension, self.entries)), 1 << self.relus) - 1


class Stage(NamedTuple):
    """The groups of a stage, how many values are ``passed`` on, and how many are its own ReLUs."""

    groups: tuple[Group, ...]
    passed: int
    passed_relus: int


def rank_bound(network: Network, dimension: int) -> int:
    """The most activation regions on an affine subspace of this dimension."""
    top = min(dimension, len(network.indices("relu")))  # No stage cuts more in a larger space.
    tally = [mpz(0)] * top + [mpz(1)]
    for stage in _stages(network):
        tally = _after(stage, tally)
    return int(sum(tally))


def _after(stage: Stage, tally: list[mpz]) -> list[mpz]:
    """The regions of each rank after a stage. Those of high rank, which split most, come first."""
    most = _most_parts(stage.groups, len(tally) - 1)
    regions = [0, *accumulate(tally)]
    parts = [0, *accumulate(count * each for count, each in zip(tally, most, strict=True))]
    hidden_relus = sum(group.relus for group in stage.groups) - stage.passed_relus
    few_off = list(accumulate(binomial_row(stage.passed_relus, stage.passed_relus)))
    at_least = []
    for rank in range(min(len(tally) - 1, stage.passed) + 1):
        patterns = few_off[min(stage.passed - rank, stage.passed_relus)] << hidden_relus
        short = bisect_left(most, patterns, lo=rank)  # From this rank on, patterns run short.
        at_least.append(parts[short] - parts[rank] + patterns * (regions[-1] - regions[short]))
    return [each - higher for each, higher in zip(at_least, [*at_least[1:], 0], strict=True)]


@lru_cache(maxsize=64)
def _most_parts(groups: tuple[Group, ...], top: int) -> list[mpz]:
    """For each dimension up to ``top``, the most regions that the groups make together.

    Each cut of one group lies in a hyperplane, and splits as many regions at most as the other
    groups make in that hyperplane.
    """
    relus, forms = sum(group.relus for group in groups), sum(group.forms for group in groups)
    sums = list(accumulate(binomial_row(forms, top)))
    most = [min(sums[min(rank, forms)], 1 << relus) for rank in range(top + 1)]
    if forms == len(groups) or len(groups) * top > MOST_GROUP_STEPS:
        return most
    together = [mpz(1)] * (top + 1)
    for group, copies in Counter(groups).items():
        cuts = [group.cuts(rank) for rank in range(top + 1)]
        for _ in range(copies):
            for rank in range(top, 0, -1):
                together[rank] += cuts[rank] * together[rank - 1]
    return list(map(min, most, together))


def _stages(network: Network) -> Iterator[Stage]:
    last_reader = {s: index for index, node in enumerate(network.nodes) for s in sources_of(node)}
    last_read = Counter(last_reader.values())
    passed = sum(index in last_reader for index in network.indices("input"))
    for _, run in groupby(enumerate(network.nodes), key=lambda item: item[1].layer):
        stage = {index: node for index, node in run if node.kind != "input"}
        if not stage:
            continue
        passed += sum(index in last_reader for index in stage)
        passed -= sum(last_read[index] for index in stage)
        end = max(stage)
        relus = (index for index, node in stage.items() if node.kind == "relu")
        yield Stage(_groups(stage), passed, sum(last_reader.get(i, 0) > end for i in relus))


def _groups(stage: dict[int, Node]) -> tuple[Group, ...]:
    """The connected parts of what leads to the stage's ReLUs within the stage."""
    leader: dict[int, int] = {}

    def root(index: int) -> int:
        while leader[index] != index:
            leader[index] = leader[leader[index]]
            index = leader[index]
        return index

    for index in reversed(stage):
        if stage[index].kind == "relu" or index in leader:
            leader.setdefault(index, index)
            for source in stage.keys() & sources_of(stage[index]):
                leader.setdefault(source, source)
                leader[root(source)] = root(index)
    members: dict[int, dict[int, Node]] = {}
    for index in sorted(leader):
        members.setdefault(root(index), {})[index] = stage[index]
    return tuple(
        Group(
            relus=sum(node.kind == "relu" for node in nodes.values()),
            forms=count_forms(nodes),
            entries=sum(any(s not in nodes for s in sources_of(node)) for node in nodes.values()),
        )
        for nodes in members.values()
    )
