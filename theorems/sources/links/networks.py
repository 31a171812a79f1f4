"""The networks of "Rethink Depth Separation with Intra-layer Links", as networkx graphs.

Where our copy's constants fall short, ``repaired=False`` gives them as printed.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction as F
from math import prod

from graphs.architecture import Architecture, positive
from graphs.convert import Graph, to_graph
from graphs.errors import InputError
from graphs.limits import MAX_NEURONS, check_limit
from graphs.network import Network
from theorems.provers.stacking import (
    IDENTITY,
    Neuron,
    layer,
    rescaled,
    stacked,
    with_generic_output,
)
from theorems.sources.links import layers

SCALE = 10**4  # the "sufficiently large" factor of theorems 17 and 18


def _check(size: int, name: str, least: int, step: int = 1) -> None:
    check_limit(positive(size, name), MAX_NEURONS, "neurons")
    if size < least or size % step:
        raise InputError(f"{name} must be {'even and ' * (step == 2)}at least {least}, not {size}")


def _laps(blocks: list[Network], counts: list[int], architecture: Architecture) -> Graph:
    """Sawtooth layers composed, with all laps in [0, 1] and of slope 1 or -1."""
    inner = zip(blocks, [*counts[1:], F(1, prod(counts))], strict=True)
    scaled = [rescaled(IDENTITY, counts[0]), *(rescaled(block, by) for block, by in inner)]
    return to_graph(stacked(scaled, architecture))


def sawtooth(widths: Sequence[int]) -> Graph:
    """A feedforward network with prod(w) laps on [0, 1], as in theorems 1 and 2."""
    architecture = Architecture("feedforward", tuple(widths))
    blocks = [layer("feedforward", layers.plain_sawtooth(width), -1) for width in widths]
    return _laps(blocks, list(widths), architecture)


def proposition_1(w1: int, w2: int, *, repaired: bool = True) -> Graph:
    """Two linked layers with (3 w1/2 + 1)(3 w2/2 + 1) pieces.

    The second layer's constants are left to the reader. Here each pair bends in its own part of
    the band from -13/2 to -6, and the second pair faces the other way.
    """
    _check(w1, "w1", 6, 2)
    _check(w2, "w2", 4, 2)
    architecture, half = Architecture("linked", (w1, w2)), F(1, 4 * w2)
    second: list[Neuron] = []
    for pair in range(w2 // 2):
        centre, sign = F(-13, 2) + F(2 * pair + 1, 2 * w2), -1 if pair == 1 else 1
        second += [(sign, -sign * centre, 1), (F(sign, 2), (half - sign * centre) / 2, 1)]
    blocks = [layers.pairs(layers.linked_zigzag(w1, repaired=repaired)), layers.pairs(second)]
    return to_graph(with_generic_output(stacked(blocks, architecture)))


def proposition_2(widths: Sequence[int], *, repaired: bool = True) -> Graph:
    """A linked network with prod(3w/2) laps on [0, 1].

    As printed, a layer's domain is worked out from its own width, and not from those before it.
    """
    architecture = Architecture("linked", tuple(widths))
    for width in widths:
        _check(width, "each width", 2, 2)
    blocks = [layers.pairs(layers.linked_sawtooth(width), -1) for width in widths]
    counts = [3 * width // 2 for width in widths]
    if repaired:
        return _laps(blocks, counts, architecture)
    laps = [F(1, count**i) for i, count in enumerate(counts, 1)]  # the length of one, by layer
    scales = [lap / after for lap, after in zip(laps, [*laps[1:], F(1)], strict=True)]
    scaled = [rescaled(IDENTITY, counts[0]), *map(rescaled, blocks, scales)]
    return to_graph(stacked(scaled, architecture))


def proposition_3(k: int, *, repaired: bool = True) -> Graph:
    """k linked layers of width 2, with 7 * 3**(k - 2) + 2 pieces. Each step divides c by 4."""
    _check(k, "k", 2)
    architecture = Architecture("linked", (2,) * k)
    steps = [layers.trapezoid_step(F(1, 8 * 4**i), repaired=repaired) for i in range(k - 2)]
    return to_graph(stacked([*layers.trapezoid_start(), *steps], architecture))


def proposition_4(w1: int, w2: int, *, repaired: bool = True) -> Graph:
    """Two feedforward layers with (w1 + 1)(w2 + 1) pieces."""
    _check(w1, "w1", 3)
    _check(w2, "w2", 2)
    architecture = Architecture("feedforward", (w1, w2))
    second: list[Neuron] = [(-1, F(1, w2 + 1), 1)]
    second += [(1, F(-j, w2 + 1), 1) for j in range(2, w2 + 1)]
    first = layer("feedforward", layers.plain_zigzag(w1, repaired=repaired), -3)
    return to_graph(
        with_generic_output(stacked([first, layer("feedforward", second)], architecture))
    )


def proposition_5(w: int, k: int, *, repaired: bool = True) -> Graph:
    """A feedforward layer of width w and k - 1 of width 3, with (w + 1) 4**(k - 1) pieces.

    The repair gives every later layer the shape of the repaired first, scaled to fit its band.
    """
    _check(w, "w", 3)
    _check(k, "k", 2)
    architecture = Architecture("feedforward", (w,) + (3,) * (k - 1))
    blocks = [layer("feedforward", layers.plain_zigzag(w, repaired=repaired), -3)]
    for i in range(2, k + 1):
        unit = F(1, 6 ** (i - 1))
        if repaired:
            neurons: list[Neuron] = [(2, -2 * unit, 1), (-1, 4 * unit, 1), (F(3, 2), -3 * unit, -1)]
            bias = -3 * unit
        elif i == 2:
            neurons = [(2, F(-1, 3), 1), (-1, F(2, 3), 1), (F(3, 2), F(-1, 2), -1)]
            bias = -3 * unit / 6
        else:
            neurons = [(2, -2 * unit, 1), (-1, -4 * unit, 1), (1, 3 * unit, -1)]
            bias = -3 * unit / 6
        blocks.append(layer("feedforward", neurons, bias))
    return to_graph(with_generic_output(stacked(blocks, architecture)))


def theorem_16(w: int) -> Graph:
    """One fully linked layer with w(w + 1)/2 + 1 pieces. Neuron j's line is zero at -j."""
    _check(w, "w", 1)
    slopes = [F(1), F(1, 2)][:w]
    for j in range(2, w):
        slopes.append(slopes[-1] / (4 * j + 4))
    neurons: list[Neuron] = [(slope, j * slope, 1) for j, slope in enumerate(slopes, 1)]
    return to_graph(with_generic_output(layer("linked", neurons, chain=w)))


def _chains(width: int, k: int) -> Architecture:
    _check(k, "k", 1)
    return Architecture("linked", (width,) * k, (width,) * k)


def theorem_17(k: int) -> Graph:
    """k fully linked layers of width 4, with at least 9**k pieces."""
    block = rescaled(layers.chain_of_four(), SCALE, -F(5, 504) * SCALE - 4)
    return to_graph(stacked([block] * k, _chains(4, k)))


def theorem_18(k: int, *, repaired: bool = True) -> Graph:
    """k fully linked layers of width 3, with at least 5**k pieces."""
    level = F(1, 400) if repaired else F(1, 200)
    block = rescaled(layers.chain_of_three(repaired=repaired), SCALE, -level * SCALE - 3)
    return to_graph(stacked([block] * k, _chains(3, k)))


def theorem_19(k: int) -> Graph:
    """k residual blocks of one neuron, with 2**k pieces."""
    _check(k, "k", 1)
    architecture = Architecture("residual", (1,) * k)
    blocks = [layers.fold(2 - F(4, 2**i) if i > 1 else 0) for i in range(1, k + 1)]
    return to_graph(stacked(blocks, architecture))
