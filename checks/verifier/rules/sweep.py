"""The rule ``sweep``: any function of so many pieces, built from left to right, a layer a knot."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from checks.verifier.errors import require
from checks.verifier.formulas.terms import Condition, Letter, Term, call, letters, substitute
from checks.verifier.formulas.values import whole
from checks.verifier.kernel.checker import Holds, Obligation, Rule
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.statements import Universal
from checks.verifier.rules.citing import family_of
from checks.verifier.rules.layers import Row, affine, layer


@dataclass(frozen=True)
class Memory:
    """A number that passes from knot to knot: its ``first`` value, and each ``next`` one."""

    first: Term
    next: Term


@dataclass(frozen=True)
class Sweep(Rule[Universal]):
    """By induction over n knots: those of a function of n pieces, and one far to their right.

    At the knot p the function has the value y, and the slopes s before and t after. Its value at x
    is F, if it goes straight on from p. The next knot is q, and the last is z. The function is
    at least ``low`` at each true knot, and each line that falls from one is at most that at z. The
    ``invariant`` ties the neurons h1, h2, ... to all these and to the ``memory``.
    """

    name = "sweep"
    accepts = frozenset({"Universal", "feedforward", "relu", "where", "whole_line"})

    memory: Mapping[str, Memory]
    first: tuple[Row, ...]
    next: tuple[Row, ...]
    output: Row
    invariant: Condition

    def obligations(self, statement: Universal) -> Iterator[Obligation]:
        runs = family_of(statement.networks).runs
        require(len(runs) == 1, "expected one layer, repeated")
        require(all(name.startswith("m") for name in self.memory), "memory starts with m")
        yield Fact.KNOTS
        yield Holds(statement.amount <= runs[0].count, statement.where)
        width = whole(runs[0].width)
        require(width == len(self.first), "the first layer has another width")
        p, y, s, low, z, q, t, x, value = map(
            Letter, ["p", "y", "s", "low", "z", "q", "t", "x", "F"]
        )
        neurons = [Letter(f"h{j + 1}") for j in range(width)]
        knot = letters(p, y, s, low, z)
        known = knot | set(self.memory)
        require(
            letters(self.invariant) <= known | letters(x, value, *neurons),
            "the invariant has a stray letter",
        )
        reals = frozenset(known | letters(x, value, q, t, *neurons))

        def after(
            rows: tuple[Row, ...], kept: dict[str, Term], inputs: list[Letter], usable: set[str]
        ) -> dict[str, Term]:
            require(letters(*kept.values()) <= usable, "the memory depends on what it may not")
            new = layer(rows, width, inputs, usable)
            return kept | {old.name: each for old, each in zip(neurons, new, strict=True)}

        start = after(self.first, {name: m.first for name, m in self.memory.items()}, [x], knot)
        start["F"] = y + s * (x - p)
        yield Holds(substitute(self.invariant, start), (s <= 0) & (p <= z), reals)
        kept = {name: m.next for name, m in self.memory.items()}
        step = after(self.next, kept, neurons, known | {"q", "t"})
        step |= {"p": q, "y": y + t * (q - p), "s": t, "F": value + (t - s) * call("relu", x - p)}
        far = (p <= q) & (q <= z) & (low <= y) & ((t >= 0) | (y + t * (z - p) <= low))
        yield Holds(substitute(self.invariant, step), self.invariant & far, reals)
        result = affine(self.output, neurons, known)
        yield Holds(result.equals(value), self.invariant & p.equals(z), reals)
