"""A network on a box, without the ReLUs that keep their sign there.

Forms are found backwards from the node that is wanted, so the cost of one does not grow with the
product of width and dimension. The rounding analysis assumes what `enclosures` does.

All bounds hold at every point of the cube [-1, 1]^n, with the unsettled ReLUs switched on and off
in any way. A node is then affine on the cube, so its largest size is its form's 1-norm.
"""

from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from graphs.partition.arrays import WORD, WORD_TYPE, Array, bits_at, blocks, pack, unpack
from graphs.partition.budget import Budget
from graphs.partition.domain import Domain
from graphs.partition.enclosures import Forms, above_tiny, as_planes, sizes_of, slack, to_floats
from graphs.partition.program import Program, Step
from graphs.rationals import Interval

_REACH = mpq(2**10)  # half the length of the part of an infinite side that floats look at


class Layer(NamedTuple):
    """Nodes that are ``values[sources] @ weights + biases``, before their switches."""

    nodes: Array
    sources: Array
    weights: Array
    biases: Array
    errors: Array  # [node] what a unit of it can add to the error of a sum that is traced back


class Sums(NamedTuple):
    """Functions ``factors @ values + constants``, each within its error of the true one."""

    factors: Array  # [function, node]
    constants: Array
    errors: Array

    def substitute(self, layer: Layer, factors: Array) -> None:
        """Add, in place, these multiples [function, node] of the layer's nodes."""
        used = np.flatnonzero(factors.any(axis=0))
        if not len(used):
            return
        weights = layer.weights
        if isinstance(weights, np.ndarray) and 2 * len(used) < len(layer.nodes):
            self.factors[:, layer.sources] += factors[:, used] @ weights[:, used].T
        else:
            self.factors[:, layer.sources] += factors @ weights.T
        self.constants[:] += factors @ layer.biases
        self.errors[:] += sizes_of(factors) @ layer.errors


