"""The least width of one hidden layer that computes a function.

A sum of k hinges needs a neuron on each of its k hyperplanes. A neuron may face either way, which
changes the affine rest by a multiple of its own form. So k neurons do if some choice of ways leaves
no slope; k + 1 if one leaves a slope across a single hyperplane, which then gets two neurons; and
k + 2 always do, as g = relu(g) - relu(-g).
"""

from __future__ import annotations

import time
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from gmpy2 import mpq

from graphs.architecture import KINDS, Architecture
from graphs.assign import by_names
from graphs.functions.evaluate import evaluate
from graphs.network import Network
from graphs.partition.budget import Budget, StoppedError
from graphs.partition.elimination import direction
from graphs.rationals import ONE, ZERO
from theorems.language.families import Family
from theorems.language.proofs import Theorem
from theorems.language.statements import CannotCompute
from theorems.language.terms import Letter
from theorems.provers.representation.bends import HingeSum, hinge_sum
from theorems.provers.representation.local import Form, plus
from theorems.provers.representation.proofs import TooNarrow, UnevenBend
from theorems.provers.smt import literal
from theorems.provers.solver import solve

WIDTH = Letter("w")


class Lack(NamedTuple):
    """The ``theorem`` denies every width w below ``least``, or with None every width."""

    least: int | None
    reason: str
    theorem: Theorem[CannotCompute]


class Layer(NamedTuple):
    """The weight that the output gives the neuron of each form, and the affine map still to add."""

    neurons: dict[Form, mpq]
    rest: Form


def is_one_layer(architecture: Architecture) -> bool:
    """Whether it has one hidden layer, whose neurons each bend on hyperplanes and nowhere else."""
    activation = architecture.activation
    bends = activation.rank in (None, 2) and activation.slope != 1
    return len(architecture.widths) == 1 and KINDS[architecture.kind].within == "nothing" and bends


