"""The paper's upper bounds."""

from theorems.claim import Claim
from theorems.claims.counts import AtMost
from theorems.claims.holds import Holds
from theorems.claims.tally import Tally, bends
from theorems.provers.stacking import IDENTITY

PLAIN, PAIRS = "feedforward:w_i,layers=k", "linked:w_i,layers=k"
CHAINS, EVEN = f"{PAIRS},chain=n_i", "w_i % 2 == 0"
CHAIN_BOUND = "prod((n_i + 1) * w_i / 2 + 1)"
ONE_LAYER_OF_PAIRS = "sum(binomial(m, j) * 3**j, j, 0, n)"
REGIONS = "The bound is shown for activation regions, which are at least as many as linear regions."

THEOREM_4 = AtMost(
    "links.theorem-4",
    PLAIN,
    "prod(w_i + 1)",
    text=r"A feedforward network with one input and hidden widths $w_1, \dots, w_k$ has at most "
    r"$\prod_i (w_i + 1)$ pieces.",
    title="Theorem 4",
)

THEOREM_6 = AtMost(
    "links.theorem-6",
    PAIRS,
    "prod(3 * w_i / 2 + 1)",
    EVEN,
    text=r"With even widths and neurons linked in pairs, there are at most "
    r"$\prod_i (3 w_i / 2 + 1)$ pieces.",
    title="Theorem 6",
)

