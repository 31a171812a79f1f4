"""What the paper leaves open: how fast the pieces of narrow networks can grow with depth.

Rare witnesses and long proofs come from the stored records, and are verified like any evidence.
"""

from collections.abc import Iterator
from typing import ClassVar

from graphs.formats.nodelink import from_node_link
from theorems.claim import Claim, Json, Lemmas
from theorems.claims.counts import AtMost, Attains
from theorems.provers.counting import lower, upper
from theorems.provers.counting.blocks import Block
from theorems.provers.counting.ranges import Range
from theorems.provers.counting.upper import Proof
from theorems.records.table import stored


class _Recorded:
    KIND: ClassVar[str]

    def known(self, scope: Range, lemmas: Lemmas) -> list[Json]:
        return list(stored(self.KIND).values())


class _RecordedBound(_Recorded, AtMost): ...


class _RecordedWitness(_Recorded, Attains): ...


class _RecordedBlock(Attains):
    """Stacks the stored block of two layers."""

    def proofs(self, scope: Range, lemmas: Lemmas, depth: int, seconds: float) -> Iterator[Proof]:
        architecture = upper.block_architectures(scope, 2)[1][-1]
        network = from_node_link(stored("crossings")[architecture]["proof"]["network"])
        yield from lower.by_blocks(scope, self.KIND, self.formula, Block.of(network, architecture))


def _maximum(name: str, kind: str, layers: int, pieces: int) -> tuple[Claim, Claim]:
    """The two halves of an exact maximum at width 2."""
    architecture, words = f"{kind}:2,layers={layers}", f"{layers} {kind} layers of width 2"
    return (
        _RecordedBound(
            name, architecture, pieces, text=f"{words} have at most {pieces} pieces.", timeout=200
        ),
        _RecordedWitness(
            f"{name}.reached", architecture, pieces, text=f"{words} reach {pieces} pieces."
        ),
    )


_TWO = _maximum("growth.plain-2-layers", "feedforward", 2, 7)
_THREE = _maximum("growth.plain-3-layers", "feedforward", 3, 19)
_FOUR = _maximum("growth.plain-4-layers", "feedforward", 4, 45)

CLAIMS: list[Claim] = [
    *_TWO,
    *_THREE,
    *_FOUR,
    AtMost(
        "growth.plain-upper",
        "feedforward:2,layers=k",
        "7 / 6 * 45**(k / 4)",
        rests_on=(_TWO[0], _THREE[0], _FOUR[0]),
        text=r"$k$ feedforward layers of width 2 have at most $\frac{7}{6} \cdot 45^{k/4}$ pieces. "
        r"The base is 2.590, where proposition 3 has $\sqrt{7} = 2.646$.",
    ),
    _RecordedBlock(
        "growth.plain-lower",
        "feedforward:2,layers=k",
        "sqrt(6)**k",
        text=r"$k$ feedforward layers of width 2 reach $\sqrt{6}^k$ pieces. The base is 2.449, "
        "where the tent map has 2.",
    ),
    AtMost(
        "growth.plain-plateau",
        "feedforward:2,layers=k",
        "3 * 2**k - 5",
        "k >= 2",
        rests_on=(_TWO[0], _THREE[0], _FOUR[1]),
        text=r"$k \ge 2$ feedforward layers of width 2 have at most $3 \cdot 2^k - 5$ pieces.",
        note="No source claims this. It is the plateau at which a plain random search stays.",
    ),
    *_maximum("growth.linked-4-layers", "linked", 4, 100),
    AtMost(
        "growth.linked-upper",
        "linked:2,layers=k",
        "(3**(k + 1) - 1) / 2",
        text="$k$ linked layers of width 2 have at most $(3^{k+1} - 1)/2$ pieces, where theorem 6 "
        "allows $4^k$.",
    ),
    Attains(
        "growth.linked-lower",
        "linked:2,layers=k",
        "3**k",
        text="$k$ linked layers of width 2 reach $3^k$ pieces.",
        note="With growth.linked-upper, their growth rate is exactly 3.",
    ),
    _RecordedBlock(
        "growth.linked-width-4",
        "linked:4,layers=k",
        "sqrt(38)**k",
        text=r"$k$ pair-linked layers of width 4 reach $\sqrt{38}^k$ pieces. The base is 6.164, "
        "where proposition 2 has 6.",
    ),
]
