"""The paper's separations: a function that one architecture computes and another cannot."""

from theorems.claim import Claim
from theorems.claims.counts import Attains
from theorems.claims.separation import Separates, Use
from theorems.sources.links.bounds import THEOREM_4, THEOREM_6
from theorems.sources.links.function_spaces import LEMMA_11_INTERVAL, LEMMA_11_LINE
from theorems.sources.links.tightness import PLAIN_SAWTOOTH, PROPOSITION_2, THEOREM_16

_PADDING = "The rival's width is $v$. A narrower network is one of that width with idle neurons."
_DEEP = "feedforward:2,layers=k**2"
_EVEN_WIDTH = "2*ceil((k-1)/3)"

_SQUARE = Attains(
    "links.proposition-6.pieces",
    "linked:2*k,chain=all",
    "k**2",
    text="One fully linked layer of width $2k$ reaches $k^2$ pieces.",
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
    ),
    Separates(
        "links.lemma-9.strict",
        "linked:2",
        "feedforward:2",
        members=[Use(THEOREM_16, {"w": "2"})],
        bound=Use(THEOREM_4, {"w_i": "2", "k": "1"}),
        text="Some linked pair computes a function that no feedforward pair does.",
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
        note="The paper evidently means the $k$ at which the width is whole, or a rounded width. "
        "Both readings hold: see links.theorem-12.corrected and links.theorem-12.rounded.",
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
        note="The printed proof needs proposition 1, and so $k \\ge 10$. Proposition 2's sawtooth "
        "with its level foot has $(k-1)^2 + 1$ pieces, which also covers 4 and 7.",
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
    ),
    _SQUARE,
]
