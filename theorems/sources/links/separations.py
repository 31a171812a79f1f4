"""The paper's separations: a function that one architecture computes and another cannot."""

from theorems.claim import Claim
from theorems.claims.counts import Attains
from theorems.claims.holds import Holds
from theorems.claims.separation import Separates, Use
from theorems.sources.links.bounds import THEOREM_4, THEOREM_6
from theorems.sources.links.function_spaces import LEMMA_11_INTERVAL, LEMMA_11_LINE
from theorems.sources.links.tightness import PLAIN_SAWTOOTH, PROPOSITION_2, THEOREM_16

_PADDING = "The rival's width is $v$. A narrower network is one of that width with idle neurons."
_DEEP = "feedforward:2,layers=k**2"
_EVEN_WIDTH = "2*ceil((k-1)/3)"
_CHAIN_PIECES = "w*(w+1)/2 + 1"

_SQUARE = Attains(
    "links.proposition-6.pieces",
    "linked:2*k,chain=all",
    "k**2",
    text="One fully linked layer of width $2k$ reaches $k^2$ pieces.",
    title="Proposition 6 (its pieces)",
    origin="ours",
)

CLAIMS: list[Claim] = [
    Separates(
        "links.theorem-1",
        "feedforward:2,layers=2*k**2",
        "feedforward:v,layers=k",
        when="v < 2**k - 1",
        sawtooth="2**(2 * k**2)",
        members=[Use(PLAIN_SAWTOOTH, {"w_i": "2", "k": "2 * k**2"})],
        bound=Use(THEOREM_4, {"w_i": "v"}),
        text="For $k \\ge 1$, width 2 and $2k^2$ hidden layers compute a sawtooth for which $k$ "
        "hidden layers need a width of at least $2^k - 1$.",
        note=_PADDING,
        title="Theorem 1",
    ),
    Separates(
        "links.theorem-2",
        "feedforward:w,layers=k",
        "feedforward:v,layers=j",
        "w >= 2",
        "j <= k and v < w**(k / j) / 2",
        members=[Use(PLAIN_SAWTOOTH, {"w_i": "w"})],
        bound=Use(THEOREM_4, {"w_i": "v", "k": "j"}),
        text="For $k \\ge 1$ and $w \\ge 2$, $k$ hidden layers of width $w$ compute a function for "
        "which $j \\le k$ hidden layers need a width of at least $w^{k/j} / 2$.",
        note=_PADDING,
        title="Theorem 2",
    ),
    Separates(
        "links.remark-1.re-examined",
        "feedforward:w,layers=k",
        "feedforward:v,layers=j",
        "w >= 2",
        "j <= k and v < w**(k / j) - 1",
        members=[Use(PLAIN_SAWTOOTH, {"w_i": "w"})],
        bound=Use(THEOREM_4, {"w_i": "v", "k": "j"}),
        text="Re-examined with theorem 4's bound, the separation of Arora et al. stands, and is "
        r"sharper: $j \le k$ hidden layers need a width of at least $w^{k/j} - 1$.",
        note="The remark and section 1 say that their theorem needs re-examining because their "
        "bound is loose. But a separation sets a construction against an upper bound, and a loose "
        "bound only weakens it. As quoted, it is links.theorem-2.",
        title="Remark 1 (on Arora et al.)",
        weight="minor",
        fix="Drop the doubt about their separation theorem: it holds, and theorem 4 sharpens it.",
    ),
    Separates(
        "links.section-4.sawtooth-gain.line",
        "linked:w,layers=k",
        "feedforward:w,layers=k",
        "w >= 2 and w % 2 == 0",
        members=[Use(PROPOSITION_2, {"w_i": "w"})],
        bound=Use(THEOREM_4, {"w_i": "w"}),
        text="On the whole line, proposition 2's network of $k$ layers of even width $w$ has more "
        "pieces than any feedforward network of those widths.",
        note="Said at the start of section 4.1.2. Equal widths are checked.",
        title="Section 4's comparisons (the sawtooth's gain)",
    ),
    Separates(
        "links.lemma-9.strict",
        "linked:2",
        "feedforward:2",
        members=[Use(THEOREM_16, {"w": "2"})],
        bound=Use(THEOREM_4, {"w_i": "2", "k": "1"}),
        text="Some linked pair computes a function that no feedforward pair does.",
        title="Lemma 9 (the converse fails)",
    ),
    Separates(
        "links.theorem-12",
        ["linked:2*(k-1)/3,2*(k-1)/3", _DEEP],
        "feedforward:v,v",
        "k >= 2",
        "v < k - 1",
        text="For every $k \\ge 2$, one function is computed by $k^2$ hidden layers of width 2 and "
        "by two linked layers of width $2(k-1)/3$, but by no two feedforward layers narrower than "
        "$k - 1$.",
        note="The printed proof needs proposition 1, and so $k \\ge 10$. Proposition 2's sawtooth "
        "with its level foot has $(k-1)^2 + 1$ pieces, which also covers 4 and 7.",
        title="Theorem 12",
        weight="minor",
        fix=r"Ask for $k = 4, 7, 10, \dots$, and cite proposition 2, since proposition 1 needs "
        r"$k \ge 10$.",
    ),
    Separates(
        "links.theorem-12.corrected",
        ["linked:2*(k-1)/3,2*(k-1)/3", _DEEP],
        "feedforward:v,v",
        "k >= 4 and k % 3 == 1",
        "v < k - 1",
        members=[
            Use(PROPOSITION_2, {"w_i": "2 * (k - 1) / 3", "k": "2"}),
            Use(LEMMA_11_LINE, {"n": "k**2"}),
        ],
        bound=Use(THEOREM_4, {"w_i": "v", "k": "2"}),
        text="Theorem 12 holds, on the whole line, for every $k \\ge 2$ at which its width is a "
        "whole number: $k = 4, 7, 10, \\dots$",
        title="Theorem 12 (where the width is whole)",
        origin="correction",
    ),
    Separates(
        "links.theorem-12.rounded",
        [f"linked:{_EVEN_WIDTH},{_EVEN_WIDTH}", _DEEP],
        "feedforward:v,v",
        "k >= 2",
        "v < k - 1",
        domain="interval",
        members=[
            Use(PROPOSITION_2, {"w_i": _EVEN_WIDTH, "k": "2"}),
            Use(LEMMA_11_INTERVAL, {"n": "k**2"}),
        ],
        bound=Use(THEOREM_4, {"w_i": "v", "k": "2"}),
        text="With its width rounded up to an even number, theorem 12 holds on an interval for "
        "every $k \\ge 2$.",
        note="That shows a gain from links only where the rounded width is below $k - 1$.",
        title="Theorem 12 (with a rounded width)",
        origin="correction",
    ),
    Holds(
        "links.theorem-12.rounded.gain",
        f"({_EVEN_WIDTH} < k - 1 and (k == 4 or k >= 6))"
        f" or ({_EVEN_WIDTH} >= k - 1 and k != 4 and k < 6)",
        where="k >= 2",
        text="The rounded width is below $k - 1$ just for $k = 4$ and $k \\ge 6$. At $k = 2, 3, 5$ "
        "the rounded theorem shows no gain from links.",
        title="Theorem 12 (where rounding keeps the gain)",
        origin="ours",
    ),
    Separates(
        "links.theorem-10.strict",
        "linked:w",
        "feedforward:w",
        "w >= 4 and w % 2 == 0",
        text="One layer of even width $w \\ge 4$ computes a function with linked pairs that it "
        "cannot compute without.",
        note="Section 4.1.3 says that links enlarge the space of functions. This is the case of "
        "one hidden layer, beside links.lemma-9.strict for $w = 2$. Deeper ones are not checked.",
        title="Theorem 10 (links add functions)",
    ),
    Separates(
        "links.appendix-e.strict",
        "feedforward:w,layers=2*k",
        "linked:w,layers=k",
        "w >= 2 and w % 2 == 0",
        members=[Use(PLAIN_SAWTOOTH, {"w_i": "w", "k": "2 * k"})],
        bound=Use(THEOREM_6, {"w_i": "w"}),
        text="The deeper network's class is strictly larger: $2k$ feedforward layers of even width "
        "$w$ compute a function that $k$ linked layers of that width cannot.",
        title="Appendix E (and computes more)",
    ),
    Separates(
        "links.appendix-e.per-parameter.fewer",
        "feedforward:3,3",
        "linked:8",
        text="Two feedforward layers of width 3, with 22 parameters, compute a function that a "
        "linked layer of width 8, with 25, cannot.",
        title="Appendix E (more pieces from fewer parameters)",
        origin="ours",
    ),
    Separates(
        "links.theorem-13",
        ["linked:4*6**(k-1),layers=k", "feedforward:6,layers=2*k**2"],
        "feedforward:v,layers=k",
        when="v < 6**k",
        domain="interval",
        members=[
            Use(PROPOSITION_2, {"w_i": "4 * 6**(k - 1)"}),
            Use(PLAIN_SAWTOOTH, {"w_i": "6", "k": "k**2"}),
        ],
        bound=Use(THEOREM_4, {"w_i": "v"}),
        text="For $k \\ge 1$, one function on $[0, 1]$ is computed by $2k^2$ hidden layers of "
        "width 6 and by $k$ linked layers of width $4 \\cdot 6^{k-1}$, but by no $k$ feedforward "
        "layers narrower than $6^k$.",
        note="The printed argument reaches only widths below $6^k - 1$. The sawtooth's level foot "
        "is one more piece, and closes that gap.",
        title="Theorem 13",
        weight="minor",
        fix="The proof misses the width $6^k - 1$: count the level piece left of the sawtooth too.",
    ),
    Separates(
        "links.proposition-6",
        ["linked:2*k,chain=all", _DEEP],
        "feedforward:v",
        "k >= 2",
        "v < k**2 - 1",
        domain="interval",
        members=[Use(_SQUARE, {}), Use(LEMMA_11_INTERVAL, {"n": "k**2"})],
        bound=Use(THEOREM_4, {"w_i": "v", "k": "1"}),
        text="For $k \\ge 2$, one function on an interval is computed by $k^2$ hidden layers of "
        "width 2 and by one fully linked layer of width $2k$, but by no feedforward layer narrower "
        "than $k^2 - 1$.",
        note="The paper names no domain. The function here lives on an interval, as in theorem 13: "
        "theorem 16's network, cut down to exactly $k^2$ pieces.",
        title="Proposition 6",
    ),
    Separates(
        "links.proposition-6.line",
        ["linked:w,chain=all", f"feedforward:2,layers={_CHAIN_PIECES}"],
        "feedforward:v",
        "w >= 2",
        f"v < {_CHAIN_PIECES} - 1",
        members=[Use(THEOREM_16, {}), Use(LEMMA_11_LINE, {"n": _CHAIN_PIECES})],
        bound=Use(THEOREM_4, {"w_i": "v", "k": "1"}),
        text="With $n = w(w+1)/2 + 1$, one function on the whole line is computed by $n$ hidden "
        "layers of width 2 and by one fully linked layer of width $w$, but by no feedforward layer "
        "narrower than $n - 1$.",
        note="This is proposition 6 on the line wherever $n$ is a square: at $k = 2, 4, 11, 23$, "
        "and so on. At the other $k$ the line is not checked.",
        title="Proposition 6 (on the whole line)",
        origin="ours",
    ),
    _SQUARE,
]
