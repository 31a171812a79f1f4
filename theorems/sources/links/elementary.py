"""The paper's sawtooth, its lemmas on one neuron and one pair, its gating formula and its table."""

from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce
from itertools import pairwise
from typing import NamedTuple

from graphs.formats.layered import from_layered
from theorems.claim import Inquiry, Rounds
from theorems.claims.holds import Holds
from theorems.claims.tally import Tally, bends, lone_zero
from theorems.exhibits import Table
from theorems.language.reading import formula
from theorems.language.terms import (
    Condition,
    Letter,
    Operation,
    Term,
    all_of,
    call,
    choice,
    letters_named,
    total,
)
from theorems.language.values import latex, value

a, b, n, N, w, new, zeros = letters_named("a b n N w new zeros")

# Notation 3

_LAP = (b - a) / N


def _printed_lap(lap: Term) -> Term:
    """A lap's formula, at the point where laps n and n + 1 meet."""
    return choice(1, (lap % 2).equals(1), -1) * (n * _LAP - (lap - 1) * _LAP)


def _mended_lap(lap: Term) -> Term:
    """The same, of a lap that falls from where the one before it ends."""
    x = a + n * _LAP
    return choice(x - a - (lap - 1) * _LAP, (lap % 2).equals(1), lap * _LAP - (x - a))


SAWTOOTH = Holds(
    "links.notation-3",
    _printed_lap(n).equals(_printed_lap(n + 1)),
    where="a < b and 1 <= n < N",
    reals="a b",
    text=r"The $N$-sawtooth on $[a, b]$ is the function that equals $(-1)^{n-1}(x - (n - 1)\tau)$ "
    r"on $[(n - 1)\tau, n\tau]$, with $\tau = (b - a)/N$.",
    note="For this to define a function, laps $n$ and $n + 1$ must agree where they meet, and that "
    r"is what is checked. As printed in our copy, one ends at $\pm\tau$ and the next starts at 0. "
    "It is a slip in the formula only: the paper uses the continuous sawtooth throughout.",
    title="Notation 3",
    weight="slip",
    fix="Let each even lap fall from where the odd lap before it ends, and start the laps at $a$.",
)

CONTINUOUS_SAWTOOTH = replace(
    SAWTOOTH,
    id="links.notation-3.continuous",
    holds=_mended_lap(n).equals(_mended_lap(n + 1)),
    text=r"Take $x - a - (n - 1)\tau$ on lap $n$ for odd $n$, and $n\tau - (x - a)$ for even $n$. "
    "These laps have the printed slopes, and they agree where they meet.",
    note="The laps also start at $a$. The printed ones start at 0, whatever $a$ is.",
    title="Notation 3 (corrected)",
    origin="correction",
    weight=None,
    fix=None,
)

# Lemmas 3 and 5

_ZERO = from_layered({"layers": [], "output": {"weights": [0]}})
_EXACTLY = "The zeros are read as exactly so many, which leaves no piece that is zero throughout."
_AT_LEAST = (
    "Here the zeros are read as at least so many. A piece that is zero throughout has them. The "
    "paper evidently means exactly so many, or isolated ones, and both of those readings hold."
)


def _bound_and_iff(most: Term, enough: Condition) -> Condition:
    """At most so many breakpoints are new, and just so many if and only if zeros are enough."""
    return (new <= most) & (new.differs(most) | enough) & (new.equals(most) | ~enough)


def _with_exactly(most: Term, flat: str) -> Condition:
    """The lemma, read with exactly so many zeros. ``flat`` counts the pieces that are zero."""
    return _bound_and_iff(most, Letter(flat).equals(0) & zeros.equals(most))


_LEMMA_3 = (
    r"If $g$ has $w + 1$ pieces, then $\sigma(g)$ has at most $w + 1$ breakpoints that $g$ has "
    "not. It has that many if and only if $g$ has %s."
)

ONE_NEURON = Tally(
    "links.lemma-3",
    [("g",), ("f", "relu", "g")],
    _with_exactly(w + 1, "g_flat"),
    counts={"w": bends("g"), "new": bends("f") & ~bends("g"), "zeros": lone_zero("g")},
    pointwise=[
        {"w": 1, "g_breaks": -1},
        {"zeros": 1, "new": -1},
        {"g_roots": 1, "new": 1, "zeros": -2},
    ],
    text=_LEMMA_3 % "exactly $w + 1$ zeros",
    note=_EXACTLY,
    argument="A new breakpoint is a zero inside a sloped piece, and such a piece has one zero at "
    "most. An isolated zero at an old breakpoint uses up two pieces.",
    title="Lemma 3",
)


