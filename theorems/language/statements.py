"""What a certificate can state. Each holds for all whole values of its letters that meet ``where``.

The verifier has its own types for these, and says what each one means.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, TypeAlias

from graphs.architecture import Architecture
from graphs.formats.nodelink import from_node_link, to_node_link
from graphs.network import Network
from graphs.rationals import Interval
from theorems.language.encoding import Json, Record
from theorems.language.families import Family
from theorems.language.reading import condition, formula
from theorems.language.terms import TRUE, Condition, Number, Term, term
from theorems.language.values import Values

Norm: TypeAlias = Literal["sup", "l1", "l2"]
CountKind: TypeAlias = Literal["at-most", "attains", "sloped", "crossings", "sawtooth"]


@dataclass(frozen=True)
class Statement(Record):
    KIND: ClassVar[str]

    def json(self) -> Json:
        return {"kind": self.KIND, **super().json()}


def _with_names(architecture: Family | Network, conditioned: object) -> Json:
    """A side condition may name parameters, so with one a graph keeps their names."""
    if conditioned and isinstance(architecture, Network):
        return {"architecture": to_node_link(architecture, named=True)}
    return {}


@dataclass(frozen=True)
class Count(Statement):
    """A count of a family, or of one graph with free parameters.

    No network has more ``pieces`` (at-most), or one has at least so many (attains), or so many in
    a row of which the first and last are not constant (sloped), or so many changes of sign
    (crossings), or is the sawtooth of so many laps. The networks are those that meet the side
    condition ``given``, and only the interval ``on`` counts. With several inputs the pieces are
    activation regions, unless ``count`` is "linear".
    """

    kind: CountKind
    architecture: Family | Network
    pieces: Term
    where: Condition = TRUE
    given: str | None = None
    on: Interval | None = None
    count: Literal["linear"] | None = None

    @classmethod
    def of(cls, kind: CountKind, architecture: Architecture, pieces: int) -> Count:
        """A number for one architecture."""
        return cls(kind, Family.of(architecture), term(pieces))

    @classmethod
    def read(cls, data: Json) -> Count:
        """A count without side conditions, as the search and the records give it."""
        stated = data["architecture"]
        architecture = (
            Family.parse(stated) if isinstance(stated, str) else from_node_link(stated, free=True)
        )
        return cls(
            data["kind"], architecture, formula(data["pieces"]), condition(data.get("where"))
        )

    @property
    def family(self) -> Family:
        """The architecture, where it is known to be named."""
        assert isinstance(self.architecture, Family)
        return self.architecture

    @property
    def number(self) -> int:
        """The pieces, where they are known to be a number."""
        assert isinstance(self.pieces, Number)
        return self.pieces.value

    def unit(self, inputs: int) -> str:
        """What is counted of a network with so many inputs."""
        return "pieces" if inputs == 1 else f"{self.count or 'activation'} regions"

    def json(self) -> Json:
        whole = {"pieces": self.number} if isinstance(self.pieces, Number) else {}
        return Record.json(self) | whole | _with_names(self.architecture, self.given or self.on)


@dataclass(frozen=True)
class Builds(Statement):
    """This very network belongs to the architecture, and has at least so many pieces."""

    KIND = "builds"
    architecture: Architecture
    network: Network
    pieces: int
    count: Literal["linear"] | None = None


@dataclass(frozen=True)
class Computes(Statement):
    """Some network of the architecture equals this one, everywhere or ``on`` an interval."""

    KIND = "computes"
    architecture: Family | Network
    network: Network
    on: Interval | None = None
    given: str | None = None
    where: Condition = TRUE

    def json(self) -> Json:
        return super().json() | _with_names(self.architecture, self.given)


@dataclass(frozen=True)
class CannotCompute(Computes):
    """No network of the architecture equals this one."""

    KIND = "cannot-compute"


@dataclass(frozen=True)
class Agree(Statement):
    """The two networks have one output everywhere, or on a ``box`` of an interval an input."""

    KIND = "agree"
    networks: tuple[Network, Network]
    box: Sequence[Interval] | None = None


@dataclass(frozen=True)
class Universality(Statement):
    """Each continuous function of so many pieces is some network's, on any bounded interval.

    With the ``domain`` "line", on the whole line.
    """

    KIND = "universal"
    architecture: Family
    pieces: Term
    where: Condition = TRUE
    domain: Literal["line"] | None = None


@dataclass(frozen=True)
class Inclusion(Statement):
    """Each network whose first neurons relu(aj * x + bj) meet ``when`` equals one of ``into``.

    There each layer stands ``repeat`` times, and the first has links in so many ``pairs`` only.
    """

    KIND = "includes"
    architecture: Family
    into: Family
    where: Condition
    when: Condition | None = None
    pairs: Term | None = None
    repeat: Term | None = None


@dataclass(frozen=True)
class Separation(Statement):
    """Some function is computed ``within`` each family, and by no member ``outside``.

    The members outside are those that meet ``when``. The function may be said to be a ``sawtooth``
    of so many laps. With an ``error``, it maps [0, 1] into itself, and no member is closer to it.
    """

    KIND = "separation"
    within: tuple[Family, ...]
    outside: Family
    domain: Literal["line", "interval"]
    where: Condition
    when: Condition
    sawtooth: Term | None = None
    error: Term | None = None
    norm: Norm | None = None


@dataclass(frozen=True)
class Arithmetic(Statement):
    """The condition ``holds``. The letters in ``reals`` range over the real numbers."""

    KIND = "arithmetic"
    holds: Condition
    where: Condition
    reals: tuple[str, ...]


@dataclass(frozen=True)
class PointCounts(Statement):
    """``holds`` for all continuous piecewise-linear ``functions`` on the line.

    Each function is unknown (name,), a mix (name, formula) or a composition (name, outer, inner).
    Each of the ``counts`` is the number of points that meet a condition.
    """

    KIND = "tally"
    functions: Sequence[Sequence[str | Term]]
    counts: Mapping[str, Condition]
    holds: Condition
    where: Condition
    reals: tuple[str, ...]


@dataclass(frozen=True)
class Denial(Statement):
    """The statement is false."""

    KIND = "not"
    of: Statement


@dataclass(frozen=True)
class IllPosed(Statement):
    """At some values that the statement covers, a formula has no value or a size is no size."""

    KIND = "ill-posed"
    of: Statement


@dataclass(frozen=True)
class Instances(Statement):
    """The statement holds at each of these values."""

    KIND = "instances"
    of: Statement
    values: Sequence[Values]