CLAIMS: list[Claim] = [
    THEOREM_4,
    AtMost(
        "links.remark-1",
        "feedforward:w,w_i,...,layers=k",
        "2**(k - 1) * (w + 1) * prod(w_i)",
        text=r"The bound of Arora et al., $2^{k-1} (w_1 + 1) w_2 \cdots w_k$ pieces, holds.",
        note="Our copy quotes their factor as $2^{k+1}$. Their own is $2^{k-1}$, the stronger "
        "reading, and that is what is checked.",
        title="Remark 1",
    ),
    Holds(
        "links.remark-1.no-sharper",
        "(w + 1) * p <= 2 * w * q",
        where="w >= 1 and 0 <= p <= q",
        reals="p q",
        text=r"Theorem 4's bound is never above theirs. Both are $w_1 + 1$ for one layer, and if "
        r"$p \le q$, a further layer of width $w$ gives $(w + 1) p \le 2 w q$.",
        title="Remark 1 (the two bounds compared)",
    ),
    Holds(
        "links.remark-1.strict",
        "w + 1 < 2 * w",
        where="w >= 2",
        text="Each layer after the first with $w \\ge 2$ makes theorem 4 strictly sharper: its "
        "factor $w + 1$ is less than their $2w$.",
        title="Remark 1 (where theorem 4 is sharper)",
    ),
    Tally(
        "links.remark-1.doubling",
        [("g",), ("f", "relu", "g")],
        "f_breaks + 1 < 2 * (g_breaks + 1)",
        counterexample={"g": IDENTITY},
        text="A ReLU cannot double the pieces of a function.",
        note="An aside in the remark, whose point, that theorem 4 is sharper, is unaffected. It "
        "fails only for functions of one or two pieces, though no certificate says so: an inner "
        "piece that changes sign has an end below zero, and that breakpoint is lost.",
        argument=r"The identity has one piece, and $\sigma(x)$ has two.",
        title="Remark 1 (doubling)",
        weight="slip",
        fix="Say that a ReLU at most doubles the pieces. It does double those of a line.",
    ),
    Tally(
        "links.remark-1.doubling.at-most",
        [("g",), ("f", "relu", "g")],
        "f_breaks + 1 <= 2 * (g_breaks + 1)",
        pointwise=[{"g_breaks": 1, "g_roots": 1, "f_breaks": -1}],
        text="A ReLU at most doubles the pieces of a function.",
        argument="Each breakpoint is an old one or a zero, and a piece has one such zero at most.",
        title="Remark 1 (doubling, corrected)",
        origin="correction",
    ),
    Tally(
        "links.section-4.plain-pair",
        [("g1",), ("g2",), ("f1", "relu", "g1"), ("f2", "relu", "g2")],
        "both <= 3 * w + 2",
        counts={"w": bends("g1", "g2"), "both": bends("f1", "f2")},
        pointwise=[
            {"w": 1, "g1_breaks": -1},
            {"w": 1, "g2_breaks": -1},
            {"w": 1, "g1_roots": 1, "g2_roots": 1, "both": -1},
        ],
        text=r"If $g_1$ and $g_2$ have $w$ breakpoints together, then $\sigma(g_1)$ and "
        r"$\sigma(g_2)$ have at most $3w + 2$ together.",
        note="Said after lemma 5.",
        argument="Beside the $w$ old breakpoints, each neuron has at most $w + 1$ zeros.",
        title="Section 4's comparisons (two plain neurons)",
    ),
    Tally(
        "links.section-4.linked-pair",
        [("g1",), ("g2",), ("f1", "relu", "g1"), ("h", "g2 - f1"), ("f2", "relu", "h")],
        "new <= 3 * w + 3",
        counts={"w": bends("g1", "g2"), "new": bends("f1", "f2") & ~bends("g1", "g2")},
        pointwise=[
            {"w": 1, "g1_breaks": -1},
            {"w": 1, "g1_roots": 1, "h_breaks": -1},
            {"g1_roots": 1, "h_roots": 1, "new": -1},
        ],
        text="Linked, the same two neurons add at most $3w + 3$ new breakpoints.",
        note="Said after lemma 5.",
        argument="The first neuron adds at most $w + 1$, and the second at most $2w + 2$.",
        title="Section 4's comparisons (two linked neurons)",
    ),
    THEOREM_6,
    AtMost(
        "links.section-1.gain",
        PAIRS,
        "(3 / 2)**k * prod(w_i + 1)",
        EVEN,
        text="With linked pairs, the pieces are at most $(3/2)^k$ times theorem 4's bound.",
        title="Section 1's gain from links",
    ),
    AtMost(
        "links.theorem-7",
        f"{PLAIN},inputs=n",
        "prod(binomial_sum(w_i, n))",
        text=r"With $n$ inputs a feedforward network has at most "
        r"$\prod_i \sum_{j=0}^{n} \binom{w_i}{j}$ linear regions.",
        note=REGIONS,
        title="Theorem 7",
    ),
    AtMost(
        "links.theorem-8",
        f"{PAIRS},inputs=n",
        "prod(binomial_sum(3 * w_i / 2, n))",
        EVEN,
        text=r"With $n$ inputs, even widths and linked pairs there are at most "
        r"$\prod_i \sum_{j=0}^{n} \binom{3 w_i / 2}{j}$ linear regions.",
        note="The binomial is garbled in our copy. This is the one that the proof's count of "
        f"hyperplanes gives, and the smallest reading. {REGIONS}",
        title="Theorem 8",
    ),
    AtMost(
        "links.theorem-8.one-layer",
        "linked:2*m,inputs=n",
        ONE_LAYER_OF_PAIRS,
        title="Theorem 8 (one layer)",
        origin="ours",
        text=r"One layer of $m$ linked pairs has at most $\sum_{j=0}^{n} \binom{m}{j} 3^j$ "
        "activation regions with $n$ inputs.",
        note="A pair cuts the space three times, and its own three cuts do not cross.",
    ),
    AtMost(
        "links.theorem-8.plane",
        "linked:2*m,inputs=2",
        "(9 * m**2 - 3 * m + 2) / 2",
        title="Theorem 8 (one layer in the plane)",
        origin="ours",
        text="In the plane, one layer of $m$ linked pairs has at most $(9m^2 - 3m + 2)/2$ "
        "activation regions, which is $3m$ below theorem 8.",
    ),
    AtMost(
        "links.theorem-8.never-tight",
        f"{PAIRS},inputs=2",
        "prod(binomial_sum(3 * w_i / 2, 2) - 3 * w_i / 2)",
        EVEN,
        title="Theorem 8 (never tight)",
        origin="ours",
        text="In the plane, each factor of theorem 8 can be lowered by $3 w_i / 2$. So its bound "
        "is reached at no size.",
        note="The paper does not claim that it is.",
    ),
    AtMost(
        "links.lemma-14",
        "feedforward:m,inputs=n",
        "binomial_sum(m, n)",
        text=r"$m$ hyperplanes cut $\mathbb{R}^n$ into at most $\sum_{j=0}^{n} \binom{m}{j}$ "
        "regions.",
        note="This is Zaslavsky's theorem, for the activation regions of one layer. The "
        "verifier takes that theorem as a fact, so this shows only that it is quoted rightly.",
        title="Lemma 14",
    ),
    AtMost(
        "links.appendix-e.per-parameter",
        "feedforward:w,w",
        "(3 * w / 2 + 1) * (w**2 + 4 * w + 1) / (3 * w + 1)",
        "w >= 2 and w % 2 == 0",
        text="A linked layer of even width $w$ has as many pieces per parameter as the deeper "
        "network that includes it. So two feedforward layers of that width, with their "
        r"$w^2 + 4w + 1$ parameters, have at most $\frac{3w/2 + 1}{3w + 1}$ pieces for each.",
        note='The appendix says "more expressive power per parameter", and names the number of '
        "pieces as a measure. Its simplest case is checked, and a tie would pass.",
        title="Appendix E (pieces per parameter)",
        weight="minor",
        fix="Claim more pieces per parameter only against the feedforward network of the same "
        "depth.",
    ),
    AtMost(
        "links.theorem-15",
        CHAINS,
        CHAIN_BOUND,
        "w_i % n_i == 0",
        text=r"If layer $i$ is linked in chains of $n_i$, and $n_i$ divides $w_i$, there are at "
        r"most $\prod_i ((n_i + 1) w_i / 2 + 1)$ pieces.",
        title="Theorem 15",
    ),
    AtMost(
        "links.remark-3",
        CHAINS,
        CHAIN_BOUND,
        text=r"The bound $\prod_i ((n_i + 1) w_i / 2 + 1)$ holds for any chain lengths $n_i$.",
        note="The remark does not ask that $n_i$ divide $w_i$. A last group is then shorter.",
        title="Remark 3",
    ),
    AtMost(
        "links.corollary-15.1",
        f"{PAIRS},chain=all",
        "prod((w_i + 1) * w_i / 2 + 1)",
        text=r"If each layer is one chain, there are at most $\prod_i ((w_i + 1) w_i / 2 + 1)$ "
        "pieces.",
        title="Corollary 15.1",
    ),
    AtMost(
        "links.remark-4",
        "linked:w,layers=k,chain=all",
        "(w * (w + 1) / 2 + 1)**k",
        text="The bound for $k$ full chains of width $w$ is $(w(w+1)/2 + 1)^k$, which is theorem "
        "4's bound for the feedforward width $w(w+1)/2$.",
        note="The remark compares bounds, and not the true maxima.",
        title="Remark 4",
    ),
    AtMost(
        "links.one-wide",
        "feedforward:1,layers=k",
        "3",
        text="A feedforward network of width 1 has at most 3 pieces, at any depth.",
        title="Appendix G's remark on width 1",
    ),
    AtMost(
        "links.proposition-3.feedforward",
        "feedforward:2,layers=k",
        "sqrt(7)**k if k % 2 == 0 else 3 * sqrt(7)**(k - 1)",
        text=r"$k$ feedforward layers of width 2 have at most $\sqrt{7}^k$ pieces for even $k$, "
        r"and $3 \sqrt{7}^{k-1}$ for odd $k$.",
        note="Our copy lacks the figure with the cases, so the machine derives them.",
        timeout=120,
        title="Proposition 3 (without links)",
    ),
    AtMost(
        "links.theorem-19",
        "residual:1,layers=k",
        "2 * k + 2",
        text="A residual network of $k$ blocks of one neuron has at most $2k + 2$ pieces.",
        note="The construction in the theorem's own proof has $2^k$ pieces, so our copy's "
        "$2k + 2$ may be a misprint.",
        timeout=120,
        title="Theorem 19",
        weight="major",
        fix="Write $2^k$ for $2k + 2$. The proof's own construction has 16 pieces at $k = 4$.",
    ),
    AtMost(
        "links.theorem-19.corrected",
        "residual:1,layers=k",
        "2**k",
        text="A residual network of $k$ blocks of one neuron has at most $2^k$ pieces.",
        title="Theorem 19 (corrected)",
        origin="correction",
    ),
]
