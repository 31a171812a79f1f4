"""The rule ``knots``: any function of so many pieces, built from left to right, knot by knot."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from checks.verifier.errors import require
from checks.verifier.formulas.terms import (
    TRUE,
    Condition,
    Letter,
    Term,
    call,
    letters,
    substitute,
    term,
    total,
)
from checks.verifier.kernel.checker import Holds, Obligation, Rule
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.families import ACTIVATIONS, KINDS, Family
from checks.verifier.kernel.scope import Scope
from checks.verifier.kernel.statements import Universal
from checks.verifier.rules.citing import family_of
from checks.verifier.rules.functions.layers import Row, affine, neurons

X, F, A, Z, LOW, P, Y, S, T, Q = map(Letter, ["x", "F", "a", "z", "low", "p", "y", "s", "t", "q"])


@dataclass(frozen=True)
class Move:
    """What is built at a knot: ``neurons``, the new ``values`` as mixes, and the new ``memory``."""

    neurons: tuple[Row, ...]
    values: tuple[Row, ...]
    memory: Mapping[str, Term] = field(default_factory=dict)


@dataclass(frozen=True)
class Knots(Rule[Universal]):
    """By induction over the knots. Each opens a layer, or adds one neuron to the last layer.

    At the knot p the function has the value y, and the slopes s before and t after. Its value at x
    is F, if it goes straight on from p. The next knot is q. All knots lie from a to z, and so does
    x unless the whole line is meant. The function is at least ``low`` at each knot before z, and
    each line that falls from one is at most that at z. There may be a ``spare`` knot at a or at z.

    The values h1, h2, ... are mixes of the last layer, and that layer reads g1, g2, ..., which for
    the first are all x. The ``invariant`` ties these to the knot and to the memory. The ``first``
    move opens the first layer, ``down`` opens a later one, and ``across`` adds a neuron. The values
    after a move are mixes of its neurons and then, where they are still at hand, of the old values.
    """

    name = "knots"
    accepts = frozenset({"Universal", "feedforward", "densenet", "where", "whole_line"})
    accepts |= ACTIVATIONS.keys() - {"maxout"}

    first: Move
    output: Row
    invariant: Condition
    down: Move | None = None
    across: Move | None = None
    spare: str = "none"

    def obligations(self, statement: Universal) -> Iterator[Obligation]:
        family, memory = family_of(statement.networks), self.first.memory.keys()
        require(all(name.startswith("m") for name in memory), "memory starts with m")
        require(self.spare in ("none", "a", "z"), "a spare knot is at a or at z")
        yield Fact.KNOTS
        yield from self._has_room(family, statement.amount, Scope.of(statement))
        places = range(1, len(self.first.values) + 1)
        values, read = ([Letter(f"{stem}{j}") for j in places] for stem in "hg")
        knot = letters(P, Y, S, LOW, A, Z)
        known, keeps = knot | memory, KINDS[family.kind].keeps
        reals = frozenset(known | letters(X, F, *values, *read))
        require(letters(self.invariant) <= reals, "the invariant has a stray letter")
        reals |= letters(Q, T)

        def after(
            move: Move, reads: Sequence[Term], kept: Sequence[Term], usable: set[str]
        ) -> dict[str, Term]:
            require(move.memory.keys() == memory, "each move must set all the memory")
            require(letters(*move.memory.values()) <= usable, "the memory depends on too much")
            require(len(move.values) == len(values), "each move must set all the values")
            new = neurons(family.activation, [affine(row, reads, usable) for row in move.neurons])
            mixes = (affine(row, [*new, *kept], usable) for row in move.values)
            return {**move.memory, **_named(values, [*mixes])}

        inside = (A <= P) & (P <= Z) & (TRUE if statement.whole_line else (A <= X) & (X <= Z))
        start = after(self.first, [X], [X] if keeps else [], knot)
        start |= _named(read, [X] * len(read)) | {F.name: Y + S * (X - P)}
        at_start = inside & (S <= 0) & (P.equals(A) if self.spare == "a" else TRUE)
        yield Holds(substitute(self.invariant, start), at_start, reals)

        bent = F + (T - S) * call("relu", X - P)
        onward = _named([P, Y, S, F], [Q, Y + T * (Q - P), T, bent])
        far = (P <= Q) & (Q <= Z) & (LOW <= Y) & ((T >= 0) | (Y + T * (Z - P) <= LOW))
        steps, usable = [], known | letters(Q, T)
        if self.down is not None:
            opened = after(self.down, values, values if keeps else [], usable)
            steps.append(opened | _named(read, values))
        if self.across is not None:
            require(len(self.across.neurons) == 1, "a move across adds one neuron")
            steps.append(after(self.across, read, values, usable))
        for step in steps:
            yield Holds(
                substitute(self.invariant, step | onward), inside & self.invariant & far, reals
            )

        at_end = P.equals(Z) & T.equals(S) if self.spare == "z" else TRUE
        result = affine(self.output, values, known | letters(T))
        yield Holds(result.equals(bent), inside & self.invariant & at_end, reals)

    def _has_room(self, family: Family, pieces: Term, scope: Scope) -> Iterator[Holds]:
        """Each layer takes one knot as it is opened, and one for each neuron that is left."""
        first = term(len(self.first.neurons))
        later = first if self.down is None else term(len(self.down.neurons))
        yield Holds(family.depth().equals(1) if self.down is None else later >= first, scope.fixed)
        for run in family.runs:
            is_only = family.depth().equals(1) & (run.width >= first)
            yield Holds(is_only | (run.width >= later), scope.of_run(run))
        spare = total(later - first, *(run.count * (run.width - later) for run in family.runs))
        knots = family.depth() if self.across is None else family.depth() + spare
        yield Holds(pieces <= (knots + 1 if self.spare == "none" else knots), scope.fixed)


def _named(names: Sequence[Letter], terms: Sequence[Term]) -> dict[str, Term]:
    return {letter.name: each for letter, each in zip(names, terms, strict=True)}
