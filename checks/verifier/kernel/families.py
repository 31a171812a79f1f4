"""The sets of networks that a statement can be about: a family, one graph, or a budget."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, NamedTuple

from checks.verifier.errors import require
from checks.verifier.exact.network import Net
from checks.verifier.formulas.terms import ONE, ZERO, Term, term, total
from checks.verifier.formulas.values import folded, whole

MAX_NEURONS = 100_000


class Kind(NamedTuple):
    """How neurons are wired, beyond reading the layer before. This defines the kind."""

    ties: Literal["none", "previous", "all"] = "none"  # what a neuron reads of its own layer
    stream: bool = False  # a layer adds a mix of its neurons to what it read
    keeps: bool = False  # what a layer read is read by all that follows, too

    @property
    def skips(self) -> bool:
        """Whether a layer's input reaches later layers even where its neurons are constant."""
        return self.stream or self.keeps


KINDS = {
    "feedforward": Kind(),
    "linked": Kind(ties="previous"),
    "dense": Kind(ties="all"),
    "residual": Kind(stream=True),
    "densenet": Kind(keeps=True),
}


@dataclass(frozen=True)
class Activation:
    """A function of so many affine ``pieces``, of which ``flat`` ones are known to be constant.

    With a ``slope`` it is max(g, slope * g). Maxout is the largest of ``pieces`` affine maps.
    """

    name: str
    pieces: Term
    flat: int = 0
    slope: Fraction | None = None


ACTIVATIONS = {
    "relu": Activation("relu", term(2), flat=1),
    "leaky": Activation("leaky", term(2), slope=Fraction(1, 100)),
    "abs": Activation("abs", term(2), slope=Fraction(-1)),
    "hardtanh": Activation("hardtanh", term(3), flat=2),
    "maxout": Activation("maxout", term(2)),
}


@dataclass(frozen=True)
class Run:
    """``count`` layers of one ``width``, with neurons tied together in groups of ``chain``."""

    width: Term
    chain: Term
    count: Term = ONE


@dataclass(frozen=True)
class Family:
    """An architecture whose sizes may be letters. The hidden layers are its ``runs``, in order.

    One run may have letters that end in _i. Each of them stands for a list of ``repeats`` values,
    one for each layer of that run.
    """

    kind: str
    runs: tuple[Run, ...]
    repeats: Term = ZERO
    inputs: Term = ONE
    activation: Activation = ACTIVATIONS["relu"]

    def depth(self) -> Term:
        """The number of hidden layers."""
        return folded(total(*(run.count for run in self.runs)))

    def layers(self) -> list[tuple[int, int]]:
        """The width and the chain of each layer, for a family without letters."""
        counts = [whole(run.count) for run in self.runs]
        require(min(counts) >= 0 and 1 <= sum(counts) <= MAX_NEURONS, "the depth is out of range")
        runs = [run for run, count in zip(self.runs, counts, strict=True) for _ in range(count)]
        sizes = [(whole(run.width), whole(run.chain)) for run in runs]
        require(min(map(min, sizes)) >= 1, "sizes must be at least 1")
        require(sum(width for width, _ in sizes) <= MAX_NEURONS, "too many neurons")
        return [(width, min(width, chain)) for width, chain in sizes]


@dataclass(frozen=True)
class Graph:
    """One architecture as it was drawn, with free, shared and fixed weights."""

    net: Net


@dataclass(frozen=True)
class Budget:
    """Feedforward ReLU networks of one input, with at most so many hidden layers and neurons."""

    layers: Term
    neurons: Term


Networks = Family | Graph | Budget
