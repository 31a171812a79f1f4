"""Networks with many regions, made of networks of one input.

Copies of one stack of layers fold one coordinate each, so that many boxes are mapped onto one small
cube. In that cube, the groups of the last layer lay bundles of parallel hyperplanes.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import ceil, comb, prod

import numpy as np
from gmpy2 import mpq

from graphs.architecture import Architecture
from graphs.assign import assign
from graphs.functions.evaluate import output_function
from graphs.network import Free, Network
from graphs.rationals import ONE, ZERO
from theorems.provers.annealing.search import Quantity, WitnessSearch
from theorems.provers.bounds import piece_bound
from theorems.provers.regions.witness import regions_of, short_point

ROUNDS_A_LAYER = 20
LARGEST_DIMENSION = 8

Form = dict[str | None, mpq]  # a weight for each node by its id, and the bias under None


def folded(architecture: Architecture, wanted: int, known: int = 0) -> Network | None:
    """A construction that may have more regions than are known, and not many more than wanted."""
    most = min(architecture.inputs, LARGEST_DIMENSION)
    dimension = max(range(1, most + 1), key=lambda each: _promise(architecture, each))
    if _promise(architecture, dimension) <= known:
        return None
    bundles, cuts = _bundles(architecture, dimension, wanted)
    regions = _bundle_regions(len(bundles), cuts, dimension)
    forms: dict[str, Form] = {}
    coordinates: list[Form] = [{_input(architecture, axis): ONE} for axis in range(dimension)]
    if stack := _stack(architecture, dimension):
        fold = one_input(stack, "crossings", ceil((wanted / regions) ** (1 / dimension)))
        function = output_function(fold)
        band = min((abs(y) for y in map(function, function.breakpoints) if y), default=ONE)
        gain = ceil(_reach(architecture, dimension, bundles) / band)
        for axis in range(dimension):
            *copy, (_, read_out) = _copy(fold, stack, architecture, axis)
            forms.update(copy)
            coordinates[axis] = {source: gain * weight for source, weight in read_out.items()}
    return _assembled(architecture, forms | _last_layer(architecture, bundles, coordinates))


def _stack(architecture: Architecture, dimension: int) -> Architecture | None:
    """One coordinate's share of all layers but the last, in whole groups."""
    layers = list(zip(architecture.widths, architecture.chains, strict=True))[:-1]
    widths = tuple(width // chain // dimension * chain for width, chain in layers)
    if not widths or not all(widths):
        return None
    return replace(architecture, widths=widths, chains=architecture.chains[:-1], inputs=1)


def _group(architecture: Architecture) -> Architecture:
    """The least part of the last layer that is tied to no other."""
    size = architecture.widths[-1] if architecture.kind == "dense" else architecture.chains[-1]
    return replace(architecture, widths=(size,), chains=architecture.chains[-1:], inputs=1)


def _promise(architecture: Architecture, dimension: int) -> int:
    """The regions if each part of one input reached its bound. 0 if the layers are too narrow."""
    stack, group = _stack(architecture, dimension), _group(architecture)
    if stack is None and len(architecture.widths) > 1:
        return 0
    crossings = piece_bound(stack.network()) if stack else 1
    if stack and architecture.kind == "feedforward" and architecture.activation.name == "relu":
        crossings = prod(width + 1 if width > 2 else width for width in stack.widths)
    groups = architecture.widths[-1] // group.widths[0]
    cuts = piece_bound(group.network()) - 1
    return int(crossings**dimension * _bundle_regions(groups, cuts, dimension))


def _bundle_regions(bundles: int, cuts: int, dimension: int) -> int:
    return sum(comb(bundles, j) * cuts**j for j in range(dimension + 1))


def one_input(
    architecture: Architecture, quantity: Quantity, wanted: int | None = None, seed: int = 0
) -> Network:
    """The best network of one input that a fixed amount of search finds."""
    network = architecture.network()
    most = piece_bound(network)
    search = WitnessSearch(network, quantity, min(wanted or most, most), seed)
    for _ in range(ROUNDS_A_LAYER * (len(architecture.widths) + 2)):
        if not search.finished():
            search.step()
    return search.network()


Bundle = tuple[Network, list[mpq]]  # a group of one input, and the form that it reads, bias first


def _bundles(architecture: Architecture, dimension: int, wanted: int) -> tuple[list[Bundle], int]:
    """Copies of one group in random directions, which are generic, and the cuts that each makes."""
    group = _group(architecture)
    network = one_input(group, "pieces", wanted)
    cuts = output_function(network).pieces - 1
    rng = np.random.default_rng(0)
    bundles: list[Bundle] = []
    while len(bundles) < architecture.widths[-1] // group.widths[0]:
        form = rng.integers(-(10**5), 10**5, dimension + 1)
        bundles.append((network, [mpq(int(entry), 10**5) for entry in form]))
        if _bundle_regions(len(bundles), cuts, dimension) >= wanted:
            break
    return bundles, cuts


def _reach(architecture: Architecture, dimension: int, bundles: list[Bundle]) -> mpq:
    """Half the side of a cube that meets every region of the last layer."""
    last = slice(-1, None)
    widths, chains = architecture.widths[last], architecture.chains[last]
    alone = replace(architecture, widths=widths, chains=chains, inputs=dimension)
    axes: list[Form] = [{_input(alone, axis): ONE} for axis in range(dimension)]
    regions = regions_of(_assembled(alone, _last_layer(alone, bundles, axes)))
    return 1 + max(abs(mpq(x)) for region in regions for x in short_point(region))


def _input(architecture: Architecture, axis: int) -> str:
    return "x" if architecture.inputs == 1 else f"x{axis + 1}"


def _forms(network: Network) -> Iterator[tuple[str, Form]]:
    for node in network.nodes[1:]:
        names = (str(network.nodes[source].id) for source in node.sources)
        yield str(node.id), {None: node.bias, **dict(zip(names, node.weights, strict=True))}


def _copy(
    fold: Network, stack: Architecture, whole: Architecture, axis: int
) -> Iterator[tuple[str, Form]]:
    """The nodes of the stack, renamed as those of the whole that serve one coordinate."""

    def renamed(name: str) -> str:
        if neuron := re.fullmatch(r"([ghr])(\d+)_(\d+)(.*)", name):
            letter, layer, place, part = neuron.groups()
            return f"{letter}{layer}_{int(place) + axis * stack.widths[int(layer) - 1]}{part}"
        return _input(whole, axis) if name == "x" else f"{name}_{axis + 1}"

    for name, form in _forms(fold):
        yield renamed(name), {source and renamed(source): w for source, w in form.items()}


def _last_layer(
    architecture: Architecture, bundles: list[Bundle], coordinates: list[Form]
) -> dict[str, Form]:
    """Each group reads its form of the coordinates in place of its one input."""
    layer, size = len(architecture.widths), _group(architecture).widths[0]
    forms: dict[str, Form] = {}
    for number, (group, (offset, *direction)) in enumerate(bundles):
        read: Form = {None: offset}
        for factor, coordinate in zip(direction, coordinates, strict=True):
            _add(read, factor, coordinate)
        names = {
            str(node.id): f"{neuron[1]}{layer}_{int(neuron[2]) + number * size}{neuron[3]}"
            for node in group.nodes
            if (neuron := re.fullmatch(r"([ghr])1_(\d+)(.*)", str(node.id)))
        }
        for name, form in _forms(group):
            if name in names:
                slope = form.pop("x", ZERO)
                forms[names[name]] = {source and names[source]: w for source, w in form.items()}
                _add(forms[names[name]], slope, read)
    return forms


def _add(form: Form, factor: mpq, other: Form) -> None:
    for source, weight in other.items():
        form[source] = form.get(source, ZERO) + factor * weight


def _assembled(architecture: Architecture, forms: Mapping[str, Form]) -> Network:
    """Hidden nodes take these forms or are left idle, and what follows them is a random mix."""
    network, rng = architecture.network(), np.random.default_rng(0)
    values: dict[Free, mpq] = {}
    for node in network.nodes:
        form = forms.get(str(node.id), {})
        last_stream = node.layer == len(architecture.widths) and str(node.id).startswith("s")
        names = (str(network.nodes[source].id) for source in node.sources)
        for source, value in zip((None, *names), (node.bias, *node.weights), strict=True):
            if isinstance(value, Free):
                values[value] = form.get(source, ZERO)
                if node.kind == "output" or last_stream:
                    values[value] = mpq(int(rng.integers(1, 10**6)))
    return assign(network, values)
