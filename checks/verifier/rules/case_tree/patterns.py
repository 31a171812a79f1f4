"""Case trees, part 3: every pattern that the next ReLU can have in a case.

A pattern has a letter for each cell: ``-`` off, ``+`` on, ``u`` off then on, ``d`` on then off.
"""

from collections.abc import Callable, Iterator
from itertools import product
from typing import NamedTuple

from checks.verifier.errors import require

from .cells import BIAS, Cells, Graph, Signs
from .orders import Orders, Two

LETTERS = {(0, 0): "-", (1, 1): "+", (0, 1): "u", (1, 0): "d"}
PARTS = {letter: tuple(dict.fromkeys(ends)) for ends, letter in LETTERS.items()}
MAX_NEW_WEIGHTS = 12

Gain = Callable[[int, int, int, int], int]  # of a cell, given on/off before it, at left, at right
Move = tuple[int, int, int, int]  # the best gain from here on, this cell's gain, left, right


class Case(NamedTuple):
    """``worlds`` has each choice of signs for the weights that the order rules allow."""

    last: int
    orders: Orders
    worlds: list[tuple[Signs, list[Two]]]


def _swappable(graph: Graph, first: int, second: int) -> bool:
    """Whether exchanging the nodes from ``first`` with as many from ``second`` keeps the graph."""
    size, end = len(graph.net), 2 * second - first
    image = [*range(first), *range(second, end), *range(first, second), *range(end, size), BIAS]
    wiring = [
        {s: None if w in graph.private else w for s, w in {BIAS: node.bias, **edges}.items()}
        for node, edges in zip(graph.net, graph.edges, strict=True)
    ]
    return end <= size and all(
        node.kind == graph.net[image[at]].kind
        and {image[s]: w for s, w in wiring[at].items()} == wiring[image[at]]
        for at, node in enumerate(graph.net)
    )


def twin_of(graph: Graph, stage: list[int], relu: int) -> int | None:
    """The nearest earlier ReLU of the stage with which this one can change places."""
    earlier = (other for other in reversed(stage) if other < relu)
    return next((other for other in earlier if _swappable(graph, other, relu)), None)


def all_letters(graph: Graph, cells: Cells, relu: int) -> list[str]:
    """The letters that each cell can have. A constant form does not switch."""
    return ["-+ud" if graph.form(relu, cell)[0] else "-+" for cell in cells]


def least_letters(
    graph: Graph, cells: Cells, relu: int, twin: Callable[[int], int | None]
) -> list[str]:
    """The letters that are left when each network stands for its images under the symmetries.

    Of the networks that swaps make of one, take that whose list of first switches is least. In it
    no ReLU switches before its twin does, or swapping the two would give a lesser list. Before
    that, x -> -x makes the first ReLU rise, if all weights from x are private and no swap moves it.
    """
    letters = all_letters(graph, cells, relu)
    if (other := twin(relu)) is not None:
        same = [graph.on(other, cell) == graph.on(other, cells[0]) for cell in cells]
        lead = [*same, False].index(False)
        letters[:lead] = ["-+"] * lead
    if (
        relu == graph.relus[0]
        and relu not in map(twin, graph.stages[0])
        and all(edges[0] in graph.private for edges in graph.edges if 0 in edges)
    ):
        letters[0] = letters[0].replace("d", "")
    return letters


def _moves(orders: Orders, relu: int, letters: list[str], gain: Gain) -> list[list[list[Move]]]:
    """By cell and by on/off just before it. A ReLU switches only where it is zero."""
    graph = orders.graph
    moves: list[list[list[Move]]] = [[[(0, 0, 0, 0)]] * 2]
    for place in reversed(range(len(letters))):
        tied = place > 0 and (graph.own_bias(relu) or graph.value(relu, orders.cells, place))
        best = [max(options)[0] for options in moves[0]]
        moves.insert(0, [[], []])
        for was, ((left, right), letter) in product((0, 1), LETTERS.items()):
            if letter in letters[place] and (left == was or not tied):
                here = gain(place, was, left, right)
                moves[0][was].append((here + best[right], here, left, right))
    return moves[:-1]


def _walk(moves: list[list[list[Move]]], order: Two, bound: int, switches: range) -> Iterator[str]:
    """Off at a point, the ReLU is off at all that are no higher. On, it is on at all no lower."""
    n = len(moves) + 1
    spread = [[side >> p * n & (1 << n) - 1 for p in range(n)] for side in order]
    stack = [("", 0, 0, 0, [0, 0])]
    while stack:
        pattern, was, score, count, sets = stack.pop()
        if (place := len(pattern)) == n - 1:
            yield pattern
            continue
        for reach, here, left, right in moves[place][was]:
            grown, more = sets.copy(), count + (left ^ right)
            grown[left] |= spread[left][place]
            grown[right] |= spread[right][place + 1]
            in_range = switches.start - (n - 2 - place) <= more < switches.stop
            if score + reach > bound and in_range and not grown[0] & grown[1]:
                stack.append((pattern + LETTERS[left, right], right, score + here, more, grown))


def split(
    case: Case, relu: int, letters: list[str], gain: Gain, bound: int, switches: range
) -> Iterator[tuple[str, Case]]:
    """Each pattern that gains more than ``bound``, has so many switches, and obeys the orders."""
    graph, cells = case.orders.graph, case.orders.cells
    moves = _moves(case.orders, relu, letters, gain)
    if max(moves[0][0])[0] <= bound:
        return
    weights = {w for edges in graph.edges[: relu + 1] for w in edges.values()}
    new = sorted(w for w in weights - case.worlds[0][0].keys() if isinstance(w, str))
    require(len(new) <= MAX_NEW_WEIGHTS, "a ReLU has too many weights for a case split")
    found: dict[str, list[Signs]] = {}
    for (old, outputs), choice in product(case.worlds, product((False, True), repeat=len(new))):
        signs = dict([*old.items(), *zip(new, choice, strict=True)])
        order = case.orders.foresee(outputs, relu, signs) if graph.own_bias(relu) else [0, 0]
        for pattern in _walk(moves, order, bound, switches):
            found.setdefault(pattern, []).append(signs)
    for pattern, choices in found.items():
        parts = zip(cells, pattern, strict=True)
        below = Orders(graph, tuple(c | on << relu for c, k in parts for on in PARTS[k]), relu)
        worlds = [(signs, known) for signs in choices if (known := below.deduce(signs))]
        if worlds:
            yield pattern, Case(relu, below, worlds)
