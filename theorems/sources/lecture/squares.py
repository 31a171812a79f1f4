"""The square and the product: what deep networks reach, and shallow ones do not."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from theorems.claims.analysis import Integral, Recurrence
from theorems.claims.approximation import CannotApproximate
from theorems.claims.holds import Holds
from theorems.exhibits import Diagram, Exhibit, Plot, Table
from theorems.language.analysis import Budget
from theorems.language.reading import condition
from theorems.language.terms import TRUE, Condition, Term, all_of, letters_named
from theorems.provers.approximation.teeth import TEETH, nearest_even, zigzag
from theorems.sources.lecture.networks import PRODUCT, SQUARE
from theorems.sources.lecture.pieces import ANY_BUDGET, COUNTING, L, N
from theorems.sources.lecture.wedges import DOUBLING, UNIT, on_unit, wedge

h, i, j, p, t, x, y, p_next, t_next = letters_named("h i j p t x y p_next t_next")


def _square_pictures() -> tuple[Exhibit, ...]:
    functions = {f"i = {n}": on_unit(SQUARE, n) for n in (1, 2, 3)}
    plot = Plot("The first interpolants", functions, overlaid=True)
    return plot, Diagram("The network for i = 2", SQUARE.network(2))


def _square_errors() -> tuple[Exhibit, ...]:
    rows = []
    for n in range(1, 7):
        line = on_unit(SQUARE, n)
        middles = [(a + b) / 2 for a, b in pairwise([0, *line.breakpoints, 1])]
        error = max(line(middle) - middle**2 for middle in middles)
        rows.append([str(n), str(4 * n), str(line.pieces), str(error)])
    return (Table("The exact errors", ["$i$", "neurons", "pieces", "greatest error"], rows),)


THREE_SQUARES = Holds(
    "lecture.product",
    "x*y == ((x + y)**2 - x**2 - y**2) / 2",
    reals="x y",
    text=r"A product is made of three squares: $xy = \frac12 ((x + y)^2 - x^2 - y^2)$.",
    title="The product",
)

_INTEGRAL = r"$x^2 = \int_0^\infty 2\sigma(x - b)\,db$"

RELU_INTEGRAL = Integral(
    "lecture.square-integral",
    "2 * relu(x - b)",
    ("b", "0", None),
    "I == x**2",
    reals="x",
    cuts=["relu(x)"],
    stretches=["2 * (x - b)"],
    counterexample={"x": -1},
    text=f"{_INTEGRAL} for every $x$.",
    note="Our copy puts no condition on $x$. The lecture uses the formula on $[0, 1]$ only, where "
    "it is true.",
    argument="At $x = -1$ the integrand is 0 throughout, and $x^2$ is 1.",
    title="The integral of ReLUs (on the whole line)",
    origin="reading",
)

RELU_INTEGRAL_FROM_ZERO = replace(
    RELU_INTEGRAL,
    id="lecture.square-integral.nonnegative",
    where="x >= 0",
    counterexample={},
    text=rf"{_INTEGRAL} for $x \ge 0$.",
    note="",
    argument="The integrand is $2(x - b)$ up to $b = x$, and 0 from there on.",
    title="The integral of ReLUs",
    origin="source",
)

_GAP = UNIT.at({"x": t}) & condition("h == x**2 + t*(1 - t) / 4**i")
_SQUARE_STEP = {"t": wedge(t), "h": h - wedge(t) / 4 ** (i + 1)}
_NEXT_GAP: list[str | Condition] = [
    "h_next == x**2 + t_next*(1 - t_next) / 4**(i + 1)",
    *_GAP.conjuncts(),
    t_next.equals(wedge(t)),
    "h_next == h - t_next / 4**(i + 1)",
]
_IN_CELL = condition("j <= 2**i * x <= j + 1")
_ENDS = _IN_CELL.implies(nearest_even(2**i * x, j, j + 1, j + 2))
_POWERS = "4**i == (2**i)**2"

MISPRINTED_SUM = Holds(
    "lecture.square-interpolant.printed",
    (x - i * zigzag(2**i * x) / 4**i).equals(x**2),
    where=(i >= 1) & UNIT & condition("(2**i * x) % 1 == 0"),
    reals="x",
    text=r"$x - \sum_{j=1}^i \Delta^i(x)/4^i = x^2$ at the multiples of $2^{-i}$.",
)

INTERPOLANT = Recurrence(
    "lecture.square-interpolant",
    SQUARE,
    _SQUARE_STEP,
    _IN_CELL.implies(condition("h == (j/2**i)**2 + (2*j + 1)/2**i * (x - j/2**i)")),
    where=UNIT,
    width=4,
    invariant=_GAP & TEETH,
    induction=[_NEXT_GAP, *DOUBLING],
    steps=[
        [_ENDS, TRUE],
        [_IN_CELL.implies(condition("t == 2**i * x - j or t == j + 1 - 2**i * x")), TEETH, _ENDS],
        [_POWERS, TRUE],
    ],
    printed=MISPRINTED_SUM,
    text=r"On $[0, 1]$, $h_i(x) = x - \sum_{j=1}^i \Delta^j(x)/4^j$ joins the values of $x^2$ at "
    r"the multiples of $2^{-i}$ by straight lines. It takes $i$ layers of 4 neurons.",
    note=r"As first printed in our copy, the sum runs over $j$ but its terms are $\Delta^i/4^i$, "
    "which misses $x^2$ on the grid. The next slide writes the terms out correctly.",
    argument=r"By induction on $i$: with $t = \Delta^i(x)$, $h_i(x) - x^2 = t(1 - t)/4^i$. Three "
    "neurons of a layer make the next $t$, and the fourth carries $h_i$ on.",
    exhibits=_square_pictures,
    title="Claim 1",
    weight="slip",
    fix=r"In the first sum for $h_i$, write $\Delta^j/4^j$ for $\Delta^i/4^i$, and let $j$ "
    "run up to $i$.",
)

NEW_POINTS = Holds(
    "lecture.square-interpolant.step",
    "x**2 - ((x - 1/2**i)**2 + (x + 1/2**i)**2) / 2 == -1 / 4**i",
    where="i >= 1",
    reals="x",
    text=r"At each point that is new in the grid of step $2^{-i}$, $h_i - h_{i-1} = -1/4^i$.",
    note="The lecture's identity is checked, in which $h_i$ is $x^2$ at such a point and "
    "$h_{i-1}$ the mean of the two neighbouring squares. Our copy prints $-1/4i$, which is read as "
    "a lost superscript.",
    title="Claim 1 (one step)",
)

SQUARE_ERROR = replace(
    INTERPOLANT,
    id="lecture.square-error",
    holds="abs(h - x**2) <= 4**(-i - 1)",
    invariant=_GAP,
    induction=[_NEXT_GAP],
    steps=[["4**(-i - 1) == 1 / 4**(i + 1)", TRUE]],
    printed=None,
    text=r"$|h_i(x) - x^2| \le 4^{-i-1}$ on $[0, 1]$.",
    note="",
    argument=r"By induction on $i$, $h_i(x) - x^2 = t(1 - t)/4^i$ with $t = \Delta^i(x)$ in "
    r"$[0, 1]$, and $t(1 - t) \le 1/4$.",
    exhibits=_square_errors,
    title="Claim 2",
    weight=None,
    fix=None,
)

SQUARE_ERROR_REACHED = replace(
    SQUARE_ERROR,
    id="lecture.square-error.reached",
    invariant=INTERPOLANT.invariant,
    induction=INTERPOLANT.induction,
    holds="2**i * x != j + 1/2 or h - x**2 == 4**(-i - 1)",
    steps=[
        [_ENDS, TRUE],
        ["2**i * x != j + 1/2 or t == 1/2", TEETH, _ENDS],
        *SQUARE_ERROR.steps,
    ],
    text=r"$h_i(x) - x^2 = 4^{-i-1}$ at the midpoint of every interval of the grid.",
    argument=r"There $t = \Delta^i(x)$ is $1/2$, and $h_i(x) - x^2 = t(1 - t)/4^i$.",
    exhibits=tuple,
    title="Claim 2 (the bound is reached)",
    origin="ours",
)


def _mixed(three: Iterable[Term]) -> Term:
    """The mix that makes a product of the squares of (x + y)/2, x and y."""
    first, second, third = three
    return 2 * first - second / 2 - third / 2


_NOW, _NEXT = letters_named("r s t"), letters_named("r_next s_next t_next")
_PRODUCT_GAP = p.equals(x * y + _mixed(u * (1 - u) for u in _NOW) / 4**i)
_FOLDS = [(v * (1 - v)).equals(4 * u * (1 - u) - v) for u, v in zip(_NOW, _NEXT, strict=True)]

PRODUCT_ERROR = Recurrence(
    "lecture.product.network",
    PRODUCT,
    {u.name: wedge(u) for u in _NOW} | {"p": p - _mixed(map(wedge, _NOW)) / 4 ** (i + 1)},
    "-1 / 4**(i + 1) <= p - x*y <= 2 / 4**(i + 1)",
    where=UNIT & UNIT.at({"x": y}),
    width=10,
    invariant=all_of(UNIT.at({"x": u}) for u in _NOW) & _PRODUCT_GAP,
    induction=[
        *(
            [fold, UNIT.at({"x": u}), v.equals(wedge(u))]
            for fold, u, v in zip(_FOLDS, _NOW, _NEXT, strict=True)
        ),
        [
            p_next.equals(x * y + _mixed(v * (1 - v) for v in _NEXT) / 4 ** (i + 1)),
            *(*_FOLDS, _PRODUCT_GAP, p_next.equals(p - _mixed(_NEXT) / 4 ** (i + 1))),
        ],
    ],
    text=r"On $[0, 1]^2$, $i$ layers of 10 neurons compute $2h_i(\frac{x + y}{2}) - h_i(x)/2 - "
    r"h_i(y)/2$, which exceeds $xy$ by between $-4^{-i-1}$ and $2 \cdot 4^{-i-1}$.",
    note="The lecture only says that squares give products. The sum is halved, so that all three "
    "squares are taken on $[0, 1]$.",
    argument="By induction on $i$, the error is the same mix of the three errors $t(1 - t)/4^i$.",
    title="The product (a network for it)",
    origin="ours",
)

LINE_FIT = Integral(
    "lecture.line-fit",
    "(x**2 - (c*x + d))**2",
    ("x", "a", "b"),
    "I >= (b - a)**5/180 and (c != a + b or d != -(a**2 + 4*a*b + b**2)/6 or I == (b - a)**5/180)",
    where="a <= b",
    reals="abcd",
    text=r"$\min_{c,d} \int_a^b (x^2 - (cx + d))^2\,dx = (b - a)^5/180$ for $a \le b$.",
    argument="The integral is that much, plus two squares. They vanish at $c = a + b$ and "
    "$d = -(a^2 + 4ab + b^2)/6$.",
    title="The best line",
)

_LOWER_BOUND = (
    r"Every network $g$ with at most $L$ layers and at most $N$ nodes has "
    r"$\int_0^1 (g(x) - x^2)^2\,dx \ge 1/(5760 (%s)^{4L})$%s."
)

LOWER_BOUND = CannotApproximate(
    "lecture.square-lower-bound",
    Budget(L, N),
    target="x**2",
    norm="l2",
    error="1 / (sqrt(5760) * (2*N/L)**(2*L))",
    where="L >= 1 and N >= 1",
    rests_on=(ANY_BUDGET,),
    text=_LOWER_BOUND % ("2N/L", ""),
    note='"At most $L$ layers" lets $L$ exceed $N$, and the bound then grows without limit. The '
    r"lecture evidently has $N \ge L$ in mind, as in lemma 5.1, and there it is true. "
    "Only hidden layers and their ReLUs are counted.",
    title="Claim 3",
    weight="minor",
    fix=r"Ask for $N \ge L$, or write $1 + N/L$ for $2N/L$.",
)

LOWER_BOUND_WITH_OUTPUT = replace(
    LOWER_BOUND,
    id="lecture.square-lower-bound.counting-output",
    architecture=Budget(L - 1, N - 1),
    where="L >= 2 and N >= 2",
    text=_LOWER_BOUND % ("2N/L", ", if the output counts as one node and one layer"),
    note=r"This covers fewer networks. It too fails only because it does not ask for $N \ge L$.",
    title="Claim 3 (with the output counted)",
    origin="reading",
    weight=None,
    fix=None,
)

LOWER_BOUND_FOR_ALL_SIZES = replace(
    LOWER_BOUND,
    id="lecture.square-lower-bound.all-sizes",
    error="1 / (sqrt(5760) * (1 + N/L)**(2*L))",
    text=_LOWER_BOUND % ("1 + N/L", ""),
    note=COUNTING,
    argument=r"$g$ has $p \le (1 + N/L)^L$ pieces, and one of length $h$ adds at least $h^5/180$. "
    r"The sum is least for pieces of one length, and is then $1/(180 p^4)$.",
    title="Claim 3 (for all sizes)",
    origin="correction",
    weight=None,
    fix=None,
)

LOWER_BOUND_WITH_ENOUGH_NODES = replace(
    LOWER_BOUND_FOR_ALL_SIZES,
    id="lecture.square-lower-bound.enough-nodes",
    error=LOWER_BOUND.error,
    where="N >= L >= 1",
    steps=[["(1 + N/L)**L <= (2*N/L)**L", "N >= L >= 1"]],
    text=_LOWER_BOUND % ("2N/L", r", if $N \ge L$"),
    note="The condition is met whenever the network really has $L$ layers. " + COUNTING,
    argument=LOWER_BOUND_FOR_ALL_SIZES.argument + r" And $1 + N/L \le 2N/L$.",
    title="Claim 3 (with enough nodes)",
)

CLAIMS = [
    THREE_SQUARES,
    PRODUCT_ERROR,
    RELU_INTEGRAL,
    RELU_INTEGRAL_FROM_ZERO,
    INTERPOLANT,
    NEW_POINTS,
    SQUARE_ERROR,
    SQUARE_ERROR_REACHED,
    LINE_FIT,
    LOWER_BOUND,
    LOWER_BOUND_WITH_OUTPUT,
    LOWER_BOUND_WITH_ENOUGH_NODES,
    LOWER_BOUND_FOR_ALL_SIZES,
]
