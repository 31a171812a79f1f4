"""The activations, each written with ReLU and linear nodes, so that one evaluator serves all."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from gmpy2 import mpq

from graphs.errors import InputError, located, shown
from graphs.limits import MAX_RANK, check_limit
from graphs.network import Kind
from graphs.rationals import ONE, ZERO, rational, whole


class Part(NamedTuple):
    """One node of a neuron. ``name`` is its id, with ``{}`` for the neuron's layer and place.

    ``reads`` maps the positions of earlier parts to fixed weights. A part that reads none is one
    of the neuron's affine maps: it takes the weights, links and bias.
    """

    name: str
    kind: Kind
    reads: dict[int, mpq]
    bias: mpq = ZERO


def _relu(_: Activation) -> list[Part]:
    return [Part("h{}", "relu", {})]


def _two_slopes(slope: mpq) -> list[Part]:
    """max(g, s g) = min(s, 1) g + |1 - s| relu(g)."""
    return [
        Part("g{}", "linear", {}),
        Part("r{}", "relu", {0: ONE}),
        Part("h{}", "linear", {0: min(slope, ONE), 1: abs(1 - slope)}),
    ]


def _hardtanh(_: Activation) -> list[Part]:
    """g clipped to [-1, 1] is relu(g + 1) - relu(g - 1) - 1."""
    return [
        Part("g{}", "linear", {}),
        Part("r{}_1", "relu", {0: ONE}, ONE),
        Part("r{}_2", "relu", {0: ONE}, -ONE),
        Part("h{}", "linear", {1: ONE, 2: -ONE}, -ONE),
    ]


def _maxout(activation: Activation) -> list[Part]:
    """Each ReLU is the amount by which one more map exceeds the largest of those before it."""
    rank = activation.maps
    parts = [Part(f"g{{}}_{place + 1}", "linear", {}) for place in range(rank)]
    largest = [0]  # the parts whose sum is the largest map so far
    for place in range(1, rank):
        excess = {place: ONE} | dict.fromkeys(largest, -ONE)
        largest.append(len(parts))
        parts.append(Part(f"r{{}}_{place + 1}", "relu", excess))
    return [*parts, Part("h{}", "linear", dict.fromkeys(largest, ONE))]


class Definition(NamedTuple):
    """How an activation is built, and what it can do along a line on which its maps are affine.

    There it has at most ``kinks`` kinks or, if it has a rank, one fewer than that. Of its pieces,
    ``constants`` are numbers that do not depend on the maps.
    """

    parts: Callable[[Activation], list[Part]]
    option: str | None = None
    kinks: int = 1
    constants: int = 0


ACTIVATIONS = {
    "relu": Definition(_relu, constants=1),
    "leaky": Definition(lambda leaky: _two_slopes(leaky.slope), option="slope"),
    "abs": Definition(lambda _: _two_slopes(-ONE)),
    "hardtanh": Definition(_hardtanh, kinks=2, constants=2),
    "maxout": Definition(_maxout, option="rank"),
}
DEFAULTS = {"slope": mpq(1, 100), "rank": 2}


@dataclass(frozen=True)
class Activation:
    """An entry of ``ACTIVATIONS``, with the value of its option. Any other option is None."""

    name: str = "relu"
    slope: mpq | None = None
    rank: int | None = None

    def __post_init__(self) -> None:
        name = self.name.strip().lower() if isinstance(self.name, str) else None
        if name not in ACTIVATIONS:
            known = ", ".join(ACTIVATIONS)
            raise InputError(f"the activation {shown(self.name)} is none of {known}")
        object.__setattr__(self, "name", name)
        for owner, definition in ACTIVATIONS.items():
            if definition.option is None:
                continue
            given = getattr(self, definition.option)
            if owner == name:
                object.__setattr__(self, definition.option, _option(definition.option, given))
            elif given is not None:
                raise InputError(f"{definition.option} applies to activation={owner} only")

    def options(self) -> list[str]:
        """Its share of an architecture's text. What goes without saying is left out."""
        words = [] if self == RELU else [f"activation={self.name}"]
        option = ACTIVATIONS[self.name].option
        if option and getattr(self, option) != DEFAULTS[option]:
            words.append(f"{option}={getattr(self, option)}")
        return words

    @cached_property
    def parts(self) -> list[Part]:
        """The nodes of one neuron: its affine maps first, and its value last."""
        return ACTIVATIONS[self.name].parts(self)

    @property
    def maps(self) -> int:
        """How many affine maps a neuron has."""
        return self.rank or 1

    @property
    def kinks(self) -> int:
        """The most kinks of a neuron along a line on which its maps are affine."""
        return ACTIVATIONS[self.name].kinks if self.rank is None else self.rank - 1

    def forms(self, of_maps: int) -> int:
        """The most affine forms of a neuron whose maps, taken together, have so many."""
        constants = ACTIVATIONS[self.name].constants
        return (self.kinks + 1 - constants) * of_maps + constants


def _option(option: str, given: object) -> mpq | int:
    if given is None:
        return DEFAULTS[option]
    if option == "slope":
        with located("slope"):
            # 0.2 is meant as 1/5: a slope is typed, not trained.
            return rational(str(given) if isinstance(given, float) else given)
    rank = whole(given, "rank", least=1)
    check_limit(rank, MAX_RANK, "affine maps in a maxout neuron")
    return rank


RELU = Activation()