def _readings(lemma: Tally, text: str, most: Term, flat: str) -> list[Tally]:
    """The lemma's "if and only if" with at least so many zeros, and with only the isolated ones."""
    unknown = [name for name, *definition in lemma.functions if not definition]
    count = latex(most)

    at_least = replace(
        lemma,
        id=f"{lemma.id}.at-least",
        holds=_bound_and_iff(most, (Letter(flat) > 0) | (zeros >= most)),
        counterexample=dict.fromkeys(unknown, _ZERO),
        text=text % f"at least ${count}$ zeros",
        title=f"{lemma.title} (at least so many zeros)",
        origin="reading",
        note=_AT_LEAST,
        argument="Take the zero function throughout, with $w = 0$. Every point is a zero, and "
        "there is no new breakpoint.",
    )
    isolated = replace(
        lemma,
        id=f"{lemma.id}.isolated",
        holds=_bound_and_iff(most, zeros >= most),
        text=text % f"at least ${count}$ isolated zeros",
        title=f"{lemma.title} (isolated zeros)",
        origin="reading",
        note="",
    )
    return [at_least, isolated]


_LEMMA_5 = (
    r"Let $g_1$ and $g_2$ have $w$ breakpoints together, $f_1 = \sigma(g_1)$ and "
    r"$f_2 = \sigma(g_2 - f_1)$. Then $f_2$ has at most $2w + 2$ breakpoints that neither $g_2$ "
    "nor $f_1$ has. It has that many if and only if $g_2 - f_1$ has %s."
)

LINKED_PAIR = Tally(
    "links.lemma-5",
    [("g1",), ("g2",), ("f1", "relu", "g1"), ("h", "g2 - f1"), ("f2", "relu", "h")],
    _with_exactly(2 * w + 2, "h_flat"),
    counts={
        "w": bends("g1", "g2"),
        "new": bends("f2") & ~bends("g2", "f1"),
        "zeros": lone_zero("h"),
    },
    pointwise=[
        {"w": 1, "g1_breaks": -1},
        {"zeros": 1, "new": -1},
        {"h_roots": 1, "w": 1, "g1_roots": 1, "new": 1, "zeros": -2, "h_breaks": -1},
    ],
    text=_LEMMA_5 % "exactly $2w + 2$ zeros",
    note=_EXACTLY + " A breakpoint that $g_1$ and $g_2$ share counts once.",
    argument="The $w$ breakpoints and at most $w + 1$ zeros of $g_1$ cut the line into at most "
    "$2w + 2$ stretches on which $g_2 - f_1$ is affine. Each holds one new breakpoint at most, and "
    "an isolated zero on a cut uses up two stretches.",
    title="Lemma 5",
)

LINKED_PAIR_SUMMED = replace(
    LINKED_PAIR,
    id="links.lemma-5.summed",
    holds=_with_exactly(formula("2*(g1_breaks + g2_breaks) + 2"), "h_flat"),
    pointwise=[*LINKED_PAIR.pointwise, {"g1_breaks": 1, "g2_breaks": 1, "w": -1}],
    text=LINKED_PAIR.text.replace(" together,", " together, where a shared one counts twice,"),
    note=_EXACTLY,
    title="Lemma 5 (shared breakpoints counted twice)",
    origin="reading",
)

# Appendix E

_GATE = (
    r"With $u = W_1x + b_1$ and $v = W_2x + b_2$, the linked neuron $\sigma(u %s \sigma(v))$ is "
    r"$\sigma(u %s v)$ where $\sigma(v) > 0$, and $\sigma(u)$ elsewhere."
)

GATING = Holds(
    "links.appendix-e.gating",
    "relu(u - relu(v)) == (relu(u + v) if relu(v) > 0 else relu(u))",
    reals="u v",
    text=_GATE % ("-", "+"),
    note="Notation 2 subtracts the linked neuron. The formula, as printed in our copy, adds it. "
    "Only the sign is at fault, and the appendix's point stands.",
    title="Appendix E (the gate)",
    weight="slip",
    fix=r"Write $\sigma((W_1 - W_2)x + b_1 - b_2)$, with the sign of notation 2.",
)

GATING_SUBTRACTED = replace(
    GATING,
    id="links.appendix-e.gating.subtracted",
    holds="relu(u - relu(v)) == (relu(u - v) if relu(v) > 0 else relu(u))",
    text=_GATE % ("-", "-"),
    note="This is the formula with the sign of notation 2.",
    title="Appendix E (the gate, corrected)",
    origin="correction",
    weight=None,
    fix=None,
)

GATING_ADDED = replace(
    GATING,
    id="links.appendix-e.gating.added",
    holds="relu(u + relu(v)) == (relu(u + v) if relu(v) > 0 else relu(u))",
    text=_GATE % ("+", "+"),
    note="The printed formula fits a link of weight +1, which the paper does not otherwise use.",
    title="Appendix E (a gate that adds)",
    origin="reading",
    weight=None,
    fix=None,
)

# Table 1


