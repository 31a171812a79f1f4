"""The lecture's tools for counting pieces: lemmas 5.2 and 5.1."""

from theorems.claims.approximation import BudgetAtMost
from theorems.claims.counts import AtMost
from theorems.claims.tally import Tally, equal
from theorems.language.analysis import Budget
from theorems.language.terms import letters_named

L, N = letters_named("L N")

COUNTING = (
    "Only hidden layers and their ReLUs are counted. Counting the output or the linear maps as "
    "well would cover fewer networks."
)


PIECE_RULES = Tally(
    "lecture.lemma-5.2",
    [
        ("f",),
        ("g",),
        ("zero", "0"),
        ("scaled", "c * f"),
        ("moved", "f + b"),
        ("total", "f + g"),
        ("composed", "f", "g"),
    ],
    "zero_breaks + 1 == 1 and scaled_breaks == f_breaks and moved_breaks == f_breaks"
    " and total_breaks + 1 <= (f_breaks + 1) + (g_breaks + 1)"
    " and composed_breaks + 1 <= (f_breaks + 1) * (g_breaks + 1)",
    where="c != 0",
    reals="bc",
    pointwise=[
        {"zero_breaks": -1},
        *equal("scaled_breaks", "f_breaks"),
        *equal("moved_breaks", "f_breaks"),
        {"f_breaks": 1, "g_breaks": 1, "total_breaks": -1},
        {"g_breaks": 1, "composed_hits": 1, "composed_breaks": -1},
    ],
    text=r"The number $N$ of pieces obeys five rules: $N(0) = 1$, $N(cf) = N(f)$ for $c \ne 0$, "
    r"$N(f + b) = N(f)$, $N(f + g) \le N(f) + N(g)$ and $N(f \circ g) \le N(f) N(g)$.",
    note="Pieces are read as intervals, and the functions as continuous with finitely many pieces, "
    "like every function that the lecture applies the rules to.",
    argument=r"The slopes on both sides of any one point show that $f + g$ bends only where $f$ or "
    r"$g$ does, and $f \circ g$ only where $g$ does or meets a breakpoint of $f$. Each piece of "
    "$g$ meets each breakpoint once at most. Adding over all points gives the five rules.",
    title="Lemma 5.2",
)

WIDTHS = AtMost(
    "lecture.lemma-5.1.widths",
    "feedforward:w_i,layers=k",
    pieces="prod(w_i + 1)",
    text=r"A network with hidden layers of widths $w_1, \dots, w_k$ has at most "
    r"$\prod_i (w_i + 1)$ pieces.",
    note="This is sharper than the lemma, and the lecture's bounds are derived from it.",
    title="Lemma 5.1 (a sharper bound)",
    origin="ours",
)

ANY_BUDGET = BudgetAtMost(
    "lecture.lemma-5.1.budget",
    Budget(L, N),
    "(1 + N/L)**L",
    where="L >= 1 and N >= 0",
    text="A network with at most $L$ layers and at most $N$ nodes has at most $(1 + N/L)^L$ "
    "pieces.",
    note=COUNTING,
    argument="An absent layer has width 0. The $L$ factors $w_i + 1$ have a mean of at most "
    "$1 + N/L$, and a product is at most the power of its mean.",
    title="Lemma 5.1 (for any number of nodes)",
    origin="ours",
)

MEAN_WIDTH = BudgetAtMost(
    "lecture.lemma-5.1",
    Budget(L, N),
    "2**L * (N/L)**L",
    where="N >= L >= 1",
    steps=[
        ["(1 + N/L)**L <= (2 * (N/L))**L"],
        ["(2 * (N/L))**L == 2**L * (N/L)**L", "N >= L >= 1"],
    ],
    text=r"A network with $L$ layers of mean width $\bar m$ has at most $2^L \bar m^L$ pieces.",
    note=r"With $N$ nodes in all, $\bar m = N/L$, and $N \ge L$ as no layer is empty. " + COUNTING,
    argument=r"The product of the $m_j + 1$ is at most $(\bar m + 1)^L$, and $\bar m \ge 1$.",
    title="Lemma 5.1",
)

ONE_NODE = AtMost(
    "lecture.lemma-5.1.node",
    "feedforward:m_i,layers=i",
    "2**i * prod(m_i)",
    text=r"A node of layer $i$ has at most $2^i \prod_{j < i} m_j$ pieces.",
    note=r"The node is the output of a network whose last layer has the width $m_i = 1$. The "
    "certificate is for any last width.",
    title="Lemma 5.1 (one node)",
)

CLAIMS = [PIECE_RULES, MEAN_WIDTH, ONE_NODE, WIDTHS, ANY_BUDGET]
