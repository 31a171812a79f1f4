"""What a certificate can state. ``meaning.py`` says what each statement means.

A statement is about all whole-number values of its letters that meet ``where``. Letters that are
listed in ``reals`` range over the real numbers.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from typing import Literal

from checks.verifier.exact.network import Net
from checks.verifier.exact.polyline import LINE, Interval
from checks.verifier.formulas.terms import ONE, TRUE, Condition, Term
from checks.verifier.kernel.families import Family, Networks

Values = Mapping[str, Fraction | tuple[Fraction, ...]]  # a letter that ends in _i has a list
Measure = Literal["pieces", "sloped", "crossings", "laps"]
Norm = Literal["sup", "l1", "l2", "squared"]  # the last is the square of l2


@dataclass(frozen=True)
class Ranging:
    """A statement with letters."""

    _: KW_ONLY
    where: Condition = TRUE


@dataclass(frozen=True)
class AtMost(Ranging):
    """No network that meets ``given`` has more pieces ``on`` the interval.

    With several inputs, activation regions are counted: the patterns of the ReLUs that hold on an
    open set. Or else ``linear`` regions are: those joined across facets where the map is the same.
    """

    networks: Networks
    amount: Term
    given: Condition = TRUE
    on: Interval = LINE
    linear: bool = False


@dataclass(frozen=True)
class Reaches(Ranging):
    """Some network that meets ``given`` has at least so many pieces, or so much of a measure."""

    networks: Networks
    amount: Term
    measure: Measure = "pieces"
    given: Condition = TRUE
    on: Interval = LINE
    linear: bool = False


@dataclass(frozen=True)
class Builds(Ranging):
    """This very ``network``, which is one of the ``networks``, has at least so many pieces."""

    networks: Networks
    network: Net
    amount: Term
    linear: bool = False


@dataclass(frozen=True)
class Computes(Ranging):
    """Some network that meets ``given`` equals the ``target`` ``on`` the interval."""

    networks: Networks
    target: Net
    given: Condition = TRUE
    on: Interval = LINE


@dataclass(frozen=True)
class CannotCompute(Ranging):
    """No network that meets ``given`` equals the ``target`` ``on`` the interval."""

    networks: Networks
    target: Net
    given: Condition = TRUE
    on: Interval = LINE


@dataclass(frozen=True)
class Agree(Ranging):
    """Two concrete networks have one output everywhere, or on a ``box`` of an interval an input."""

    first: Net
    second: Net
    box: tuple[Interval, ...] = ()


@dataclass(frozen=True)
class Universal(Ranging):
    """Every continuous function of at most so many pieces is computed by some network.

    That is on any bounded interval, or on the ``whole_line``.
    """

    networks: Networks
    amount: Term
    whole_line: bool = False


@dataclass(frozen=True)
class Includes(Ranging):
    """Each of the ``networks`` equals one of the family ``outer``.

    Only those count whose neurons relu(aj * x + bj) meet ``first_layer``. In the outer family
    each layer stands ``repeat`` times, and the first has links in its first ``pairs`` pairs only.
    """

    networks: Family
    outer: Family
    first_layer: Condition = TRUE
    repeat: Term = ONE
    pairs: Term | None = None


@dataclass(frozen=True)
class Approximation(Ranging):
    """A statement about the distance to the ``target``, a formula in x.

    With ``times``, the target is composed with itself so often.
    """

    networks: Networks
    target: Term
    interval: tuple[Fraction, Fraction]
    norm: Norm
    error: Term
    times: Term | None = None


@dataclass(frozen=True)
class Approximates(Approximation):
    """Some network is within ``error`` of the target."""


@dataclass(frozen=True)
class CannotApproximate(Approximation):
    """No network is closer than ``error`` to the target."""


@dataclass(frozen=True)
class Separation(Ranging):
    """Some function is computed ``within`` each family, and by no network ``outside``.

    That is on some bounded interval, or on the ``whole_line``. The function is chosen first. The
    letters that only ``outside`` and ``when`` have then take all values that meet ``when``. With
    ``laps``, the function has so many. With an ``error``, it maps [0, 1] into itself, and no
    network outside is closer than that to it there.
    """

    within: tuple[Family, ...]
    outside: Family
    when: Condition
    whole_line: bool = False
    laps: Term | None = None
    error: Term | None = None
    norm: Norm = "sup"


@dataclass(frozen=True)
class Arithmetic(Ranging):
    """The condition ``holds``."""

    holds: Condition
    reals: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Integral(Ranging):
    """The condition ``holds`` of I, the integral of the ``integrand``. No ``high`` is infinity.

    If the integral is infinite, the condition holds of all I that are far enough out on that side.
    """

    integrand: Term
    variable: str
    low: Term
    high: Term | None
    holds: Condition
    reals: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Recurrence(Ranging):
    """The condition ``holds`` of the ``state`` after any number i of steps from the start.

    With a ``width``, i plain layers of that width and an affine read-out compute the state from
    the inputs ``reals``.
    """

    state: tuple[str, ...]
    start: tuple[Term, ...]
    step: tuple[Term, ...]
    holds: Condition
    reals: frozenset[str] = frozenset()
    width: Term | None = None


@dataclass(frozen=True)
class Function:
    """A function of a tally: any at all, a ``formula`` in earlier ones, or a composition."""

    name: str
    formula: Term | None = None
    composed_of: tuple[str, str] | None = None  # the outer, which may be relu, and the inner


@dataclass(frozen=True)
class Tally(Ranging):
    """The condition ``holds`` of the counts of any continuous piecewise-linear ``functions``.

    f has f_breaks breakpoints, is zero on f_flat pieces, and has a zero on f_roots sloped pieces.
    Each of the ``counts`` is the number of those breakpoints and zeros, of any of the functions,
    at which a condition holds of the values f and the slopes f_left and f_right.
    """

    functions: tuple[Function, ...]
    counts: tuple[tuple[str, Condition], ...]
    holds: Condition
    reals: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Not:
    """The statement is false, so it fails at some values of its letters."""

    of: Ranging


@dataclass(frozen=True)
class IllPosed:
    """At some values that the statement covers, a size is no size or a formula has no value."""

    of: Ranging


@dataclass(frozen=True)
class Instances:
    """The statement covers each of these values, and holds there."""

    of: Ranging
    values: tuple[Values, ...]


Statement = Ranging | Not | IllPosed | Instances