class Row(NamedTuple):
    """A row of table 1, with the mean micro-F1 scores in percent."""

    shape: str
    parameters: int
    feedforward: str
    linked: str

    def recount(self) -> Term:
        """The formula for the weights and biases of the shape."""
        widths = map(formula, self.shape.split("-"))
        return total(Operation("*", before + 1, after) for before, after in pairwise(widths))

    def gain(self) -> Term:
        """The formula for what the links gain."""
        return formula(self.linked) - formula(self.feedforward)


TABLE_1 = [
    Row("22-8-2", 202, "78.24", "80.13"),
    Row("22-16-2", 402, "78.93", "80.83"),
    Row("22-32-2", 802, "80.53", "82.21"),
    Row("22-64-2", 1602, "82.03", "83.52"),
    Row("22-8-8-2", 274, "80.21", "82.11"),
    Row("22-16-16-2", 674, "81.14", "83.80"),
    Row("22-32-32-2", 1858, "83.14", "84.79"),
    Row("22-64-64-2", 5762, "84.35", "85.44"),
]


def _from_table(claim: Holds, inquiry: Inquiry) -> Rounds:
    """Evidence for a claim on the table's own figures, with the table worked out."""
    header = ["shape", "parameters", "recounted", "feedforward", "linked", "gain"]
    rows = [
        [
            *(row.shape, str(row.parameters), str(value(row.recount(), {}))),
            *(row.feedforward, row.linked, f"{float(value(row.gain(), {})):.2f}"),
        ]
        for row in TABLE_1
    ]
    table = Table("Table 1, with two columns worked out from it", header, rows)
    least, *_, greatest = sorted(rows, key=lambda row: Fraction(row[-1]))
    words = (
        f"By exact arithmetic on the table, whose gains run from {least[-1]} for {least[0]} "
        f"to {greatest[-1]} for {greatest[0]}."
    )
    for offered in claim.evidence(inquiry):
        yield [evidence._replace(words=words, exhibits=(table,)) for evidence in offered]


_GAINS = [row.gain() for row in TABLE_1]
_LEAST, _GREATEST = (reduce(partial(call, name), _GAINS) for name in ("min", "max"))
_FIGURES = "This checks the text against the table. It does not repeat the experiment."

PARAMETERS = Holds(
    "links.table-1.parameters",
    all_of(row.recount().equals(row.parameters) for row in TABLE_1),
    by=_from_table,
    text="Each of the eight shapes of table 1 has the printed number of weights and biases.",
    note="A link has the fixed weight $-1$, so one count serves both kinds of network.",
    title="Table 1 (the parameters)",
)

LEAST_GAIN = Holds(
    "links.table-1.gains",
    _LEAST.equals(formula("1.68")),
    by=_from_table,
    text="The least gain of a linked network over its feedforward twin in table 1 is 1.68 points.",
    note=_FIGURES,
    title="Table 1 (the least gain)",
    weight="major",
    fix="In the text, write 1.09 for 1.68 as the least gain, and 22-64-64-2 as its network.",
)

TRUE_LEAST_GAIN = replace(
    LEAST_GAIN,
    id="links.table-1.gains.least",
    holds=_LEAST.equals(_GAINS[-1]) & _LEAST.equals(formula("1.09")),
    text="The least gain in table 1 is 1.09 points, for 22-64-64-2. So the links gain in each row.",
    title="Table 1 (the least gain, corrected)",
    origin="correction",
    weight=None,
    fix=None,
)

GREATEST_GAIN = replace(
    LEAST_GAIN,
    id="links.table-1.gains.greatest",
    holds=_GREATEST.equals(_GAINS[5]) & _GREATEST.equals(formula("2.66")),
    text="The greatest gain in table 1 is 2.66 points, for 22-16-16-2.",
    title="Table 1 (the greatest gain)",
    weight=None,
    fix=None,
)

SHALLOW_GAINS = replace(
    LEAST_GAIN,
    id="links.table-1.gains.shallow",
    holds=all_of(
        formula(TABLE_1[row].linked) > formula(TABLE_1[row + 3].feedforward) for row in (1, 2, 3)
    ),
    text="In table 1, the linked 22-16-2, 22-32-2 and 22-64-2 beat the feedforward 22-8-8-2, "
    "22-16-16-2 and 22-32-32-2.",
    title="Table 1 (one layer against two)",
    weight="slip",
    fix="In the third comparison, write 22-32-32-2 for 22-32-2.",
)

CLAIMS = [
    SAWTOOTH,
    CONTINUOUS_SAWTOOTH,
    ONE_NEURON,
    *_readings(ONE_NEURON, _LEMMA_3, w + 1, "g_flat"),
    LINKED_PAIR,
    *_readings(LINKED_PAIR, _LEMMA_5, 2 * w + 2, "h_flat"),
    LINKED_PAIR_SUMMED,
    GATING,
    GATING_SUBTRACTED,
    GATING_ADDED,
    PARAMETERS,
    LEAST_GAIN,
    TRUE_LEAST_GAIN,
    GREATEST_GAIN,
    SHALLOW_GAINS,
]
