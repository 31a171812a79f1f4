"""Upper bounds on the pieces and activation regions of a network, read off its graph.

The bounds hold for all values of the free parameters. Nothing here knows an architecture's name.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, groupby
from math import prod
from typing import TYPE_CHECKING

from gmpy2 import mpz

from graphs.disk import PathLike
from graphs.formats.files import read_architecture
from graphs.network import Network
from graphs.structure.neurons import Folded, fold
from theorems.provers.forms import binomial_row, count_forms, relu_forms, sources_of, zaslavsky
from theorems.provers.regions.ranks import rank_bound

if TYPE_CHECKING:
    from graphs.convert import Graph

METHODS = {
    "forms": "counting affine forms in the graph",
    "kinks": "counting the kinks of each activation",
    "montufar": "Montufar (2017)",
    "serra": "Serra, Tjandraatmadja and Ramalingam (2018)",
    "ranks": "tallying the regions by the rank of their map",
}


def bound(architecture: Graph | PathLike) -> int:
    """An upper bound on the pieces or, with several inputs, on the activation regions.

    >>> bound("linked:4,4")
    49
    """
    if isinstance(architecture, str | os.PathLike):
        return region_bound(read_architecture(architecture))[0]
    from graphs.convert import from_graph

    return region_bound(from_graph(architecture, free=True))[0]


def piece_bound(network: Network) -> int:
    """The most pieces along any line: each affine form adds one breakpoint to a piece at most."""
    return _forms_bound(network, 1)


def kink_bound(network: Network) -> int:
    """As `piece_bound`, with each neuron taken whole and not as the ReLUs that spell it out.

    The largest of r affine maps has r - 1 kinks at most, although its ReLUs may switch more often.
    """
    folded = fold(network)
    stages = groupby(enumerate(folded.network.nodes), key=lambda item: item[1].layer)
    repeats = Counter(_count_kinks([index for index, _ in stage], folded) for _, stage in stages)
    return int(prod(mpz(kinks + 1) ** times for kinks, times in repeats.items()))


def _count_kinks(stage: list[int], folded: Folded) -> int:
    """The most kinks that a stage adds to a stretch on which all earlier nodes are affine."""
    forms: dict[int, int] = {}
    total = 0
    for index in stage:
        read = {source for affine in folded.maps[index] for source in sources_of(affine)}
        # The stage so far has total + 1 pieces at most, and one form of the maps on each.
        forms[index] = min(prod(forms.get(source, 1) for source in read), total + 1)
        if activation := folded.activations.get(index):
            total += activation.kinks * forms[index]
            forms[index] = activation.forms(forms[index])
    return total


def switch_counts(network: Network) -> dict[int, tuple[int, int]]:
    """For each ReLU: the forms of the later ReLUs of its stage, and the bound on later stages."""
    counts, later = {}, 1
    stages = [dict(stage) for _, stage in groupby(enumerate(network.nodes), lambda n: n[1].layer)]
    for stage in reversed(stages):
        rest = 0
        for index, forms in reversed(relu_forms(stage).items()):
            counts[index] = rest, later
            rest += forms
        later *= rest + 1
    return counts


def region_bound(network: Network, dimension: int | None = None) -> tuple[int, str]:
    """The least of `region_bounds`, and the name of the first method that gives it."""
    bounds = region_bounds(network, dimension)
    method = min(bounds, key=bounds.__getitem__)
    return bounds[method], method


def region_bounds(network: Network, dimension: int | None = None) -> dict[str, int]:
    """Each bound on the activation regions whose hypotheses the graph meets, by method.

    ``forms`` holds for any graph. ``montufar`` (Montufar 2017) and ``serra`` (Serra, Tjandraatmadja
    and Ramalingam 2018) need layers that each read the layer before and nothing else. ``ranks``
    extends them to any graph, and is given where it is below the others. With one input the bounds
    are on pieces, and ``kinks`` is given where it is below ``forms``. A ``dimension`` asks for
    activation regions on an affine subspace of that dimension.
    """
    inputs = len(network.indices("input")) if dimension is None else dimension
    bounds = {"forms": _forms_bound(network, inputs)}
    if inputs == 1 and dimension is None and (kinks := kink_bound(network)) < bounds["forms"]:
        bounds["kinks"] = kinks
    if inputs > 1 and (widths := _feedforward_widths(network)) is not None:
        bounds["montufar"] = _montufar(inputs, widths)
        bounds["serra"] = _serra(inputs, widths)
    elif inputs > 1 and (ranks := rank_bound(network, inputs)) < min(bounds.values()):
        bounds["ranks"] = ranks
    return bounds


def _forms_bound(network: Network, dimension: int) -> int:
    """Inside a region of the stages before it, a stage cuts along one hyperplane for each form."""
    stages = groupby(enumerate(network.nodes), key=lambda item: item[1].layer)
    repeats = Counter(count_forms(dict(stage)) for _, stage in stages)
    return int(prod(zaslavsky(forms, dimension) ** times for forms, times in repeats.items()))


def _feedforward_widths(network: Network) -> list[int] | None:
    """The ReLUs at each depth, or None if some ReLU reads from two depths (a link or a skip)."""
    mixed = -1
    depths: list[int | None] = []  # the one depth that a node's value is affine in; None: constant
    widths: Counter[int] = Counter()
    for node in network.nodes:
        read = {depths[source] for source in sources_of(node)} - {None}
        depth = mixed if len(read) > 1 else next(iter(read), None)
        if node.kind == "input":
            depth = 0
        elif node.kind == "relu" and depth is not None:
            if depth == mixed:
                return None
            depth += 1
            widths[depth] += 1
        depths.append(depth)
    return [widths[depth] for depth in sorted(widths)]


def _montufar(inputs: int, widths: Sequence[int]) -> int:
    """Zaslavsky's count for each layer, in the dimension of the narrowest layer so far."""
    repeats: Counter[tuple[int, int]] = Counter()
    for width in widths:
        inputs = min(inputs, width)
        repeats[width, inputs] += 1
    return int(prod(zaslavsky(*layer) ** times for layer, times in repeats.items()))


def _serra(inputs: int, widths: Sequence[int]) -> int:
    """Sum of prod C(w_l, j_l) over all j with j_l <= min(inputs, w_1 - j_1, ..., w_l)."""
    regions = [mpz(0)] * inputs + [mpz(1)]  # by the dimension d of their image
    for width in widths:
        top = min(len(regions) - 1, width)
        binomials = binomial_row(width, top)
        up_to = list(accumulate(binomials))
        from_dimension = [*reversed(list(accumulate(reversed(regions)))), 0]
        # Turning j <= d neurons off leaves an image of dimension min(d, width - j).
        regions = [regions[d] * up_to[min(d, width - d)] for d in range(top + 1)]
        for d in range(width - top, top + 1):
            regions[d] += binomials[width - d] * from_dimension[max(d + 1, width - d)]
    return int(sum(regions))
