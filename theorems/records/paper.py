"""What "Rethink Depth Separation with Intra-layer Links" states about one architecture.

These are its formulas as printed in our copy, whatever the audit finds of them.
"""

from math import prod
from typing import NamedTuple

from graphs.architecture import Architecture
from theorems.provers.forms import zaslavsky


class Stated(NamedTuple):
    """A number of pieces, and the paper's name for the result that gives it."""

    pieces: int
    source: str


def paper_range(architecture: Architecture) -> tuple[Stated | None, Stated | None]:
    """The paper's best lower and upper bound, where it has one."""
    if architecture.inputs > 1:
        return None, _upper_bound_on_regions(architecture)
    lower, upper = _lower_bounds(architecture), _upper_bounds(architecture)
    return max(lower, default=None), min(upper, default=None)


def _lower_bounds(architecture: Architecture) -> list[Stated]:
    kind, widths, chains = architecture.kind, architecture.widths, architecture.chains
    k, first, found = len(widths), widths[0], []
    if kind == "feedforward" and first >= 3:
        if k == 2 and widths[1] >= 2:
            found.append(Stated((first + 1) * (widths[1] + 1), "proposition 4"))
        if set(widths[1:]) == {3}:
            found.append(Stated((first + 1) * 4 ** (k - 1), "proposition 5"))
    if _in_pairs(architecture):
        found.append(Stated(prod(3 * w // 2 for w in widths), "proposition 2"))
        if k == 2 and first >= 6 and widths[1] >= 4:
            found.append(Stated(prod(3 * w // 2 + 1 for w in widths), "proposition 1"))
        if k >= 2 and set(widths) == {2}:
            found.append(Stated(7 * 3 ** (k - 2) + 2, "proposition 3"))
    if kind == "linked" and chains == widths:
        if k == 1:
            found.append(Stated((first + 1) * first // 2 + 1, "theorem 16"))
        if set(widths) == {4}:
            found.append(Stated(9**k, "theorem 17"))
        if set(widths) == {3}:
            found.append(Stated(5**k, "theorem 18"))
    return found


def _upper_bounds(architecture: Architecture) -> list[Stated]:
    kind, widths, chains = architecture.kind, architecture.widths, architecture.chains
    k, found = len(widths), []
    if kind == "feedforward":
        found.append(Stated(prod(w + 1 for w in widths), "theorem 4"))
        if set(widths) == {2} and k >= 2:
            found.append(Stated(3 ** (k % 2) * 7 ** (k // 2), "proposition 3"))
        if set(widths) == {1}:
            found.append(Stated(3, "appendix G"))
    elif kind == "linked" and not any(w % n for w, n in zip(widths, chains, strict=True)):
        bound = prod((n + 1) * w // 2 + 1 for w, n in zip(widths, chains, strict=True))
        found.append(Stated(bound, "theorem 6" if _in_pairs(architecture) else "theorem 15"))
    elif kind == "residual" and set(widths) == {1}:
        found.append(Stated(2 * k + 2, "theorem 19"))
    return found


def _upper_bound_on_regions(architecture: Architecture) -> Stated | None:
    widths, inputs = architecture.widths, architecture.inputs
    if architecture.kind == "feedforward":
        return Stated(prod(int(zaslavsky(w, inputs)) for w in widths), "theorem 7")
    if _in_pairs(architecture):
        return Stated(prod(int(zaslavsky(3 * w // 2, inputs)) for w in widths), "theorem 8")
    return None


def _in_pairs(architecture: Architecture) -> bool:
    return set(architecture.chains) == {2} and not any(w % 2 for w in architecture.widths)
