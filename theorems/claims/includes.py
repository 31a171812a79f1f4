"""Claims that an architecture computes a whole class of functions."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, replace

from graphs.errors import InputError
from theorems.claim import Claim, Evidence, Inquiry, Rounds, check_timeout
from theorems.claims.holds import Holds
from theorems.exhibits import Exhibit
from theorems.language.families import Family, full_condition, refuse_stray_letters
from theorems.language.proofs import BySolver
from theorems.language.reading import condition, formula
from theorems.language.statements import Inclusion, Statement, Universality
from theorems.language.terms import ONE, TRUE, Condition, Letter, Term, letters_of
from theorems.language.values import latex
from theorems.provers.counting.goals import Argument
from theorems.provers.counting.outcomes import ill_posed
from theorems.provers.counting.ranges import Range
from theorems.provers.inclusions import escapes
from theorems.provers.inclusions.including import Including, universal_arguments

SECONDS_A_SEARCH = 3


def _offered(
    stated: Statement, arguments: Iterable[Argument], exhibits: tuple[Exhibit, ...]
) -> Rounds:
    return ([Evidence(stated, proof, words, exhibits)] for proof, words, _ in arguments)


@dataclass(frozen=True)
class Universal(Claim):
    """The family computes every continuous function of so many pieces on a bounded interval.

    With ``line``, on the whole line. ``timeout`` limits the seconds of search for a counterexample:

        Universal("narrow", "feedforward:3,layers=2*n", pieces="n + 1", line=True)
    """

    architecture: str
    pieces: str | int | Term
    where: str | Condition | None = None
    _: KW_ONLY
    line: bool = False
    exhibits: tuple[Exhibit, ...] = ()
    timeout: float = 30

    def check(self) -> None:
        check_timeout(self.timeout)
        self.statement()

    def statement(self) -> Universality:
        family, pieces = Family.parse(self.architecture), formula(self.pieces)
        if family.inputs != ONE:
            raise InputError("the pieces of a function are counted for one input")
        where = full_condition(condition(self.where), [family], pieces)
        # A letter that is itself a size is at least 1 without saying.
        bare = all(Letter(name) in (family.tail, family.layers) for name in where.letters())
        stated = TRUE if bare and self.where is None else where
        return Universality(family, pieces, stated, "line" if self.line else None)

    def words(self) -> str:
        domain = "the line" if self.line else "a bounded interval"
        stated = self.statement()
        functions = f"any function of ${latex(stated.pieces)}$ pieces on {domain}"
        when = "" if self.where is None else f", whenever ${latex(stated.where)}$"
        return self.text or f"{stated.architecture} computes {functions}{when}."

    def evidence(self, inquiry: Inquiry) -> Rounds:
        stated, inquiry = self.statement(), inquiry.within(self.timeout)
        where = full_condition(stated.where, [stated.architecture], stated.pieces)
        scope = Range(stated.architecture, where, (stated.pieces,))
        yield ill_posed(stated, scope.flaws)
        inquiry.account.tried += [
            "a hinge for each breakpoint",
            "bounds on the pieces, and a few functions of small sizes, as counterexamples",
        ]
        yield from _offered(
            stated, universal_arguments(replace(stated, where=where)), self.exhibits
        )
        yield escapes.by_too_few_pieces(stated, scope, inquiry, 0)
        yield escapes.by_awkward_functions(stated, scope, inquiry)
        yield escapes.by_too_few_pieces(stated, scope, inquiry, SECONDS_A_SEARCH)


@dataclass(frozen=True)
class Includes(Claim):
    """Every network of ``architecture`` has the same function as one of ``into``.

    A counterexample is sought among networks of many pieces and ``tries`` small random ones, for
    up to ``timeout`` seconds. ``when`` is a condition on the first neurons relu(a1*x + b1),
    relu(a2*x + b2) and relu(a3*x + b3). In ``into``, only the first ``pairs`` pairs of the first
    layer are linked, and each layer stands ``repeat`` times. ``printed`` is what the source's own
    formulas promise.

        Includes("odd", "feedforward:w", "linked:w", where="w >= 3 and w % 2 == 1")
        Includes("chains", "linked:w,chain=3", "feedforward:w", repeat=3)
    """

    architecture: str
    into: str
    where: str | Condition | None = None
    _: KW_ONLY
    when: str | Condition | None = None
    pairs: str | int | Term | None = None
    repeat: int | None = None
    tries: int = 40
    exhibits: tuple[Exhibit, ...] = ()
    printed: Sequence[Holds] = ()
    timeout: float = 60

    def check(self) -> None:
        check_timeout(self.timeout)
        self.statement()

    def statement(self) -> Inclusion:
        inner, outer = Family.parse(self.architecture), Family.parse(self.into)
        where = full_condition(condition(self.where), [inner, outer])
        when = None if self.when is None else condition(self.when)
        pairs = None if self.pairs is None else formula(self.pairs)
        repeat = None if self.repeat is None else formula(self.repeat)
        if when is not None:
            refuse_stray_letters(when, [f"{name}{j}" for j in (1, 2, 3) for name in "ab"])
        if stray := set(letters_of(pairs, repeat)) - where.letters():
            raise InputError(f"the letter {min(stray)} is in neither architecture")
        return Inclusion(inner, outer, where, when, pairs, repeat)

    def words(self) -> str:
        stated = self.statement()
        clauses = {
            ", with ${}$ pairs linked": stated.pairs,
            ", with each layer taken ${}$ times": stated.repeat,
            ", if the first neurons have ${}$": stated.when,
            ", whenever ${}$": None if stated.where == TRUE else stated.where,
        }
        extra = "".join(
            words.format(latex(part)) for words, part in clauses.items() if part is not None
        )
        main = f"Every function of {stated.architecture} is one of {stated.into}"
        return self.text or f"{main}{extra}."

    def replays(self) -> list[Evidence]:
        return [Evidence(each.statement(), BySolver(), each.words()) for each in self.printed]

    def evidence(self, inquiry: Inquiry) -> Rounds:
        stated, inquiry = self.statement(), inquiry.within(self.timeout)
        including = Including(stated, inquiry)
        yield ill_posed(stated, including.scope.flaws + Range(stated.into, stated.where).flaws)
        yield from _offered(stated, including.arguments(), self.exhibits)
        pairs = [pair for pair in including.pairs if pair.inner.inputs == pair.outer.inputs == 1]
        if not (including.is_plain and pairs):
            inquiry.account.out_of_scope.append(
                "Counterexamples are sought for one input, and without when, pairs or repeat."
            )
        elif self.tries:
            inquiry.account.tried.append(
                f"networks of many pieces, and {self.tries} random ones, as counterexamples"
            )
            yield escapes.by_more_pieces(stated, pairs, inquiry, 0)
            yield escapes.by_random_networks(stated, pairs, inquiry, self.tries)
            yield escapes.by_more_pieces(stated, pairs, inquiry, SECONDS_A_SEARCH)
