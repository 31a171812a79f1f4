"""Regions of a line from the neurons' exact functions, for networks with a very wide layer.

A pattern has a bit for each ReLU, so patterns cost the square of the width. Breakpoints do not.
"""

from gmpy2 import mpq

from graphs.network import Network
from graphs.partition.budget import Budget
from graphs.partition.domain import Domain
from graphs.partition.program import Program

_BITS_FOR_A_PIECE = 100  # how many pattern bits cost as much as one exact piece


def suits_a_sweep(program: Program, domain: Domain) -> bool:
    """Whether that is less work, if each ReLU adds about one breakpoint to those that it reads."""
    if len(domain.free_axes()) != 1:
        return False
    relus, pieces = len(program.relus), [0] * len(program.network.nodes)
    allowed = relus * relus // _BITS_FOR_A_PIECE
    for index, node in enumerate(program.network.nodes):
        read = sum(map(pieces.__getitem__, node.sources))
        pieces[index] = min(read, relus) + 1
        if (allowed := allowed - read) <= 0:
            return False
    return True


def count_along_line(network: Network, domain: Domain, budget: Budget) -> tuple[int, int]:
    """The numbers of activation regions and of linear regions.

    The pattern changes exactly where some node has a breakpoint, and the points with one pattern
    form an interval.
    """
    from graphs.functions.evaluate import node_functions
    from graphs.functions.pwl import PiecewiseLinear

    line = domain.without_flat_sides()
    forms = line.chart.matrix().T
    inputs = [PiecewiseLinear.affine(slope, start, line.bounds[0]) for slope, start in forms]
    of_nodes: set[mpq] = set()
    of_outputs: set[mpq] = set()
    for node, function in node_functions(network, inputs, budget.check):
        if node.kind == "output":
            of_outputs.update(function.breakpoints)
        elif node.kind == "relu":
            of_nodes.update(function.breakpoints)
            budget.add(len(of_nodes) + 1 - budget.cells)
    return len(of_nodes) + 1, len(of_outputs) + 1
