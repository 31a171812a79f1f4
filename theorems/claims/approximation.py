"""Claims on how close networks come to a polynomial, a piecewise-linear map or its iterates."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import ClassVar, Literal

import sympy

from graphs.errors import InputError
from theorems.claim import Evidence, Inquiry, Rounds, check_timeout
from theorems.claims.analysis import Argued, Steps, read_steps
from theorems.language.analysis import Budget, BudgetBound, Distance
from theorems.language.families import Family, full_condition
from theorems.language.proofs import Counterexample, Forms, Theorem, following_from
from theorems.language.reading import condition, formula
from theorems.language.statements import Denial
from theorems.language.terms import ONE, TRUE, Condition, Letter, Term
from theorems.language.values import from_sympy, latex, to_sympy, values_text
from theorems.provers.approximation import fitting, layers
from theorems.provers.approximation.estimates import Estimate, Question, laws_of_exponents
from theorems.provers.approximation.methods import from_above, from_below
from theorems.provers.approximation.targets import Ends, Target, read_norm
from theorems.provers.counting import outcomes
from theorems.provers.counting.ranges import Member

SMALLEST, MOST_FITTED = 12, 4  # members that are tried for a counterexample
RULE_LETTERS = {*"abcdijptxI", "fold", "height"}  # which a proof must not use for a size
Method = Callable[[Question], Iterator[Estimate]]
_NORMS = {"sup": "the sup norm", "l1": "$L_1$", "l2": "$L_2$"}


@dataclass(frozen=True)
class DistanceClaim(Argued):
    """What Approximates and CannotApproximate share."""

    architecture: str | Budget
    target: str | Term
    on: Ends = (0, 1)
    norm: str = "sup"
    error: str | int | Term | None = None
    where: str | Condition | None = None
    _: KW_ONLY
    iterate: str | int | Term | None = None
    steps: Steps = ()
    timeout: float = 30

    KIND: ClassVar[Literal["approximates", "cannot-approximate"]]
    WORDS: ClassVar[str]

    def check(self) -> None:
        check_timeout(self.timeout)
        self.statement()

    @cached_property
    def _question(self) -> Question:
        if self.error is None:
            raise InputError('it needs an error, such as error="1/(4*w**2)"')
        target, error = Target.read(self.target, self.on), formula(self.error)
        times = None if self.iterate is None else formula(self.iterate)
        if times is not None and target.polynomial:
            raise InputError("only a piecewise-linear target can be iterated")
        if not isinstance(self.architecture, str | Budget):
            raise InputError("it takes an architecture or a family, as text")
        given = self.architecture
        networks = Family.parse(given) if isinstance(given, str) else given
        if isinstance(networks, Family) and networks.inputs != ONE:
            raise InputError("an error is measured for one input")
        families = [networks] if isinstance(networks, Family) else []
        sizes = [*filter(None, [times]), *(() if families else vars(networks).values())]
        where = full_condition(condition(self.where), families, error, *sizes)
        stated = full_condition(TRUE, families, *sizes).letters() | condition(self.where).letters()
        if stray := error.letters() - stated:
            raise InputError(
                f"the error has the letter {min(stray)}, which is no size of the claim"
            )
        norm = read_norm(self.norm)
        return Question(
            Distance(networks, self.KIND, target.formula, target.on, norm, error, where, times)
        )

    def statement(self) -> Distance:
        return self._question.stated

    def words(self) -> str:
        stated = self.statement()
        target = f"${latex(stated.target)}$"
        if stated.iterate is not None:
            target += f", applied ${latex(stated.iterate)}$ times,"
        place = f"on $[{stated.on[0]}, {stated.on[1]}]$ in {_NORMS[stated.norm]}"
        when = "" if stated.where == TRUE else f", whenever ${latex(stated.where)}$"
        main = self.WORDS.format(stated.networks, latex(stated.error))
        return self.text or f"{main} {target} {place}{when}."

    @abstractmethod
    def estimates(self, question: Question, inquiry: Inquiry) -> Iterator[Estimate]:
        """Errors that speak for the claim."""

    @abstractmethod
    def objections(self, inquiry: Inquiry) -> Iterator[tuple[Member, Estimate]]:
        """Errors of small members that may speak against it."""

    def evidence(self, inquiry: Inquiry) -> Rounds:
        question, inquiry = self._question, inquiry.within(self.timeout)
        yield outcomes.ill_posed(question.stated, question.scope.flaws if question.scope else [])
        taken = sorted(question.stated.where.letters() & RULE_LETTERS) if question.scope else []
        spare = {name: Letter(f"{name}_size") for name in taken}
        asked = question.renamed(spare) if spare else question
        for estimate in self.estimates(asked, inquiry):
            if asked.is_met_by(estimate.error):
                yield from self._proofs(asked.stated, estimate, spare)
        for member, estimate in self.objections(inquiry):
            if self._contradicts(estimate.error, member):
                yield self._refutation(member, estimate)
        inquiry.account.tried.append("a counterexample among the smallest sizes")
        inquiry.account.ran_out_of_time |= not inquiry.seconds_left()

    def _proofs(self, asked: Distance, estimate: Estimate, spare: Mapping[str, Letter]) -> Rounds:
        """The estimate's proof, then with help for its last inequality."""
        error, proof, words, exhibits = estimate
        given = [[each.at(spare) for each in step] for step in read_steps(self.steps)]
        proofs = [proof]
        if getattr(proof, "steps", None) == ():
            laws = laws_of_exponents(error, asked.error)
            helps = [given, [*laws, *given]] if laws else [given]
            proofs = [replace(proof, steps=steps) for steps in helps]  # type: ignore[call-arg]
        own = {letter.name: Letter(name) for name, letter in spare.items()}
        for each in proofs:
            cited = following_from(Theorem(asked, each).cited(own)) if own else each
            said = self.argument or words.replace("_{size}", "")
            yield [Evidence(self.statement(), cited, said, exhibits + self.exhibits())]

    def _contradicts(self, error: Term, member: Member) -> bool:
        """Whether an error from the other side lies beyond the claimed one, at this member."""
        with suppress(InputError):
            gap = self._question.number(error - self.statement().error, member.values)
            return bool(gap.is_positive if self.KIND == "approximates" else gap.is_negative)
        return False

    def _suspects(self, inquiry: Inquiry, opposite: Method) -> Iterator[tuple[Member, Estimate]]:
        """The smallest members, then those at which an estimate for all sizes speaks against it."""
        question = self._question
        errors = [estimate.error for estimate in opposite(question)]
        for place, member in enumerate(question.members):
            is_suspect = place < SMALLEST or any(self._contradicts(e, member) for e in errors)
            if is_suspect and inquiry.seconds_left():
                yield from ((member, estimate) for estimate in opposite(question.at(member)))

    def _refutation(self, member: Member, estimate: Estimate) -> list[Evidence]:
        """A denial, by a rational error between the member's estimate and the claim's."""
        question, found = self._question, to_sympy(estimate.error)
        claimed = question.number(question.stated.error, member.values)
        between = found if found.is_Rational else sympy.Rational(str(((found + claimed) / 2).n(40)))
        kind = "cannot-approximate" if self.KIND == "approximates" else "approximates"
        lemma = replace(question.at(member).stated, kind=kind, error=from_sympy(between))  # type: ignore[arg-type]
        place = f"At {values_text(member.values)} the" if member.values else "The"
        words = f"{place} stated error is about ${float(claimed):.4g}$. {estimate.words}"
        proof = Counterexample(member.values, Theorem(lemma, estimate.proof))
        witness = estimate.proof.network if isinstance(estimate.proof, fitting.ByNetwork) else None
        return [Evidence(Denial(question.stated), proof, words, estimate.exhibits, witness=witness)]


