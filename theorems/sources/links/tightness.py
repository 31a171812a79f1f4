"""The paper's constructions: networks with many pieces."""

from fractions import Fraction
from functools import partial

from graphs.architecture import Architecture
from graphs.convert import to_graph
from theorems.claim import Claim, Inquiry, Rounds
from theorems.claims.counts import Attains, Sawtooth
from theorems.claims.holds import Holds
from theorems.language.proofs import Concrete
from theorems.provers.counting.goals import Argument
from theorems.provers.counting.orbits import orbit
from theorems.provers.stacking import rescaled, stacked
from theorems.sources.links import layers, networks
from theorems.sources.links.bounds import EVEN, ONE_LAYER_OF_PAIRS, PAIRS, PLAIN


def _following_the_step(claim: Attains, _: Inquiry) -> Rounds:
    """A proof by the repaired step, whose count is exact, and not by any better block."""
    one, two = Architecture("linked", (2,)), Architecture("linked", (2, 2))
    start = rescaled(stacked(layers.trapezoid_start(), two), 8)
    step = rescaled(layers.trapezoid_step(Fraction(1), repaired=True), 4)
    words = (
        r"With $g_2 = 2f + c$ and the output $f_1/4 + f_2 - 3c/4$, the step maps the shape to "
        "three copies of itself. Its tally of corners triples in each layer, which gives the "
        "count for every $k$."
    )
    times = claim.statement().family.depth - len(two.widths)
    proof = orbit(Concrete(two, start), Concrete(one, step), times, growth=3)
    yield claim.offered([Argument(proof, words)])


PROPOSITION_2 = Sawtooth(
    "links.proposition-2",
    PAIRS,
    "prod(3 * w_i / 2)",
    EVEN,
    construction=lambda k, w_i: networks.proposition_2(w_i),
    text=r"With even widths and linked pairs, a network computes a sawtooth of "
    r"$\prod_i (3 w_i / 2)$ pieces on $[0, 1]$.",
    note="The widths are even, as notation 2 needs. The replay mends the index of "
    "links.proposition-2.index, which matters only between unequal widths.",
    title="Proposition 2",
)

PLAIN_SAWTOOTH = Sawtooth(
    "links.theorem-2.sawtooth",
    PLAIN,
    "prod(w_i)",
    text=r"A feedforward network computes a sawtooth of $\prod_i w_i$ laps.",
    note="Theorems 1, 2 and 13 use this construction, and the paper does not print it.",
    title="Theorem 2 (its sawtooth)",
    origin="ours",
)

THEOREM_16 = Attains(
    "links.theorem-16",
    "linked:w,chain=all",
    "(w + 1) * w / 2 + 1",
    construction=networks.theorem_16,
    text="One fully linked layer of width $w$ reaches $(w+1)w/2 + 1$ pieces.",
    note="The paper asks for slopes that are small enough. Here each is $1/(4j+4)$ of the last.",
    title="Theorem 16",
)

_TRAPEZOIDS = "7 * 3**(k - 2) + 2"
_HIDDEN = "$k$ counts hidden layers here, as in the proof. The printed word is checked in {}.depth."
_DEPTH = "By definition 1 the depth counts the output too. The proof composes $k$ hidden layers."
_SAY_HIDDEN = "Write depth $k + 1$, or $k$ hidden layers, for depth $k$."

