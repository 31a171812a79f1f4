"""An architecture with several inputs as a problem, and which of its regions are counted."""

from __future__ import annotations

from dataclasses import dataclass

from graphs.errors import InputError, shown
from graphs.network import Network
from theorems.maxima.problem import Json, Problem
from theorems.provers.regions.proofs import Ranks
from theorems.provers.regions.ranks import rank_bound
from theorems.provers.regions.witness import at_least, exactly

COUNTS = ("activation", "linear")


def is_linear(count: object, has_several_inputs: bool) -> bool:
    """Whether a user asks for linear regions, and not for activation regions."""
    name = "activation" if count is None else str(count).strip().lower()
    if name not in COUNTS:
        raise InputError(f"the count is {' or '.join(COUNTS)}, not {shown(count)}")
    if count is not None and name == "activation" and not has_several_inputs:
        raise InputError("with one input, pieces are counted, which are the linear regions")
    return name == "linear"


def refuse_maxout_patterns(activation: str, is_of_rank_2: bool, linear: bool) -> None:
    """The ReLUs that spell out such a neuron switch more often than its largest map does."""
    if activation == "maxout" and not is_of_rank_2 and not linear:
        raise InputError("of maxout above rank 2 only linear regions are counted: ask for those")


@dataclass(frozen=True)
class Regional(Problem):
    """An architecture with several inputs, of which activation or ``linear`` regions count."""

    linear: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if (outputs := len(self.network.indices("output"))) != 1:
            raise InputError(f"a search takes one output, but this network has {outputs}")
        if self.architecture:
            activation = self.architecture.activation
            refuse_maxout_patterns(activation.name, activation.rank == 2, self.linear)

    @property
    def unit(self) -> str:
        return f"{COUNTS[self.linear]} regions"

    @property
    def stem(self) -> str:
        return super().stem + (".linear" if self.linear else "")

    def theorem(self, kind: str, pieces: int, proof: Json) -> Json:
        theorem = super().theorem(kind, pieces, proof)
        theorem["statement"] |= {"count": "linear"} if self.linear else {}
        return theorem

    def attains(self, pieces: int, witness: Network) -> Json:
        return self.theorem("attains", pieces, at_least(witness, self.linear, pieces).json())

    def by_ranks(self) -> Json:
        """The bound that takes no search."""
        regions = rank_bound(self.network, len(self.network.indices("input")))
        return self.theorem("at-most", regions, Ranks().json())

    def by_partition(self, regions: int) -> Json:
        """The exact count, as a bound, of a network that has no free parameter."""
        return self.theorem("at-most", regions, exactly(self.network, self.linear).json())
