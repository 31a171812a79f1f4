"""What can represent what: lemmas 9 and 11, theorem 10 and appendix E."""

from __future__ import annotations

import sympy

from theorems.claim import Claim
from theorems.claims.holds import Holds
from theorems.claims.includes import Includes, Universal
from theorems.exhibits import Table
from theorems.language.reading import condition
from theorems.language.terms import letters_named, relu
from theorems.language.values import latex, to_sympy
from theorems.provers.inclusions.substitutions import pair_cases


def _linked_parameters() -> Table:
    """Lemma 9's answer. The read-out is the old one, taken through the checked mixes."""
    old = sympy.Matrix([sympy.symbols("c1 c2", real=True)])
    rows = []
    for case in pair_cases(2):
        mixes = sympy.Matrix([[*map(to_sympy, row)] for row in case.mixes])
        read_out = map(sympy.latex, list(old * mixes)[:2])
        weights = (latex(weight) for row in case.layers[0] for weight in row)
        rows.append([f"${text}$" for text in (latex(case.when), *weights, *read_out)])
    names = [rf"$\tilde {name}$" for name in ("a_1", "b_1", "a_2", "b_2", "c_1", "c_2")]
    return Table("The linked pair's parameters. The output's bias stays.", ["case", *names], rows)


def _printed_formulas() -> list[Holds]:
    """Where lemma 9's own formulas give the plain pair. The linked slopes are any 0 < s1 < s2."""
    reals = "a1 a2 b1 b2 c1 c2 s1 s2 x"
    a1, a2, b1, b2, c1, c2, s1, s2, x = letters_named(reals)
    first = relu(s1 * x + b1 / a1 * s1)
    second = relu(s2 * x + b2 / a2 * s2 - first)
    linked = (c1 * a1 + c2 * a2 - c2 * a2 / s2 * (s2 - s1)) / s1 * first + c2 * a2 / s2 * second
    plain = c1 * relu(a1 * x + b1) + c2 * relu(a2 * x + b2)
    sample = condition("s1 == 1 and s2 == 2 and c1 == 1 and c2 == 1")
    return [
        Holds(
            "in order",
            linked.equals(plain),
            "a1 > 0 and a2 > 0 and -b2/a2 <= -b1/a1 and 0 < s1 < s2",
            reals,
            text="The printed formulas hold wherever the proof applies them, for $a_1, a_2 > 0$ "
            "with neuron 2 bending first, and also when the breakpoints tie. The other order "
            "and the other sign need a swap and a mirror image, which the proof passes over as "
            "no loss of generality.",
        ),
        Holds(
            "not swapped",
            linked.differs(plain),
            sample & condition("a1 == 1 and a2 == 1 and b1 == 0 and b2 == -1 and x == 1"),
            reals,
            text=r"Without the swap they miss $\sigma(x) + \sigma(x - 1)$ at $x = 1$.",
        ),
        Holds(
            "not mirrored",
            linked.differs(plain),
            sample & condition("a1 == -1 and a2 == -1 and b1 == 1 and b2 == 0 and x == -1"),
            reals,
            text=r"Without the mirror they miss $\sigma(1 - x) + \sigma(-x)$ at $x = -1$.",
        ),
    ]


LEMMA_9 = Includes(
    "links.lemma-9",
    "feedforward:2",
    "linked:2",
    when="a1*a2 > 0",
    text=r"If $a_1 a_2 > 0$, then $c_1 \sigma(a_1 x + b_1) + c_2 \sigma(a_2 x + b_2) + d$ is also "
    "the function of a linked pair.",
    exhibits=(_linked_parameters(),),
    printed=_printed_formulas(),
    title="Lemma 9",
)

_PLAIN = "feedforward:w,v_i,...,layers=k"
_FIRST_LINKED = "linked:w,v_i,...,layers=k,chain=2/1"
_SAME_FUNCTION = (
    "A feedforward network with one input and $w_1 > 2$ has the same function as one of the same "
    "widths whose first layer has "
)

