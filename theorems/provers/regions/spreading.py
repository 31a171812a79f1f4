"""Moves a witness until its regions are large enough to be seen, without losing any.

Annealing leaves slivers. Here each pattern keeps a disc in the square from -1 to 1, and the
parameters and the discs' centres move so that the smallest disc grows. The result is recounted.
"""

from collections.abc import Callable

import numpy as np
from gmpy2 import mpq
from scipy.optimize import minimize

from graphs.assign import assign
from graphs.network import Free, Network
from theorems.provers.annealing.plan import Floats, to_floats
from theorems.provers.regions.search import parameters_of
from theorems.provers.regions.witness import Witness, recounted, regions_of

ROUNDS, STEPS_A_ROUND = 6, 40
FEWEST_REGIONS, MOST_REGIONS = 4, 50  # Fewer need no help, and more would take minutes.
LEAST_HEIGHT = 1e-4  # of a ReLU's sum at a centre, which matters where the sum is constant

Margins = Callable[[Floats, Floats], tuple[Floats, Floats]]


def spread(witness: Witness, architecture: Network) -> Witness:
    """A witness with as many activation regions in the square, or the same one if that fails."""
    regions = regions_of(witness.network)
    if len(regions) not in range(FEWEST_REGIONS, MOST_REGIONS + 1) or len(regions[0].point) != 2:
        return witness
    relus = [architecture.nodes[index].id for index in architecture.indices("relu")]
    margins = _margins(
        architecture, np.array([[r in each.active for r in relus] for each in regions])
    )
    centres = np.array([each.point for each in regions], dtype=float)
    values = to_floats(parameters_of(witness.network, architecture))
    for _ in range(ROUNDS):
        values, centres = _grown(margins, *_recentred(architecture, values, centres))
    free = architecture.free_parameters()
    for digits in range(1, 7) if np.isfinite(values).all() else ():
        rounded = {name: mpq(f"{x:.{digits}f}") for name, x in zip(free, values, strict=True)}
        found = recounted(assign(architecture, rounded), linear=False)
        rough, exact = (_radius(margins, each, centres) for each in (values.round(digits), values))
        if found.regions >= witness.regions and rough > exact / 2:
            return found
    return witness


def _margins(architecture: Network, is_on: Floats) -> Margins:
    """The function that gives each ReLU's height and steepness at the centre of each pattern."""
    place = {free: index for index, free in enumerate(architecture.free_parameters())}
    axes = architecture.indices("input")

    def margins(values: Floats, centres: Floats) -> tuple[Floats, Floats]:
        forms = np.zeros((len(architecture.nodes), len(centres), len(axes) + 1))
        sums: list[Floats] = []
        for index, node in enumerate(architecture.nodes):
            given = (node.bias, *node.weights)
            bias, *weights = (values[place[w]] if isinstance(w, Free) else float(w) for w in given)
            forms[index] = np.tensordot(weights, forms[list(node.sources)], 1)
            forms[index, :, -1] += bias
            if node.kind == "input":
                forms[index, :, axes.index(index)] = 1
            if node.kind == "relu":
                on = is_on[:, len(sums)].reshape(-1, 1)
                sums.append(np.where(on, forms[index], -forms[index]))
                forms[index] *= on
        slopes, intercepts = np.array(sums)[..., :-1], np.array(sums)[..., -1]
        return (slopes * centres).sum(-1) + intercepts, np.linalg.norm(slopes, axis=-1)

    return margins


def _radius(margins: Margins, values: Floats, centres: Floats) -> float:
    heights, steepness = margins(values, centres)
    return float((heights / (steepness + LEAST_HEIGHT)).min())


def _recentred(architecture: Network, values: Floats, centres: Floats) -> tuple[Floats, Floats]:
    """The same picture in coordinates in which the centres fill the square."""
    middle = centres.mean(0)
    variances, directions = np.linalg.eigh(np.cov(centres.T))
    stretch = directions * np.sqrt(np.maximum(variances, variances.max() * 1e-12))
    stretch *= np.abs(np.linalg.solve(stretch, (centres - middle).T)).max() / 0.9
    moved, axes = (
        dict(zip(architecture.free_parameters(), values, strict=True)),
        architecture.indices("input"),
    )
    for node in architecture.nodes:
        read = [w for source, w in zip(node.sources, node.weights, strict=True) if source in axes]
        if read and not (len(read) == len(axes) and moved.keys() >= {node.bias, *read}):
            return values, centres  # A fixed weight ties the picture to its coordinates.
        if read:
            slopes = np.array([moved[each] for each in read])
            moved[node.bias] += slopes @ middle
            moved.update(zip(read, slopes @ stretch, strict=True))
    return np.array(list(moved.values())), np.linalg.solve(stretch, (centres - middle).T).T


def _grown(margins: Margins, values: Floats, centres: Floats) -> tuple[Floats, Floats]:
    """Some steps towards the largest radius that all discs can have."""
    scale = np.maximum(np.abs(values), np.abs(values).mean() / 10)

    def parts(state: Floats) -> tuple[Floats, Floats]:
        return state[: len(values)] * scale, state[len(values) : -1].reshape(centres.shape)

    units = (at_first := margins(values, centres)[0]).max(1, keepdims=True)
    least = np.minimum(at_first / units / 2, LEAST_HEIGHT)

    def room(state: Floats) -> Floats:
        heights, steepness = margins(*parts(state))
        radius = np.exp(min(state[-1], 0))  # A logarithm moves a tiny radius as easily.
        inside = (heights - radius * steepness) / units - least
        return np.concatenate([inside.ravel(), 1 - radius - np.abs(parts(state)[1]).ravel()])

    smallest = max(_radius(margins, values, centres), 1e-12)
    start = np.concatenate([values / scale, centres.ravel(), [np.log(smallest / 2)]])
    limits = {"type": "ineq", "fun": room}
    states = [start]
    minimize(
        lambda state: -state[-1],
        start,
        jac=lambda _: -np.eye(len(start))[-1],
        method="SLSQP",
        constraints=limits,
        callback=lambda state: states.append(state.copy()),
        options={"maxiter": STEPS_A_ROUND},
    )
    return max(map(parts, states), key=lambda each: _radius(margins, *each))
