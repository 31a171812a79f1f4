"""The rule ``substitution``: by cases, a group of old neurons is affine in a group of new ones.

The next layer then takes the mixes into its weights. The statement decides what a group is.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from checks.verifier.errors import require
from checks.verifier.formulas.terms import (
    ONE,
    TRUE,
    Condition,
    Letter,
    Or,
    Term,
    is_whole,
    letters,
    term,
    varying,
)
from checks.verifier.formulas.values import whole
from checks.verifier.kernel.checker import Holds, Obligation, Rule
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.families import Family
from checks.verifier.kernel.scope import Scope
from checks.verifier.kernel.statements import Includes
from checks.verifier.rules.fitting import fits
from checks.verifier.rules.layers import MAX_GROUP, Row, are_mixes, layer, relus


@dataclass(frozen=True)
class Replacement:
    """``when`` a condition holds, the old neurons are these ``mixes`` of the last of ``layers``."""

    layers: tuple[tuple[Row, ...], ...]
    mixes: tuple[Row, ...]
    when: Condition = TRUE


def _plain(family: Family, *, extra: int = 0) -> Family:
    """The feedforward family of the same widths, with so many more neurons for each input."""
    more = [run.width + family.inputs * extra if extra else run.width for run in family.runs]
    runs = (replace(run, width=w, chain=ONE) for run, w in zip(family.runs, more, strict=True))
    return replace(family, kind="feedforward", runs=tuple(runs))


@dataclass(frozen=True)
class Substitution(Rule[Includes]):
    """Plain neurons become linked, chains become plain layers, or neurons carry a stream."""

    name = "substitution"
    accepts = frozenset({"Includes", "feedforward", "linked", "residual", "relu", "where"})
    accepts |= {"varying", "inputs", "first_layer", "repeat", "pairs"}

    cases: tuple[Replacement, ...]

    def obligations(self, statement: Includes) -> Iterator[Obligation]:
        require(self.cases, "a replacement is needed")
        yield Fact.SUBSTITUTION
        kinds = statement.networks.kind, statement.outer.kind
        if kinds[1] == "linked":
            yield from self._link_pairs(statement)
            return
        require(kinds[1] == "feedforward" and statement.pairs is None, "expected plain layers")
        require(all(case.when == TRUE for case in self.cases), "a case must hold for all sums")
        yield from (
            self._carry_stream(statement) if kinds[0] == "residual" else self._unlink(statement)
        )

    def _link_pairs(self, statement: Includes) -> Iterator[Obligation]:
        """Any m plain neurons relu(aj * x + bj) can become a linked pair and m - 2 plain ones.

        This is done again and again in the first layer, once for each pair.
        """
        inner, outer, scope = statement.networks, statement.outer, Scope.of(statement)
        first, paired, m = inner.runs[0], outer.runs[0], len(self.cases[0].mixes)
        require(statement.repeat == inner.inputs == ONE, "expected one input, and no repeat")
        require(inner.kind != "residual" and not varying(first), "expected a plain first layer")
        require((first.chain, first.count, paired.chain) == (ONE, ONE, term(2)), "expected pairs")
        linked = replace(
            inner, kind="linked", runs=(replace(first, chain=term(2)), *inner.runs[1:])
        )
        yield from fits(linked, outer, scope, exactly=True)
        pairs = first.width // 2 if statement.pairs is None else statement.pairs
        most = first.width if statement.first_layer == TRUE else ONE
        enough = (pairs * 2 - 2 + m <= first.width) & (term(m) >= 2)
        require(not varying(pairs), "the number of pairs must not vary from layer to layer")
        yield Holds((pairs >= 1) & (pairs <= most) & is_whole(pairs) & enough, scope.fixed)
        x, places = Letter("x"), range(1, m + 1)
        old = relus([Letter(f"a{j}") * x + Letter(f"b{j}") for j in places])
        known = frozenset(letters(*old) - {"x"})
        cases = tuple(case.when for case in self.cases)
        require(letters(statement.first_layer, cases) <= known, "a case has a stray letter")
        yield Holds(Or(cases), statement.first_layer, known)
        for case in self.cases:
            require(len(case.layers) == 1, "expected one new layer")
            new = layer(case.layers[0], m, [x], known, links=1)
            goal = are_mixes(old, case.mixes, new, known)
            yield Holds(goal, statement.first_layer & case.when, known | {"x"})

    def _unlink(self, statement: Includes) -> Iterator[Obligation]:
        """A chain with any sums g1, g2, ... can become ``repeat`` plain layers as wide as itself.

        A layer's last chain may be short, so there is one case for each length.
        """
        inner, repeat = statement.networks, whole(statement.repeat)
        yield from fits(_plain(inner), statement.outer, Scope.of(statement))
        longest = max(whole(run.chain) for run in inner.runs)
        require(len(self.cases) == longest <= MAX_GROUP, "expected one case for each length")
        for length, case in enumerate(self.cases, 1):
            sums: list[Term] = [Letter(f"g{j + 1}") for j in range(length)]
            require(1 <= len(case.layers) == repeat <= MAX_GROUP, "another number of layers")
            new = sums
            for rows in case.layers:
                new = layer(rows, length, new, ())
            goal = are_mixes(relus(sums, length), case.mixes, new, ())
            yield Holds(goal, TRUE, frozenset(letters(*sums)))

    def _carry_stream(self, statement: Includes) -> Iterator[Obligation]:
        """Further neurons pass each coordinate s of the stream on, beside the block's own."""
        case, stream = self.cases[0], Letter("s")
        require(len(self.cases) == len(case.layers) == 1, "expected one case and one layer")
        require(statement.repeat == ONE, "expected no repeat")
        extra = len(case.layers[0])
        yield from fits(
            _plain(statement.networks, extra=extra), statement.outer, Scope.of(statement)
        )
        new = layer(case.layers[0], extra, [stream], ())
        yield Holds(are_mixes([stream], case.mixes, new, ()), TRUE, frozenset("s"))