THEOREM_10_ONE_PAIR = Includes(
    "links.theorem-10.one-pair",
    _PLAIN,
    _FIRST_LINKED,
    "w > 2",
    pairs=1,
    text=_SAME_FUNCTION + "one linked pair.",
    note="The theorem does not say how many pairs are linked, and one is what its proof argues. "
    "That proof leaves out neurons of slope 0, and the certificate covers them.",
    title="Theorem 10",
    weight="minor",
    fix="Say that one pair is linked, and let the proof cover neurons of slope 0.",
)
THEOREM_10_EVERY_PAIR = Includes(
    "links.theorem-10.every-pair",
    _PLAIN,
    _FIRST_LINKED,
    "w > 2",
    tries=4,
    timeout=6,
    text=_SAME_FUNCTION + "all its neurons linked in pairs, as in notation 2.",
    note="The printed argument misses the last pair of an even width, if three neurons face right "
    "and one, bending right of them, faces left. With one hidden layer the output's weights make "
    "up for it. A wide second layer reads several sums of the four at once, and no linked layer of "
    r"width 4 spans $1$, $\sigma(x - 1)$, $\sigma(x - 2)$, $\sigma(x - 3)$ and $\sigma(4 - x)$. So "
    "we expect this reading to be false, but that remark has no certificate.",
    title="Theorem 10 (every pair linked)",
    origin="reading",
)
THEOREM_10_ONE_LAYER = Includes(
    "links.theorem-10.one-layer",
    "feedforward:w",
    "linked:w",
    "w > 2",
    text="One feedforward layer of width $w > 2$ has the same function as one of that width with "
    "all its neurons linked in pairs.",
    title="Theorem 10 (every pair, in one hidden layer)",
    origin="ours",
)
THEOREM_10_MOST_PAIRS = Includes(
    "links.theorem-10.most-pairs",
    _PLAIN,
    _FIRST_LINKED,
    "w > 2",
    pairs="(w - 1) // 2",
    text=_SAME_FUNCTION + r"$\lfloor (w_1 - 1)/2 \rfloor$ linked pairs: all of them if $w_1$ is "
    "odd, and all but one if it is even.",
    note="This is as far as the paper's argument goes.",
    title="Theorem 10 (all pairs but the last)",
    origin="ours",
)

_LAYERS_FOR_KNOTS = Table(
    "The layer for the knot $q$, after the one for $p$. The function has the value $y$ at $p$ and "
    "the slopes $s$ before and $t$ after it; $L$ is its least value at a breakpoint.",
    ["", "first layer, at $p$", "next layer"],
    [
        ["hinge $h_1$", r"$\sigma(x - p)$", r"$\sigma(h_1 + p - q)$"],
        ["sum $h_2$", r"$\sigma(s (x - z))$", r"$\sigma(h_2 + (t - s) h_1 + m_0 - m_0')$"],
        ["level $m_0$", "$y + s (z - p)$", r"$m_0' = \min(L, y + t (z - p))$"],
        ["least slope $m$", "$s$", r"$\min(m, t)$"],
        ["output, at $z$", "$h_2 + m h_1 + m_0$", "$h_2 + m h_1 + m_0$"],
    ],
)
_ANY_PIECES = "$n$ hidden layers of width 2 compute any continuous function of $n$ pieces on "

LEMMA_11_INTERVAL = Universal(
    "links.lemma-11.interval",
    "feedforward:2,layers=n",
    "n",
    text=_ANY_PIECES + "a bounded interval.",
    note="The paper cites the lemma without proof or domain. Its $n + 1$ layers count the output.",
    title="Lemma 11",
)
LEMMA_11_LINE = Universal(
    "links.lemma-11.line",
    "feedforward:2,layers=n",
    "n",
    line=True,
    text=_ANY_PIECES + "the whole line.",
    exhibits=(_LAYERS_FOR_KNOTS,),
    title="Lemma 11 (on the whole line)",
    origin="reading",
)

APPENDIX_E = Includes(
    "links.appendix-e",
    "linked:w_i,layers=k,inputs=n",
    "feedforward:w_i,layers=k,inputs=n",
    repeat=2,
    text="A network of $k$ pair-linked layers has the same function as a feedforward network of "
    r"$2k$ layers, of widths $w_1, w_1, \ldots, w_k, w_k$.",
    note='The appendix says "deeper", and puts the factor at about two.',
    title="Appendix E (the deeper network includes it)",
)

CLAIMS: list[Claim] = [
    LEMMA_9,
    THEOREM_10_ONE_PAIR,
    THEOREM_10_EVERY_PAIR,
    THEOREM_10_ONE_LAYER,
    THEOREM_10_MOST_PAIRS,
    LEMMA_11_INTERVAL,
    LEMMA_11_LINE,
    APPENDIX_E,
]