class Reduced:
    """The unsettled ReLUs and the outputs, each affine in the inputs and the earlier unsettled.

    Their *places* number them in the program's order, after the inputs. On an unbounded domain
    the cube stands for a part of it, and only ReLUs that are always zero are settled.
    """

    def __init__(self, program: Program, domain: Domain, budget: Budget) -> None:
        self.program, self.bounded, self._budget = program, domain.is_bounded, budget
        middles = [_centre_and_unit(ends) for ends in domain.bounds]
        self._centre, self.units = [c for c, _ in middles], [unit for _, unit in middles]
        chart = domain.chart.rescaled(self._centre, self.units)
        (origin, origin_sizes), (rates, rate_sizes) = map(to_floats, (chart.origin, chart.rates))
        self._chart = chart._replace(origin=origin, rates=rates)
        self._inputs = np.array(program.network.indices("input"), dtype=np.intp)
        nodes = len(program.network.nodes)
        self._gamma = slack(2 * nodes + domain.dimension)  # no sum has more terms
        self._centres, self._radii = np.zeros((2, nodes))  # of the values after the switches
        spread = np.bincount(chart.moved, rate_sizes, len(origin))
        self._input_errors = above_tiny(self._gamma * (origin_sizes + spread))
        self._centres[self._inputs] = origin
        self._radii[self._inputs] = spread + self._input_errors
        self._passes = np.zeros(nodes)  # 1 for a linear node, and for a ReLU that is always on
        self._steps: list[Layer] = []  # by the network's indices
        self._layers: list[Layer] = []  # by places
        self._kept = self._inputs  # [place] the network's index
        self.bits = np.full(len(self._inputs), -1)  # [place] the pattern bit, if it is a ReLU
        self.always_on = np.zeros(program.words, dtype=WORD_TYPE)  # a pattern

    def relu_after(self, place: int) -> int | None:
        """The place of the next unsettled ReLU. Steps are reduced when they are first needed."""
        while True:
            later = (self.bits[place + 1 :] >= 0).nonzero()[0]
            if len(later):
                return place + 1 + int(later[0])
            if len(self._steps) == len(self.program.steps):
                return None
            self._reduce(self.program.steps[len(self._steps)])

    def finish(self) -> None:
        for step in self.program.steps[len(self._steps) :]:
            self._reduce(step)

    def exact_point(self, point: Array) -> list[mpq]:
        """A point of the cube in the domain's coordinates. The centre stands in for nan."""
        coordinates = zip(self._centre, self.units, np.nan_to_num(point).tolist(), strict=True)
        return [centre + unit * mpq(value) for centre, unit, value in coordinates]

    def places_of(self, nodes: list[int] | Array) -> Array:
        """The place of each of the network's nodes, or -1 if it has none."""
        places = np.full(len(self._passes), -1)
        places[self._kept] = np.arange(len(self._kept))
        return places[nodes]

    def outputs(self, patterns: Array) -> Forms:
        """The forms of all outputs in each pattern."""
        self.finish()
        places = self.places_of(self.program.network.indices("output"))
        shape = len(patterns), len(places)
        values, errors = self.forms(np.tile(places, shape[0]), patterns.repeat(shape[1], axis=0))
        return Forms(values.reshape(*shape, -1).transpose(0, 2, 1), errors.reshape(shape))

    def planes(self, patterns: Array, relus: Array) -> Array:
        """The ReLUs [cell, slot] as planes that are positive in the cell. -1 gives the plane 1."""
        places = np.append(self.places_of(self.program.relus), -1)[relus]
        cell, slot = (places >= 0).nonzero()
        values, errors = self.forms(places[cell, slot], patterns[cell])
        values[~bits_at(patterns, cell, relus[cell, slot])] *= -1
        planes = ones_as_planes(relus.shape, len(self.units))
        planes[cell, slot] = as_planes(values, errors)
        return planes

    def forms(self, places: Array, patterns: Array) -> tuple[Array, Array]:
        """The form on the cube, and its error, of each place before its switch in its pattern."""
        values, errors = np.empty((len(places), len(self.units) + 1)), np.empty(len(places))
        inputs, width = len(self._inputs), int(places.max(initial=0)) + 1
        layers = [layer for layer in self._layers if layer.nodes[0] < width]
        width = layers[-1].nodes[-1] + 1 if layers else inputs
        for part in blocks(len(places), width // 8):
            self._budget.check()
            wanted, on = places[part], unpack(patterns[part], 0, WORD * self.program.words)
            sums = _units(wanted, width)
            for layer in reversed(layers):
                passes = on.take(self.bits[layer.nodes], axis=1)
                passes |= layer.nodes == wanted[:, None]
                sums.substitute(layer, sums.factors[:, layer.nodes] * passes)
            gradients = sums.factors[:, :inputs]
            values[part] = self._chart.pull_back(gradients)
            values[part, -1] += sums.constants
            errors[part] = self._total_errors(sums, gradients)
        return values, errors

    def _total_errors(self, sums: Sums, gradients: Array) -> Array:
        errors = sums.errors + sizes_of(gradients) @ self._input_errors
        return above_tiny(errors * (1 + self._gamma))

    def _reduce(self, step: Step) -> None:
        """Settle what intervals can, and look closer at the rest."""
        self._budget.check()
        rounded, gamma = step.rounded, self._gamma
        centres, radii = self._centres[step.sources], self._radii[step.sources]
        sizes = np.abs(centres) + radii
        spread, mass = np.stack([radii, sizes]) @ rounded.weight_sizes
        errors = above_tiny(gamma * (mass + rounded.bias_sizes))
        layer = Layer(step.indices, step.sources, rounded.weights, rounded.biases, errors)
        self._steps.append(layer)
        centres, radii = centres @ rounded.weights + rounded.biases, spread + 2 * errors
        is_relu = np.arange(len(centres)) < step.relus
        is_output = np.array([node.kind == "output" for node in step.nodes])
        looked_at = (is_output | is_relu & self._may_switch(centres, radii)).nonzero()[0]
        found = []
        for part in blocks(len(looked_at), len(self._passes) // 16):
            self._budget.check()
            chosen = looked_at[part]
            sums = self._in_places(chosen)
            closer_centres, closer_radii = self._enclose(sums)
            is_closer = closer_radii < radii[chosen]
            centres[chosen[is_closer]] = closer_centres[is_closer]
            radii[chosen[is_closer]] = closer_radii[is_closer]
            stays = is_output[chosen] | self._may_switch(centres[chosen], radii[chosen])
            found.append((chosen[stays], *(array[stays] for array in sums)))
        unsettled = is_relu & self._may_switch(centres, radii)
        passes = ~is_relu | ~unsettled & (centres > 0)
        self._passes[step.indices] = passes
        self.always_on[step.words] |= pack(passes[None, : step.relus], step.first % WORD)[0]
        if not self.bounded:  # an unsettled ReLU's interval must hold zero too
            centres, radii = np.zeros_like(centres), np.abs(centres) + radii
        self._centres[step.indices] = np.where(passes | unsettled, centres, 0)
        self._radii[step.indices] = np.where(passes | unsettled, radii, 0)
        if found:
            chosen, *parts = map(np.concatenate, zip(*found, strict=True))
            self._keep(step, chosen, Sums(*parts))

    def _may_switch(self, centres: Array, radii: Array) -> Array:
        is_signed = (np.abs(centres) > radii) & np.isfinite(centres) & self.bounded
        may_switch: Array = ~is_signed & (radii != 0)
        return may_switch

    def _in_places(self, chosen: Array) -> Sums:
        """Nodes of the latest step, in terms of the inputs and the unsettled ReLUs."""
        *earlier, latest = self._steps
        sums = _units(latest.nodes[chosen], len(self._passes))
        sums.substitute(latest, sums.factors[:, latest.nodes])
        for layer in reversed(earlier):
            sums.substitute(layer, sums.factors[:, layer.nodes] * self._passes[layer.nodes])
        return Sums(sums.factors[:, self._kept], sums.constants, sums.errors * (1 + self._gamma))

    def _enclose(self, sums: Sums) -> tuple[Array, Array]:
        """A centre and a radius for each function of the places."""
        inputs = len(self._inputs)
        gradients, factors = sums.factors[:, :inputs], sums.factors[:, inputs:]
        centres, radii = self._centres[self._kept[inputs:]], self._radii[self._kept[inputs:]]
        forms = self._chart.pull_back(gradients)
        spread = np.abs(forms[:, :-1]).sum(axis=1) + np.abs(factors) @ radii
        errors = self._total_errors(sums, gradients) + self._rounding(sums)
        return forms[:, -1] + factors @ centres + sums.constants, spread + 2 * errors

    def _rounding(self, sums: Sums) -> Array:
        """A bound on the rounding in any sum of the terms of each function of the places."""
        sizes = np.abs(self._centres[self._kept]) + self._radii[self._kept]
        mass = sizes_of(sums.factors) @ sizes + sizes_of(sums.constants)
        return above_tiny(self._gamma * mass)

    def _keep(self, step: Step, chosen: Array, sums: Sums) -> None:
        if not len(chosen):
            return
        sources = np.flatnonzero(sums.factors.any(axis=0))
        places = len(self._kept) + np.arange(len(chosen))
        errors = above_tiny(sums.errors + self._rounding(sums))
        self._layers.append(
            Layer(places, sources, sums.factors[:, sources].T, sums.constants, errors)
        )
        self._kept = np.concatenate([self._kept, step.indices[chosen]])
        bits = np.where(chosen < step.relus, step.first + chosen, -1)
        self.bits = np.concatenate([self.bits, bits])


def ones_as_planes(shape: tuple[int, ...], dimension: int) -> Array:
    """The constant 1, to fill the slots that hold no wall."""
    planes = np.zeros((*shape, dimension + 2))
    planes[..., -2] = 1
    return planes


def _units(nodes: Array, width: int) -> Sums:
    """For each of the nodes, the function that is its value."""
    factors = np.zeros((len(nodes), width))
    factors[np.arange(len(nodes)), nodes] = 1
    return Sums(factors, np.zeros(len(nodes)), np.zeros(len(nodes)))


def _centre_and_unit(ends: Interval) -> tuple[mpq, mpq]:
    low, high = ends
    if low is None:
        low = -_REACH if high is None else high - 2 * _REACH
    if high is None:
        high = low + 2 * _REACH
    return (low + high) / 2, (high - low) / 2
