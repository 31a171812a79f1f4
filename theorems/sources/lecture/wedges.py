"""The wedge, its compositions, and how far shallow networks stay from them."""

from dataclasses import replace
from fractions import Fraction

from graphs.functions.evaluate import output_function
from graphs.functions.pwl import PiecewiseLinear
from theorems.claims.analysis import Integral, Recurrence
from theorems.claims.approximation import BudgetAtMost, CannotApproximate
from theorems.claims.counts import AtMost
from theorems.claims.holds import Holds
from theorems.exhibits import Diagram, Exhibit, Plot
from theorems.language.analysis import Budget
from theorems.language.reading import condition, formula
from theorems.language.terms import TRUE, Term, choice, letters_named, relu
from theorems.provers.approximation.teeth import TEETH, doubling, nearest_even, zigzag
from theorems.provers.repeated_layer import Loop
from theorems.sources.lecture.networks import WEDGE
from theorems.sources.lecture.pieces import COUNTING, L

i, t, x = letters_named("i t x")
UNIT = condition("0 <= x <= 1")


def wedge(u: Term) -> Term:
    return 2 * relu(u) - 4 * relu(u - Fraction(1, 2)) + 2 * relu(u - 1)


DOUBLING = doubling(wedge(t))
_ITERATE = choice(zigzag(2**i * x), UNIT, 0)


def on_unit(loop: Loop, layers: int) -> PiecewiseLinear:
    """The function on [0, 1] of so many layers of a loop."""
    return output_function(loop.network(layers), on=(0, 1))


def _wedge_pictures() -> tuple[Exhibit, ...]:
    functions = {f"i = {n}": on_unit(WEDGE, n) for n in (1, 2, 3)}
    return Plot("The wedge, composed i times", functions), Diagram("Two wedges", WEDGE.network(2))


def _tooth_picture() -> tuple[Exhibit, ...]:
    line = PiecewiseLinear.affine(0, Fraction(1, 2), on=(0, 1))
    functions = {"tooth": on_unit(WEDGE, 1), "a best line": line}
    return (Plot("A line misses a tooth by a quarter of its width", functions, overlaid=True),)


WEDGE_FORMULA = Holds(
    "lecture.wedge.formula",
    wedge(x).equals(formula("2*x if 0 <= x <= 1/2 else 2 - 2*x if 1/2 <= x <= 1 else 0")),
    reals="x",
    text=r"$\Delta(x)$ is $2x$ on $[0, 1/2]$, $2 - 2x$ on $[1/2, 1]$, and 0 elsewhere.",
    title="The wedges (the formula)",
)

WEDGES = Recurrence(
    "lecture.wedge",
    WEDGE,
    {"t": wedge(t)},
    i.equals(0) | t.equals(_ITERATE),
    width=3,
    invariant=t.equals(choice(x, i.equals(0), _ITERATE)),
    induction=[
        [(i > 0) | ~UNIT | nearest_even(2**i * x, 0, 2), TRUE],
        [UNIT.implies(TEETH)],
        *DOUBLING,
    ],
    printed=WEDGE_FORMULA,
    text=r"Three neurons compute the wedge $\Delta(x) = 2\sigma(x) - 4\sigma(x - 1/2) + "
    r"2\sigma(x - 1)$. For $i \ge 1$, $i$ such layers compute $\Delta^i$, which has $2^{i-1}$ "
    r"equal teeth of height 1 on $[0, 1]$ and is zero elsewhere.",
    note=r"The teeth are stated exactly: $\Delta^i(x)$ is the distance from $2^i x$ to the nearest "
    "even number. Our copy lacks the picture that shows them.",
    argument=r"By induction on $i$, for every real $x$: the wedge takes the distance from $u$ to "
    r"the nearest even number to that of $2u$. One layer of 3 neurons takes each step.",
    exhibits=_wedge_pictures,
    title="The wedges",
)

