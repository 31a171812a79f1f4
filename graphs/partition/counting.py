"""Count the regions of a network."""

from dataclasses import dataclass

from graphs.partition.budget import Budget, StoppedError
from graphs.partition.domain import Domain
from graphs.partition.exact import ExactForms
from graphs.partition.leaves import Leaves, Partition, thread_count
from graphs.partition.program import Program
from graphs.partition.sweep import count_along_line, suits_a_sweep


@dataclass(frozen=True)
class RegionCount:
    """The numbers of regions. Unless ``exact``, the count was stopped and they are lower bounds.

    If it was stopped only while joining regions, ``activation_exact`` is true all the same.
    """

    activation_regions: int
    linear_regions: int | None  # None if they were not asked for
    exact: bool
    activation_exact: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "activation_exact", self.activation_exact or self.exact)


def count(
    program: Program,
    domain: Domain,
    budget: Budget,
    *,
    activation_only: bool = False,
    jobs: int | None = None,
) -> RegionCount:
    jobs = thread_count(jobs)
    try:
        if suits_a_sweep(program, domain):
            activation, linear = count_along_line(program.network, domain, budget)
            return RegionCount(activation, None if activation_only else linear, exact=True)
        partition = Partition(program, domain, budget, jobs)
        if activation_only:
            return RegionCount(partition.count(), None, exact=True)
    except StoppedError:
        return RegionCount(budget.at_least, None if activation_only else 1, exact=False)
    return _count_both(partition)


def _count_both(partition: Partition) -> RegionCount:
    from graphs.partition.joining import distinct_maps, linear_labels

    found: list[Leaves] = []
    try:
        found.extend(partition.leaves())
        activation = partition.count_patterns([leaves.patterns for leaves in found])
    except StoppedError:
        return RegionCount(partition.budget.at_least, distinct_maps(found), exact=False)
    budget = partition.budget.for_phase(f"joining activation regions: {activation:,} in all")
    exact = ExactForms(partition.program, partition.domain.chart, budget)
    try:
        labels = linear_labels(found, exact, budget)
    except StoppedError:
        return RegionCount(activation, distinct_maps(found), exact=False, activation_exact=True)
    return RegionCount(activation, int(labels.max()) + 1, exact=True)
