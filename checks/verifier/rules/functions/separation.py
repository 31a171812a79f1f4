"""The rule ``separation``: a construction, a bound and arithmetic."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass

from checks.verifier.errors import Invalid, require
from checks.verifier.formulas.terms import ONE, Condition, Term, call, letters, varying
from checks.verifier.kernel.checker import Holds, Obligation, Rule, features
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.families import Family
from checks.verifier.kernel.scope import Scope, free_letters
from checks.verifier.kernel.statements import AtMost, Norm, Reaches, Separation, Universal
from checks.verifier.rules.citing import ANY_FAMILY, Citation, Steps, in_steps
from checks.verifier.rules.fitting import fits


def _at_most(family: Family, lemma: Citation, scope: Scope) -> Generator[Obligation, None, Term]:
    bound = yield from lemma.use(AtMost, scope)
    require(not varying(bound), "a cited lemma still varies")
    yield from fits(family, bound.networks, scope)
    return bound.amount


@dataclass(frozen=True)
class ByPieces(Rule[Separation]):
    """The function has more pieces than the ``bound`` allows any network outside.

    There is a lemma in ``members`` for each family within. The first gives the function. Each other
    computes the same sawtooth, or every function of so many pieces. On an interval the function is
    cut to size. On the line it cannot be, and a ``ceiling`` bounds its pieces. With several inputs
    there is one family within, and linear regions on the whole space are counted.

    For an error the function is a sawtooth, scaled to [0, 1]. A network of p pieces is a line on
    all its teeth but p - 1.
    """

    name = "separation"
    accepts = ANY_FAMILY | {"Separation", "whole_line", "laps", "inputs", "error", "norm"}
    cites = ANY_FAMILY | {
        "AtMost",
        "Reaches",
        "Universal",
        "measure",
        "whole_line",
        "varying",
        "budget",
        "inputs",
        "linear",
    }

    members: tuple[Citation, ...]
    bound: Citation
    ceiling: Citation | None = None
    steps: Steps = ()

    def obligations(self, statement: Separation) -> Iterator[Obligation]:
        scope, on_line = Scope.of(statement), statement.whole_line
        require(len(self.members) == len(statement.within), "expected a lemma for each family")
        lemmas: list[Reaches | Universal] = []
        for family, member in zip(statement.within, self.members, strict=True):
            is_universal = isinstance(member.theorem.statement, Universal)
            lemma = yield from (
                member.use(Universal, scope) if is_universal else member.use(Reaches, scope)
            )
            require(not varying(lemma), "a cited lemma still varies")
            yield from fits(lemma.networks, family, scope, deeper=not on_line)
            lemmas.append(lemma)
        source, *others = lemmas
        if not isinstance(source, Reaches):
            raise Invalid("the first member must give the function")
        if "inputs" in features(statement) | features(source):
            require(on_line and not others, "with several inputs, one family is set against one")
            require(source.linear, "a function has linear regions, and no activation regions")
            yield Holds(
                statement.within[0].inputs.equals(statement.outside.inputs),
                scope.also(statement.when).fixed,
            )
        is_sawtooth = source.measure == "laps"
        pieces = source.amount + 1 if is_sawtooth else source.amount  # the level foot counts too
        yield Holds(source.amount >= 1, scope.fixed)
        if statement.laps is not None:
            require(is_sawtooth, "the function is not shown to be a sawtooth")
            yield Holds(source.amount.equals(statement.laps), scope.fixed)
        for other in others:
            if isinstance(other, Reaches):
                require(
                    is_sawtooth and other.measure == "laps" and not on_line,
                    "the functions may differ",
                )
                yield Holds(source.amount.equals(other.amount), scope.fixed)
            elif on_line:
                if self.ceiling is None or not other.whole_line:
                    raise Invalid("on the line, a ceiling and a lemma on the line are needed")
                ceiling = yield from _at_most(statement.within[0], self.ceiling, scope)
                yield Holds(ceiling <= other.amount, scope.fixed)
            else:
                require(statement.laps is None, "a sawtooth that is cut to size has other laps")
                yield Fact.KNOTS
                yield Holds(other.amount >= ONE, scope.fixed)
                pieces = call("min", pieces, call("floor", other.amount))
        # The function is chosen first, so it may depend on no letter that only the rival has.
        require(letters(pieces) <= free_letters(statement), "the function depends on its rival")
        rival = scope.also(statement.when)
        bound = yield from _at_most(statement.outside, self.bound, rival)
        goal = bound < pieces
        if statement.error is not None:
            require(is_sawtooth and pieces == source.amount + 1, "an error needs a whole sawtooth")
            yield Fact.OSCILLATION
            goal = _is_far(call("floor", source.amount), bound, statement.error, statement.norm)
        yield from in_steps(goal, rival.fixed, self.steps)


def _is_far(laps: Term, pieces: Term, error: Term, norm: Norm) -> Condition:
    """That a sawtooth of so many laps in [0, 1] is this far from all functions of few pieces."""
    lines = laps // 2 - pieces + 1  # each on a tooth of width 2 / laps
    if norm == "sup":
        return (pieces < laps) & (error * 2 <= 1)
    return lines >= error * laps * 2 if norm == "l1" else lines >= error**2 * laps * 6
