"""How many affine forms the ReLUs of one stage take, and what so many hyperplanes can cut."""

from collections.abc import Iterator

from gmpy2 import mpz

from graphs.network import Node


def sources_of(node: Node) -> Iterator[int]:
    """The nodes that a node reads with a weight that is not fixed at zero."""
    return (
        source for source, weight in zip(node.sources, node.weights, strict=True) if weight != 0
    )


def count_forms(stage: dict[int, Node]) -> int:
    """How many affine forms the stage's pre-activations take where all earlier nodes are affine."""
    return sum(relu_forms(stage).values())


def relu_forms(stage: dict[int, Node]) -> dict[int, int]:
    """The number of forms of each ReLU of the stage."""
    forms: dict[int, int] = {}
    ancestors: dict[int, int] = {}  # a bit for each ReLU of the stage that the node depends on
    of_relus: dict[int, int] = {}
    links = {
        index: [source for source in sources_of(node) if source in stage]
        for index, node in stage.items()
        if not stage.keys().isdisjoint(node.sources)
    }
    read = {source for inside in links.values() for source in inside}
    for index, node in stage.items():
        inside = links.get(index, [])
        mask = 0
        for source in inside:
            mask |= ancestors[source]
        count, patterns = 1, 1 << mask.bit_count()
        for source in inside:
            count *= forms[source]
            if count >= patterns:
                count = patterns
                break
        if node.kind == "relu":
            mask |= 1 << len(of_relus) if index in read else 0  # unread bits would fill memory
            of_relus[index] = count
            count += 1
        forms[index], ancestors[index] = count, mask
    return of_relus


def binomial_row(size: int, last: int) -> list[mpz]:
    """C(size, j) for j from 0 to the smaller of size and last."""
    row = [mpz(1)]
    for j in range(min(size, last)):
        row.append(row[-1] * (size - j) // (j + 1))
    return row


def zaslavsky(hyperplanes: int, dimension: int) -> mpz:
    """The most regions into which so many hyperplanes cut a space of this dimension."""
    return sum(binomial_row(hyperplanes, dimension))
