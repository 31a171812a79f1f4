"""Decide whether a network is zero everywhere."""

from contextlib import closing

from gmpy2 import mpq

from graphs.network import Network
from graphs.partition.arrays import to_int
from graphs.partition.budget import Budget
from graphs.partition.domain import Domain
from graphs.partition.exact import ExactForms
from graphs.partition.leaves import Partition
from graphs.partition.program import Program
from graphs.partition.simplex import find_point


def nonzero_point(
    network: Network, domain: Domain, budget: Budget, jobs: int | None = None
) -> list[mpq] | None:
    """A point, in the domain's coordinates, where some output is not zero. None if there is none.

    Raises `StoppedError` when the budget runs out.
    """
    program, solid = Program(network), domain.without_flat_sides()
    exact = ExactForms(program, solid.chart, budget)
    with closing(Partition(program, solid, budget, jobs).leaves()) as all_leaves:
        for leaves in all_leaves:
            for pattern in map(to_int, leaves.patterns):
                budget.check()
                for output in exact.outputs(pattern).numerators.T:
                    if output.any():
                        region = exact.inequalities(pattern, range(len(program.relus)))
                        point = find_point([*region, output], solid.bounds, budget)
                        if point is None:
                            point = find_point([*region, -output], solid.bounds, budget)
                        assert point is not None
                        return domain.with_flat_sides(point)
    return None