WEDGES_IN_ONE_LAYER = AtMost(
    "lecture.wedge.shallow",
    "feedforward:w",
    pieces="w + 1",
    text="One hidden layer of $w$ neurons has at most $w + 1$ pieces. So $k$ teeth, which have "
    "$2k + 2$ pieces, need at least $2k + 1$ neurons there.",
    note="The certificate is of the first sentence. The second counts the two level pieces beside "
    "the teeth: on $[0, 1]$ alone the bound asks for $2k - 1$ neurons.",
    title="The wedges (in one layer)",
)

_LINE = formula("c*x + d")
_RISING, _FALLING = formula("2*(x - a)/(b - a)") - _LINE, formula("2*(b - x)/(b - a)") - _LINE

TOOTH = Integral(
    "lecture.theorem-5.1.tooth",
    "abs(1 - abs(2*(x - a)/(b - a) - 1) - (c*x + d))",
    ("x", "a", "b"),
    "I >= (b - a)/4",
    where="a < b",
    reals="abcd",
    cuts=["(3*a + b)/4", "(a + b)/2", "(a + 3*b)/4"],
    stretches=[-_RISING, _RISING, _FALLING, -_FALLING],
    below=True,
    text="Every line is at least $(b - a)/4$ away, in $L_1$, from a tooth of height 1 on $[a, b]$.",
    note="This takes the place of the lecture's pictures, which our copy lacks.",
    argument="Weigh the difference by $-1, 1, 1, -1$ on the four quarters. Every line then "
    "integrates to 0, and the tooth to $(b - a)/4$.",
    exhibits=_tooth_picture,
    title="Theorem 5.1 (one tooth)",
    origin="ours",
)

FEW_PIECES = BudgetAtMost(
    "lecture.theorem-5.1.pieces",
    Budget(L, 2**L),
    "2**(L**2)",
    where="L >= 2",
    steps=[["1 + 2**L/L <= 2**L"]],
    text=r"For $L \ge 2$, a network with at most $L$ layers and at most $2^L$ nodes has at most "
    "$2^{L^2}$ pieces.",
    note=COUNTING,
    argument=r"It has at most $(1 + 2^L/L)^L$, and $1 + 2^L/L \le 2^L$.",
    title="Theorem 5.1 (the shallow network's pieces)",
    origin="ours",
)

_SEPARATION = (
    r"For $L \ge 2$, every network $g$ with at most $L$ layers and at most $2^L$ nodes has "
    r"$\int_0^1 |\Delta^{L^2+2} - g| \ge %s$."
)

SEPARATION = CannotApproximate(
    "lecture.theorem-5.1",
    Budget(L, 2**L),
    target=wedge(x),
    iterate="L**2 + 2",
    norm="l1",
    error="1/32",
    where="L >= 2",
    printed=replace(WEDGES, exhibits=tuple),
    rests_on=(FEW_PIECES,),
    text=_SEPARATION % "1/32",
    note="The target has $3L^2 + 6$ ReLUs in $L^2 + 2$ hidden layers, as replayed. The "
    "lecture's $2L^2 + 4$ layers count two for each wedge. " + COUNTING,
    argument=r"The target has $2^{L^2+1}$ teeth, and $g$ has at most $2^{L^2}$ "
    "pieces. So $g$ is a line on half of the teeth or more, and misses each of those by a quarter "
    "of its width. That makes $1/8$.",
    title="Theorem 5.1",
)

SHARPER_SEPARATION = replace(
    SEPARATION,
    id="lecture.theorem-5.1.sharper",
    error="1/8",
    text=_SEPARATION % "1/8",
    note="",
    title="Theorem 5.1 (a sharper constant)",
    origin="ours",
)

SHAPES = [WEDGES, WEDGE_FORMULA, WEDGES_IN_ONE_LAYER]
SEPARATIONS = [SEPARATION, SHARPER_SEPARATION, FEW_PIECES, TOOTH]
