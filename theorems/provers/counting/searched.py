"""Upper bounds on small blocks of layers, from the search."""

from graphs.architecture import Architecture
from theorems.language.proofs import Theorem, counted
from theorems.language.statements import Count
from theorems.maxima.answers import maximum
from theorems.provers.counting.blocks import LARGEST_BLOCK
from theorems.provers.counting.ranges import bound_from_graph

_exact_maxima: dict[Architecture, Theorem[Count]] = {}


def searched_bound(architecture: Architecture, seconds: float) -> Theorem[Count]:
    """The least upper bound that the search proves in this time, if the block is small."""
    if len(architecture.widths) == 1 or sum(architecture.widths) > LARGEST_BLOCK:
        return bound_from_graph(architecture)
    if architecture in _exact_maxima:
        return _exact_maxima[architecture]
    best = maximum(str(architecture), timeout=seconds, jobs=1)
    theorem = counted(best.certificates[1])
    if best.lower == best.upper:
        _exact_maxima[architecture] = theorem
    return theorem