@dataclass(frozen=True)
class OneLayer:
    """One function, and the architectures that differ from ``shape`` in their width alone."""

    source: Network
    shape: Architecture
    deadline: float  # a time.monotonic

    @cached_property
    def _bends(self) -> HingeSum | UnevenBend:
        return hinge_sum(self.source, Budget(timeout=self.deadline - time.monotonic()))

    @property
    def _slope(self) -> mpq:
        """The s of a neuron max(g, s g)."""
        activation = self.shape.activation
        return -ONE if activation.name == "abs" else activation.slope or ZERO

    @property
    def _pays_for_slope(self) -> bool:
        """Whether an affine map costs neurons. Skips and maxout give it for nothing."""
        return KINDS[self.shape.kind].passes_on == "layer" and not self.shape.activation.rank

    def at(self, width: int) -> Network | Lack | None:
        """A network of this width, or why there is none. Raises StoppedError when time is up."""
        bends, activation = self._bends, self.shape.activation
        if isinstance(bends, UnevenBend):
            wall = _equation(bends.wall)
            reason = f"the change of gradient is not the same all along {wall}"
            return self._lack(None, f"{reason}, so no width of one hidden layer will do", bends)
        count, network = len(bends.hinges), bends.network()
        places = "point" if self.shape.inputs == 1 else "hyperplane"
        bent = f"the function bends at {count} {places}{'s' * (count != 1)}"
        if width < (least := -(-count // activation.kinks)):
            reason = f"{bent}, so one hidden layer needs at least {least} neurons"
            return self._lack(least, reason, TooNarrow(network, count))
        if activation.name == "hardtanh":
            return None
        if not self._pays_for_slope:
            plain = self._faced(bends, set())
            layer = plain if any(plain.rest[:-1]) else self._faced(bends, {0})
            return self._built(layer, width)
        spare = 0 if self._slope == -1 else width - count
        if (turned := self._ways_to_face(bends, spare)) is not None:
            return self._built(self._levelled(self._faced(bends, turned)), width)
        if self._slope == -1:
            reason = "the function has a slope that no sum of absolute values has, at any width"
            return self._lack(None, reason, TooNarrow(network))
        reason = (
            f"{bent}, and however its hinges face a slope is left, "
            f"so one hidden layer needs at least {width + 1} neurons"
        )
        return self._lack(width + 1, reason, TooNarrow(network, width + 1))

    def least(self) -> tuple[int, Network | None, Lack | None]:
        """The first width that is not ruled out, its network if found, and the last denial."""
        width, lack = 1, None
        while isinstance(answer := self.at(width), Lack):
            lack = answer
            if answer.least is None:
                break
            width = answer.least
        return width, answer if isinstance(answer, Network) else None, lack

    def _lack(self, least: int | None, reason: str, proof: TooNarrow | UnevenBend) -> Lack:
        family = replace(Family.of(self.shape), widths=(WIDTH,))
        where = WIDTH >= 1 if least is None else (WIDTH >= 1) & (least > WIDTH)
        return Lack(least, reason, Theorem(CannotCompute(family, self.source, where=where), proof))

    def _shares(self) -> tuple[mpq, mpq]:
        """The t for which a neuron makes relu(g) + t g, as it faces with g and against it."""
        forward = min(self._slope, ONE) / abs(1 - self._slope)
        return forward, -1 - forward

    def _ways_to_face(self, bends: HingeSum, spare: int) -> set[int] | None:
        """The hinges to turn round, so that the spare neurons can make the slope that is left."""
        if spare >= 2:
            return set()
        names = [f"turned{j}" for j in range(len(bends.hinges))]
        forward, backward = map(literal, self._shares())
        script = ["(declare-const shared Real)"]
        for j, name in enumerate(names):
            faces = f"(= t{j} (ite {name} {backward} {forward}))"
            script += [f"(declare-const {name} Bool)(declare-const t{j} Real)"]
            script += [f"(assert (or {faces} {f'(= shared {j}.0)' if spare else 'false'}))"]
        for axis, slope in enumerate(bends.rest[:-1]):
            factors = (factor * form[axis] for form, factor in bends.hinges.items())
            terms = " ".join(f"(* {literal(each)} t{j})" for j, each in enumerate(factors))
            script.append(f"(assert (= {literal(slope)} (+ 0.0 0.0 {terms})))")
        answer = solve("\n".join(script), self.deadline - time.monotonic(), names, "smt")
        if answer.status == "unknown":
            raise StoppedError
        turned = {j for j, name in enumerate(names) if answer.values.get(name)}
        return turned if answer.status == "sat" else None

    def _faced(self, bends: HingeSum, turned: set[int]) -> Layer:
        neurons, rest = {}, bends.rest
        for j, (form, factor) in enumerate(bends.hinges.items()):
            neurons[_negated(form) if j in turned else form] = factor / abs(1 - self._slope)
            rest = plus(rest, -factor * self._shares()[j in turned], form)
        return Layer(neurons, rest)

    def _levelled(self, layer: Layer) -> Layer:
        """The layer with its slope made by two opposite neurons, of which one may be there."""
        if not (across := direction(layer.rest[:-1])):
            return layer
        form = next((form for form in layer.neurons if direction(form[:-1]) == across), layer.rest)
        factor = next(a / b for a, b in zip(layer.rest, form, strict=True) if b)
        neurons = defaultdict(mpq, layer.neurons)
        neurons[form] += factor / (1 + self._slope)
        neurons[_negated(form)] -= factor / (1 + self._slope)
        return Layer(neurons, plus(layer.rest, -factor, form))

    def _built(self, layer: Layer, width: int) -> Network | None:
        """The architecture's network of these neurons. Its output's bias is found last."""
        template, slopes = replace(self.shape, widths=(width,)).network(), layer.rest[:-1]
        values: dict[str, mpq] = {}
        read = list(layer.neurons.values())  # the output's weights

        def put(neuron: int, form: Form, suffix: str = "") -> None:
            values[f"b1_{neuron}{suffix}"] = form[-1]
            values.update({f"w1_{neuron}_{d}{suffix}": w for d, w in enumerate(form[:-1], 1)})

        for neuron, form in enumerate(layer.neurons, 1):
            put(neuron, form, "_1" if self.shape.activation.rank else "")
        match KINDS[self.shape.kind].passes_on:
            case "everything":
                read = [*slopes, *read]
            case "stream":
                # The neurons reach the output through a coordinate that it reads.
                axis = next((axis for axis, slope in enumerate(slopes) if slope), None)
                if axis is None and read:
                    return None
                at = axis or 0
                values |= {f"v1_{at + 1}_{j}": w / slopes[at] for j, w in enumerate(read, 1)}
                read = list(slopes)
            case _ if self.shape.activation.rank:
                # Both maps of the first neuron carry the slope.
                read, nothing = read or [ONE], (ZERO,) * len(layer.rest)
                put(1, plus(next(iter(layer.neurons), nothing), 1 / read[0], layer.rest), "_1")
                put(1, plus(nothing, 1 / read[0], layer.rest), "_2")
        values |= {f"w2_1_{place}": weight for place, weight in enumerate(read, 1)}
        origin = [ZERO] * len(slopes)
        bias = evaluate(self.source, origin)[0] - evaluate(by_names(template, values), origin)[0]
        return by_names(template, values | {"b2_1": bias})


def _negated(form: Form) -> Form:
    return tuple(-each for each in form)


def _equation(wall: Form) -> str:
    """Such as ``x1 - 2*x2 = 0``. A long one is left to the certificate."""
    terms = [f"{slope}*x{axis}" for axis, slope in enumerate(wall[:-1], 1) if slope]
    left = f" {' + '.join(terms)}".replace("+ -", "- ").replace(" 1*", " ").strip()
    return text if len(text := f"{left} = {-wall[-1]}") <= 60 else "one hyperplane"