@dataclass(frozen=True)
class Approximates(DistanceClaim):
    """Some network of the architecture, or of each in the family, is within ``error`` of a target.

    ``target`` is a polynomial or a piecewise-linear formula in x, and ``iterate`` composes the
    latter with itself so many times. ``norm`` is sup, l1 or l2, ``on`` a bounded interval.

        Approximates("upper", "feedforward:w", target="x**2", on=(0, 1), error="1/(4*w**2)")
    """

    KIND: ClassVar[Literal["approximates"]] = "approximates"
    WORDS = "Some network of {} is within ${}$ of"

    def estimates(self, question: Question, inquiry: Inquiry) -> Iterator[Estimate]:
        inquiry.account.tried.append(
            "interpolating in equal steps, folding, and a layer an iterate"
        )
        yield from from_above(question)
        if not question.stated.where.letters() and question.members:
            inquiry.account.tried.append("fitting one network")
            yield from fitting.close_networks(question, question.members[0].architecture, inquiry)

    def objections(self, inquiry: Inquiry) -> Iterator[tuple[Member, Estimate]]:
        return self._suspects(inquiry, from_below) if self._question.scope else iter(())


@dataclass(frozen=True)
class CannotApproximate(DistanceClaim):
    """No network of the architecture or family is closer than ``error`` to a target.

    The arguments are those of ``Approximates``. ``steps`` are conditions that lead to the last
    inequality of the proof, should the solver need them.
    """

    KIND: ClassVar[Literal["cannot-approximate"]] = "cannot-approximate"
    WORDS = "No network of {} is closer than ${}$ to"

    def estimates(self, question: Question, inquiry: Inquiry) -> Iterator[Estimate]:
        inquiry.account.tried.append("the error that a bound on the pieces forces")
        return from_below(question, inquiry.lemmas)

    def objections(self, inquiry: Inquiry) -> Iterator[tuple[Member, Estimate]]:
        yield from self._suspects(inquiry, from_above)
        for member in self._question.members[:MOST_FITTED]:
            question = self._question.at(member)
            found = fitting.close_networks(question, member.architecture, inquiry)
            yield from ((member, each) for each in found)
        for member in self._question.members[SMALLEST:]:  # a wider layer folds more
            if inquiry.seconds_left():
                yield from ((member, each) for each in layers.folding(self._question.at(member)))


@dataclass(frozen=True)
class BudgetAtMost(Argued):
    """No network within the ``budget`` has more ``pieces``, by the inequality of the means."""

    budget: Budget
    pieces: str | Term
    where: str | Condition
    steps: Steps = ()

    def statement(self) -> BudgetBound:
        return BudgetBound(self.budget, "at-most", formula(self.pieces), condition(self.where))

    def evidence(self, inquiry: Inquiry) -> Rounds:
        inquiry.account.tried.append("the mean of the widths")
        yield self.offer(Forms(steps=read_steps(self.steps)))
