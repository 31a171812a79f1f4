"""Of the networks that the mirror and the exchange of like blocks make of one, one is kept.

Mirror x, if that is allowed, so that the first ReLU does not fall. Then take the image whose list
of first switches is lexicographically least. In it no ReLU switches before its twin does, since
exchanging the two would give a lesser list.
"""

from collections.abc import Sequence

from checks.verifier.rules.pieces.case_tree.graph import BIAS, INPUT, Cell, Graph


def _exchangeable(graph: Graph, first: int, second: int) -> bool:
    """Whether exchanging the nodes from ``first`` with as many from ``second`` keeps the graph."""
    stop = 2 * second - first
    order = [*range(first), *range(second, stop), *range(first, second), *range(stop, graph.end)]
    image = {BIAS: BIAS, **dict(enumerate(order))}
    wiring = [
        {s: None if w in graph.private else w for s, w in {BIAS: node.bias, **edges}.items()}
        for node, edges in zip(graph.net, graph.edges, strict=True)
    ]
    return stop <= graph.end and all(
        node.kind == graph.net[image[at]].kind
        and {image[s]: w for s, w in wiring[at].items()} == wiring[image[at]]
        for at, node in enumerate(graph.net)
    )


class Symmetry:
    """The twin of a ReLU is the nearest earlier one of its stage that it can be exchanged with."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._twins: dict[int, int | None] = {}

    def twin(self, relu: int) -> int | None:
        if relu not in self._twins:
            earlier = (other for other in reversed(self.graph.stage[relu]) if other < relu)
            twins = (other for other in earlier if _exchangeable(self.graph, other, relu))
            self._twins[relu] = next(twins, None)
        return self._twins[relu]

    def mirrors(self, relu: int) -> bool:
        """Whether this is the first ReLU, no exchange moves it, and the weights from x can flip."""
        graph = self.graph
        return (
            relu == graph.relus[0]
            and all(self.twin(other) != relu for other in graph.stage[relu])
            and all(edges[INPUT] in graph.private for edges in graph.edges if INPUT in edges)
        )

    def kept_letters(self, relu: int, cells: Sequence[Cell]) -> list[str]:
        """The letters that a ReLU can have on each cell, in the image that is kept."""
        letters = ["-+u" if self.mirrors(relu) else "-+ud"] * len(cells)
        if (twin := self.twin(relu)) is not None:
            for place, cell in enumerate(cells):
                if (twin in cell) != (twin in cells[0]):
                    break
                letters[place] = "-+"
        return letters
