"""What the paper leaves open: how fast the pieces of narrow networks can grow with depth.

Rare witnesses and long proofs come from the stored records, and are verified like any evidence.
"""

from theorems.claim import Claim, Inquiry, Rounds
from theorems.claims.counts import AtMost, Attains, CountClaim
from theorems.language.proofs import counted
from theorems.records.store import stored


def _from_records(claim: CountClaim, inquiry: Inquiry) -> Rounds:
    """The general provers, with the stored theorem on the claim's architecture at hand."""
    record = stored(claim.KIND)[claim.statement().family.at({})]
    return claim.evidence(inquiry.knowing([counted(record)]))


def _maximum(name: str, kind: str, layers: int, pieces: int) -> tuple[Claim, Claim]:
    """The two halves of an exact maximum at width 2."""
    architecture, words = f"{kind}:2,layers={layers}", f"{layers} {kind} layers of width 2"
    bounded, reached = f"{words} have at most {pieces} pieces.", f"{words} reach {pieces} pieces."
    title = f"The maximum of {layers} {kind} layers"
    upper = AtMost(
        name,
        architecture,
        pieces,
        text=bounded,
        by=_from_records,
        timeout=200,
        title=title,
        origin="ours",
    )
    lower = Attains(
        f"{name}.reached",
        architecture,
        pieces,
        text=reached,
        by=_from_records,
        title=f"{title} (reached)",
        origin="ours",
    )
    return upper, lower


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
        title="Feedforward growth, from above",
        origin="ours",
    ),
    AtMost(
        "growth.plain-curves",
        "feedforward:2,layers=k",
        "13 / 10 * (1281 / 500)**k",
        text=r"$k$ feedforward layers of width 2 have at most $1.3 \cdot 2.562^k$ pieces. The base "
        r"is $(1 + \sqrt{17})/2$, rounded up.",
        title="Feedforward growth, from above, by convex curves",
        origin="ours",
    ),
    Attains(
        "growth.plain-lower",
        "feedforward:2,layers=k",
        "sqrt(6)**k",
        text=r"$k$ feedforward layers of width 2 reach $\sqrt{6}^k$ pieces. The base is 2.449, "
        "where the tent map has 2.",
        title="Feedforward growth, from below",
        origin="ours",
    ),
    AtMost(
        "growth.plain-plateau",
        "feedforward:2,layers=k",
        "3 * 2**k - 5",
        "k >= 2",
        rests_on=(_TWO[0], _THREE[0], _FOUR[1]),
        text=r"$k \ge 2$ feedforward layers of width 2 have at most $3 \cdot 2^k - 5$ pieces.",
        note="No source claims this. It is the plateau at which a plain random search stays.",
        title="The plateau of a random search",
        origin="ours",
    ),
    *_maximum("growth.linked-4-layers", "linked", 4, 100),
    AtMost(
        "growth.linked-upper",
        "linked:2,layers=k",
        "(3**(k + 1) - 1) / 2",
        text="$k$ linked layers of width 2 have at most $(3^{k+1} - 1)/2$ pieces, where theorem 6 "
        "allows $4^k$.",
        title="Linked growth, from above",
        origin="ours",
    ),
    AtMost(
        "growth.linked-sharp",
        "linked:2,layers=k",
        "11 * 3**(k - 2) + 1",
        "k >= 2",
        text=r"$k \ge 2$ linked layers of width 2 have at most $11 \cdot 3^{k-2} + 1$ pieces.",
        note="The records reach this for 2 to 5 layers.",
        title="Linked growth, from above, sharpened",
        origin="ours",
    ),
    Attains(
        "growth.linked-lower",
        "linked:2,layers=k",
        "3**k",
        text="$k$ linked layers of width 2 reach $3^k$ pieces.",
        note="With growth.linked-upper, their growth rate is exactly 3.",
        title="Linked growth, from below",
        origin="ours",
    ),
    Attains(
        "growth.linked-width-4",
        "linked:4,layers=k",
        "sqrt(38)**k",
        text=r"$k$ pair-linked layers of width 4 reach $\sqrt{38}^k$ pieces. The base is 6.164, "
        "where proposition 2 has 6.",
        title="Linked growth at width 4",
        origin="ours",
    ),
]