CLAIMS: list[Claim] = [
    PLAIN_SAWTOOTH,
    Holds(
        "links.section-4.sawtooth-gain",
        "3 * w / 2 > w + 1",
        where="w >= 2 and w % 2 == 0",
        text="Proposition 2's count exceeds the feedforward bound: $3w/2 > w + 1$ in each layer.",
        note="This counts only the pieces on $[0, 1]$, and fails only at width 2, by a tie.",
        title="Section 4's comparisons (the sawtooth's gain, on an interval)",
        origin="reading",
    ),
    Holds(
        "links.section-4.sawtooth-gain.wider",
        "3 * w / 2 > w + 1",
        where="w >= 4",
        text=r"Proposition 2's count exceeds the feedforward bound in each layer with $w \ge 4$.",
        title="Section 4's comparisons (that gain, from width 4 up)",
        origin="correction",
    ),
    Holds(
        "links.section-4.narrow-gain",
        "7 * 3**(2*m - 2) + 2 > 7**m and 7 * 3**(2*m - 1) + 2 > 3 * 7**m",
        where="m >= 1",
        text="In proposition 3 the linked count exceeds the feedforward bound, at $k = 2m$ and at "
        r"$k = 2m + 1$, for every $m \ge 1$.",
        note="Said at the start of section 4.1.2.",
        title="Section 4's comparisons (the gain at width 2)",
    ),
    Attains(
        "links.proposition-1",
        "linked:w1,w2",
        "(3 * w1 / 2 + 1) * (3 * w2 / 2 + 1)",
        "w1 >= 6 and w2 >= 4 and w1 % 2 == 0 and w2 % 2 == 0",
        construction=partial(networks.proposition_1, repaired=False),
        repair=networks.proposition_1,
        text=r"Two linked layers of even widths $w_1 \ge 6$ and $w_2 \ge 4$ reach "
        r"$(3 w_1 / 2 + 1)(3 w_2 / 2 + 1)$ pieces.",
        note="Repaired, the first layer has its 10 pieces, and all cross the band from $-13/2$ to "
        "$-6$. The paper leaves the second layer's constants to the reader, and these are ours.",
        title="Proposition 1",
        weight="major",
        fix="In the first layer, raise the biases of neurons 3 and 4 from 2 and 2 to 4 and 3.",
    ),
    PROPOSITION_2,
    Attains(
        "links.proposition-2.index",
        "linked:4,2",
        18,
        construction=partial(networks.proposition_2, [4, 2], repaired=False),
        repair=partial(networks.proposition_2, [4, 2]),
        text=r"At the widths 4 and 2, the network with $\Delta_i = 1 / \prod_{j < i} (3 w_i / 2)$ "
        "shows that 18 pieces are reached.",
        title="Proposition 2 (an index)",
        weight="slip",
        fix=r"In the product for $\Delta_i$, write $w_j$ for $w_i$.",
    ),
    Attains(
        "links.proposition-3.linked",
        "linked:2,layers=k",
        _TRAPEZOIDS,
        "k >= 2",
        construction=partial(networks.proposition_3, repaired=False),
        repair=networks.proposition_3,
        by=_following_the_step,
        text=r"For $k \ge 2$, $k$ linked layers of width 2 reach $7 \cdot 3^{k-2} + 2$ pieces.",
        note="The paper gives no range for $k$; its construction starts at 2.",
        title="Proposition 3 (with links)",
        weight="major",
        fix="In the step, take $g^{(2)} = 2f + c$ and $g = f^{(1)}/4 + f^{(2)} - 3c/4$.",
    ),
    Attains(
        "links.proposition-3.linked.one-layer",
        "linked:2,layers=k",
        _TRAPEZOIDS,
        "k >= 1",
        text=r"The count $7 \cdot 3^{k-2} + 2$ is reached for every $k \ge 1$.",
        note="At $k = 1$ the formula is $13/3$, which is no whole number. The paper gives no range "
        r"and so is read as $k \ge 2$.",
        title="Proposition 3 (from one layer up)",
        origin="reading",
    ),
    Attains(
        "links.proposition-4",
        "feedforward:w1,w2",
        "(w1 + 1) * (w2 + 1)",
        "w1 >= 3 and w2 >= 2",
        construction=partial(networks.proposition_4, repaired=False),
        repair=networks.proposition_4,
        text=r"Two feedforward layers of widths $w_1 \ge 3$ and $w_2 \ge 2$ reach "
        r"$(w_1 + 1)(w_2 + 1)$ pieces.",
        note="As printed, the last three pieces of the first layer's mix all rise.",
        title="Proposition 4",
        weight="major",
        fix=r"Write $\sigma(2x)$ for $\sigma(3x)$ as the first neuron.",
    ),
    Attains(
        "links.proposition-5",
        "feedforward:w,3,...,layers=k",
        "(w + 1) * 4**(k - 1)",
        "k >= 2",
        construction=partial(networks.proposition_5, repaired=False),
        repair=networks.proposition_5,
        constructed_for="w >= 3",
        text=r"A first layer of any width $w$ and $k - 1 \ge 1$ layers of width 3 reach "
        r"$(w + 1) \cdot 4^{k-1}$ pieces.",
        note=r"The statement in our copy puts no condition on $w$, though its proof treats only "
        r"$w \ge 3$. " + _HIDDEN.format("links.proposition-5"),
        timeout=120,
        title="Proposition 5",
        weight="major",
        fix=r"Ask for $w \ge 3$, mend layer 1 as in proposition 4, and let layer $i$ give "
        r"$\sigma(2g - 2u) + \sigma(4u - g) - \sigma(3g/2 - 3u) - 3u$, with $u = 6^{1-i}$.",
    ),
    Attains(
        "links.proposition-5.corrected",
        "feedforward:w,3,...,layers=k",
        "(w + 1) * 4**(k - 1)",
        "k >= 2 and w >= 3",
        construction=partial(networks.proposition_5, repaired=False),
        repair=networks.proposition_5,
        text=r"For $w \ge 3$, a first layer of width $w$ and $k - 1 \ge 1$ layers of width 3 reach "
        r"$(w + 1) \cdot 4^{k-1}$ pieces.",
        title="Proposition 5 (corrected)",
        origin="correction",
    ),
    Attains(
        "links.proposition-5.depth",
        "feedforward:w,3,...,layers=k-1",
        "(w + 1) * 4**(k - 1)",
        "k >= 2 and w >= 3",
        text=r"A network of depth $k \ge 2$, with a first layer of width $w \ge 3$ and others of "
        r"width 3, reaches $(w + 1) \cdot 4^{k-1}$ pieces.",
        note=_DEPTH,
        title="Proposition 5 (its depth)",
        weight="slip",
        fix=_SAY_HIDDEN,
    ),
    THEOREM_16,
    Attains(
        "links.theorem-17",
        "linked:4,layers=k,chain=all",
        "9**k",
        construction=networks.theorem_17,
        block=to_graph(layers.chain_of_four()),
        text="$k$ fully linked layers of width 4 reach $9^k$ pieces.",
        note=_HIDDEN.format("links.theorem-17"),
        title="Theorem 17",
    ),
    Attains(
        "links.theorem-17.depth",
        "linked:4,layers=k-1,chain=all",
        "9**k",
        "k >= 2",
        text="A fully linked network of width 4 and depth $k$, which by definition 1 has $k - 1$ "
        "hidden layers, reaches $9^k$ pieces.",
        note=_DEPTH,
        title="Theorem 17 (its depth)",
        weight="slip",
        fix=_SAY_HIDDEN,
    ),
    Attains(
        "links.theorem-18",
        "linked:3,layers=k,chain=all",
        "5**k",
        construction=partial(networks.theorem_18, repaired=False),
        repair=networks.theorem_18,
        block=to_graph(layers.chain_of_three(repaired=True)),
        text="$k$ fully linked layers of width 3 reach $5^k$ pieces.",
        note="The printed layer crosses a level at most 3 times, and the printed shift leaves 1. "
        "Repaired, it crosses every level between $1/400$ and $1/300$ five times. "
        + _HIDDEN.format("links.theorem-18"),
        title="Theorem 18",
        weight="major",
        fix="In equation (9) write $1/300$ for $-1/3$, and take $C_k = T_k/400 + 3$.",
    ),
    Attains(
        "links.theorem-18.depth",
        "linked:3,layers=k-1,chain=all",
        "5**k",
        "k >= 2",
        text="A fully linked network of width 3 and depth $k$, which by definition 1 has $k - 1$ "
        "hidden layers, reaches $5^k$ pieces.",
        note=_DEPTH,
        title="Theorem 18 (its depth)",
        weight="slip",
        fix=_SAY_HIDDEN,
    ),
    Attains(
        "links.remark-4.maxima",
        "linked:w,layers=k,chain=all",
        "(w * (w + 1) / 2 + 1)**k",
        "w >= 3",
        text=r"Full chains of width $w \ge 3$ match the feedforward width $w(w+1)/2$ in fact, and "
        "not only in their bound: they reach $(w(w+1)/2 + 1)^k$ pieces.",
        note="The paper does not claim this.",
        timeout=120,
        title="Remark 4 (the true maxima)",
        origin="ours",
    ),
    Attains(
        "links.theorem-8.one-layer.reached",
        "linked:2*m,inputs=n",
        ONE_LAYER_OF_PAIRS,
        count="linear",
        title="Theorem 8 (one layer, reached)",
        origin="ours",
        text=r"One layer of $m$ linked pairs reaches $\sum_{j=0}^{n} \binom{m}{j} 3^j$ linear "
        "regions with $n$ inputs, so that is its maximum.",
    ),
    Attains(
        "links.theorem-8.plane.reached",
        "linked:2*m,inputs=2",
        "(9 * m**2 - 3 * m + 2) / 2",
        count="linear",
        title="Theorem 8 (one layer in the plane, reached)",
        origin="ours",
        text="In the plane, one layer of $m$ linked pairs reaches $(9m^2 - 3m + 2)/2$ linear "
        "regions, so that is its maximum.",
    ),
    Attains(
        "links.theorem-19.tight",
        "residual:1,layers=k",
        "2**k",
        construction=networks.theorem_19,
        block=to_graph(layers.fold()),
        text="$k$ residual blocks of one neuron reach $2^k$ pieces.",
        title="Theorem 19 (its construction reaches that)",
        origin="ours",
    ),
]
