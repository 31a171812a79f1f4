"""The mathematics that rules take on trust. Each fact has a property test."""

from enum import Enum


class Fact(Enum):
    ONE_ZERO = (
        r"Let $g$ be affine on an interval. Then $\sigma(g)$ has at most one breakpoint there. "
        "So if $g$ takes one of $n$ affine forms at each point, the ReLU adds at most $n$ "
        "breakpoints."
    )
    HYPERPLANES = (
        r"$m$ hyperplanes cut $\mathbb{R}^n$ into at most $\sum_{j \le n} \binom{m}{j}$ regions "
        "(Zaslavsky)."
    )
    RANKS = (
        "Let what a layer reads be affine of rank $r$ on a convex region. The layer cuts it into "
        r"no more parts than it can cut $\mathbb{R}^r$. On each part, what it passes on has a "
        "rank of at most $r$, and at most the number of values that are not always zero there. A "
        "cut in a hyperplane splits no more parts than there are patterns on that hyperplane."
    )
    FOLDS = (
        r"$m$ generic bundles of $c$ parallel hyperplanes cut $\mathbb{R}^n$ into "
        r"$\sum_{j \le n} \binom{m}{j} c^j$ cells. Each box that folds map affinely onto a cube "
        "holds all cells that meet the cube. A generic sum of functions that bend on one bundle "
        "each, with no line twice, has another affine map on each cell. No linear region joins "
        "two boxes, unless through a flat cell that leaves the cube."
    )
    OPEN_PATTERNS = (
        "Let each ReLU have a free bias of its own. Once the biases are lowered a little, each by "
        "far more than the one before, every pattern that held on an open set holds strictly at "
        "some point, and so survives a small change of the parameters."
    )
    PATTERNS = (
        "Let a layer read values that move along one line. Then each pattern of its neurons' "
        "pieces holds on one interval at most. The layer is constant where all its neurons are, "
        "and where its input is."
    )
    COMPOSITION = (
        "Let one block of layers follow another, with free weights between them. Where all that "
        "the first passes on is affine, the second is a network of one input. Some free mix of "
        "what is passed on has all its kinks. So if the blocks have at most $p$ and $q$ pieces, "
        "the whole has at most $pq$. If they can change sign $p$ and $q$ times, or make so many "
        "laps, the whole can $pq$ times."
    )
    GENERICITY = (
        "A kink, and a change of sign, survive every small change of the free parameters. So "
        "some network with the most pieces makes none of finitely many nonzero polynomials in "
        "them zero, and has no kinks that cancel."
    )
    SYMMETRY = (
        "The number of pieces stays if the input is shifted, scaled or mirrored, if nodes are "
        "scaled by a positive number, or if two like blocks are swapped. The result is of the "
        "same architecture if unshared free parameters absorb the change."
    )
    ORDER = (
        "If a sum rises between two points, then one of its terms does. An affine function of "
        "one value is monotone in that value."
    )
    PERIODICITY = (
        "If two more teeth leave the last line as it was, moved along and scaled, they insert one "
        "fixed stretch into the graph."
    )
    CORNERS = (
        r"Let $f$ be piecewise linear. What $g \circ f$ does at a vertex of $f$, and on the "
        "segment before it, depends only on the values of $f$ there and at the two neighbouring "
        r"vertices. Where $g \circ f$ turns, it has a breakpoint."
    )
    KNOTS = (
        "A continuous function of $n$ pieces is a line plus a hinge at each of its $n - 1$ "
        "knots. It or its negative does not rise at the far left, and on a bounded interval it "
        "is bounded."
    )
    BENDS = (
        r"Let $f$ be an affine map plus a sum of hinges $c\,\sigma(g)$, with each $g$ affine. "
        "Across a hyperplane, and off all others, the affine map of $f$ changes only by the hinges "
        "on that hyperplane, and so by the same all along it."
    )
    SUBSTITUTION = (
        "If each old neuron is an affine mix of new ones, and free weights read the old, the "
        "new can take their place. On a bounded interval, a ReLU with a large bias passes a "
        "value on."
    )
    SLOPES = (
        "The one-sided slopes of continuous piecewise-linear functions are linear in the "
        "function and obey the chain rule. A breakpoint is a point where the two differ."
    )
    CHORDS = (
        "Let $f$ be continuous and piecewise linear. Between two points some slope is at most "
        "the chord's, and some at least. Where two chords in a row bend, some kink between "
        "their ends bends the same way."
    )
    OSCILLATION = (
        "Let $f$, with slopes up to $L$, cross a band of height $H$ $n$ times. A function that "
        "stays closer than $H/2$ to $f$ has $n$ pieces or more. On two crossings in a row, a "
        "line's error has an integral of at least $H^2/(4L)$, and its square one of "
        "$H^3/(12L)$. On an even tooth of height 1, they are $1/4$ and $1/12$ of its width."
    )
    INTEGRALS = (
        "An integral adds over stretches, rises with its integrand, and follows the power rule. "
        "Of stretches that do not overlap, a breakpoint lies inside one at most."
    )
    POWERS = (
        "For a positive base, powers obey the laws of exponents and Bernoulli's inequality, and "
        "the logarithm rises strictly. A product of positive numbers is at most the power of "
        "their mean."
    )

    @property
    def label(self) -> str:
        """The name by which results list the fact."""
        return self.name.lower().replace("_", "-")
