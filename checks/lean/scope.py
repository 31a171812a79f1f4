"""A place in a Lean proof: what is known there, and how side conditions and lemmas are used."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import NamedTuple

from checks.lean import expressions as e
from checks.lean.arithmetic.hints import Hint
from checks.lean.arithmetic.search import search
from checks.lean.arithmetic.values import is_refuted, value
from checks.lean.declarations import WORD, Book
from checks.lean.expressions import FIELD, INDEX, NAT, Expr, Unsupported
from checks.lean.formulas import Letters
from checks.lean.statements import Stated, binders, changes, stated
from checks.verifier import Invalid
from checks.verifier.formulas.terms import Term
from checks.verifier.kernel.checker import Theorem
from checks.verifier.kernel.statements import Ranging
from checks.verifier.rules.citing import Citation, Steps

MAX_UNROLLED = 40
INDUCTION_STARTS = (1, 4, 12)
_OPAQUE = ("at", "prod")  # a side condition has a variable in place of each


class Shown(NamedTuple):
    """A library predicate of an architecture and a number, such as ``AtMost``, with its proof."""

    says: Expr
    proof: str

    @property
    def architecture(self) -> Expr:
        return self.says.args[0]

    @property
    def amount(self) -> Expr:
        return self.says.args[-1]


@dataclass(frozen=True)
class Scope:
    """``facts`` are known. Each of ``layered`` speaks of ``INDEX``, and its proof takes an index.

    ``lemma`` gives the term that cites a theorem of the certificate. A scope is ``exact`` if it
    knows all that the certificate relies on, so that a false side condition is the certificate's.
    """

    book: Book
    lemma: Callable[[Theorem], str]
    letters: Letters
    facts: tuple[Hint, ...] = ()
    layered: tuple[Hint, ...] = ()
    exact: bool = True
    deadline: float = math.inf  # in processor time

    def entering(self, claim: Stated) -> tuple[str, Scope]:
        """The ``fun`` that takes a statement's letters and hypotheses, and the scope under it."""
        meanings = claim.letters.meanings.values()
        names = [str(each.args[0] if each.op == "at" else each) for each in meanings]
        scope = replace(self, letters=Letters({**self.letters.meanings, **claim.letters.meanings}))
        for each in claim.fixed:
            names.append(scope.fresh())
            scope = scope.knowing(each, names[-1])
        for each in claim.each_layer:
            names.append(scope.fresh())
            scope = scope.in_each_layer((claim.repeats > INDEX).implies(each), names[-1])
        return f"fun {' '.join(names)} => " if names else "", scope

    def inexact(self) -> Scope:
        return replace(self, exact=False)

    def fresh(self) -> str:
        """A name for the next hypothesis."""
        return f"given{len(self.facts) + len(self.layered) + 1}"

    def knowing(self, says: Expr, proof: str) -> Scope:
        return replace(self, facts=(*self.facts, Hint(says, proof)))

    def in_each_layer(self, says: Expr, proof: str) -> Scope:
        return replace(self, layered=(*self.layered, Hint(says, proof)))

    def for_layers(self, count: Expr, prove: Callable[[Scope], str]) -> str:
        """The proof that something holds for each ``INDEX`` below the count."""
        name = self.fresh()
        return f"(fun i {name} => {prove(self.knowing(count > INDEX, name))})"

    def show(self, goal: Expr, steps: Steps = ()) -> str:
        """The proof of a side condition. If it is seen to be false, one that Lean will refuse."""
        try:
            return self._show(goal)
        except Unsupported as missing:
            reason = missing
        scope = self.in_steps(steps)
        if steps:
            with suppress(Unsupported):
                return scope._show(goal)
        return scope._by_induction(goal, reason)

    def _by_induction(self, goal: Expr, reason: Unsupported) -> str:
        """The first values of a letter in an exponent one by one, and a step for the rest."""
        parts = [*e.inside(goal, _OPAQUE)]
        exponents = (part.args[part.op == "^"] for part in parts if part.op in ("^", "prod"))
        letters = (each for each in e.variables(*exponents) if each.sort == NAT)
        for letter, start in product(letters, INDUCTION_STARTS):
            about = [fact for fact in self.facts if letter in e.inside(fact.says)]
            facts = (Hint(e.TRUE, "trivial") if fact in about else fact for fact in self.facts)
            rest = replace(self, facts=tuple(facts), exact=False)
            says = e.implication(*(fact.says for fact in about), goal)
            values = [letter + 1, *(e.number(n, NAT) for n in range(start, -1, -1))]
            after, *first = (e.replaced(says, {letter: each}) for each in values)
            with suppress(Unsupported):
                step = rest._show(e.implication(letter >= start, says, after))
                proof = f"(fun {letter} => {says.text}) {start} {rest._show(e.conjunction(*first))}"
                given = " ".join(fact.proof for fact in about)
                return f"(Arithmetic.from_start {proof} (fun {letter} => {step}) {letter} {given})"
        raise reason

    def in_steps(self, steps: Steps) -> Scope:
        """The scope that also knows each step that can be shown, from its own reasons if any."""
        scope = self
        for step, *reasons in steps:
            with suppress(Unsupported, Invalid):
                says, given = self.letters.condition(step), map(self.letters.condition, reasons)
                facts = tuple(Hint(each, scope.inexact()._show(each)) for each in given)
                own = replace(scope, facts=facts) if reasons else scope
                scope = scope.knowing(says, own.inexact()._show(says))
        return scope

    def for_all(self, says: Expr) -> list[str]:
        """The lemma, if one is needed, that shows an implication for all its variables."""
        names = e.variables(says)
        scope, hypotheses = replace(self, facts=(), layered=()), []
        while says.op == "→":
            hypotheses.append(says.args[0])
            scope, says = scope.knowing(says.args[0], scope.fresh()), says.args[1]
        if value(says) == 1:
            return []
        start = " ".join([*map(str, names), *(fact.proof for fact in scope.facts)])
        whole = e.quantified("∀", binders(names), e.implication(*hypotheses, says))
        return [
            self.book.lemma("sense", whole, f"fun {start} => " * bool(start) + scope.show(says))
        ]

    def holds(self, goal: Expr) -> bool:
        """Whether ``show`` finds a proof."""
        try:
            return bool(self.inexact()._show(goal))
        except Unsupported:
            return False

    def _show(self, goal: Expr) -> str:
        facts = [*self.facts, *self._about_opaque(goal)]
        for fact in facts:
            if fact.says == goal:
                return fact.proof
        if goal.op in ("=", "≤") and goal.args[0] == goal.args[1]:
            return "rfl" if goal.op == "=" else "(Std.le_refl _)"
        parts = [*e.inside(goal)]
        if value(goal) == 1 and all(part.sort != FIELD for part in parts):
            return "(by decide +kernel)"
        if goal.op == "∧":
            return f"(And.intro {' '.join(self._show(each) for each in goal.args)})"
        exponents = {*e.variables(*(part.args[1] for part in parts if part.op == "^"))}
        choices = [f for f in self.facts if f.says.op == "∨" and exponents & {*e.variables(f.says)}]
        if not choices:
            return self._searched(goal, facts)
        if len(choices) > 1:  # the cases would multiply
            with suppress(Unsupported):
                return self._searched(goal, facts)
        return self._by_cases(choices[0], goal)  # what is known of an exponent must be plain

    def _searched(self, goal: Expr, facts: Sequence[Hint]) -> str:
        """The proof by a lemma of its own, which has only the facts that it needs."""
        everything = [goal, *(fact.says for fact in facts)]
        opaque = [p for each in everything for p in e.inside(each, _OPAQUE) if p.op in _OPAQUE]
        plain = {p: e.variable(f"value{n}", p.sort) for n, p in enumerate(dict.fromkeys(opaque), 1)}
        wanted, *known = (e.replaced(each, plain) for each in everything)
        found = search(wanted, tuple(known), self.deadline)
        if found is None and not (self.exact and is_refuted(wanted, known)):
            raise Unsupported(f"arithmetic that shows {goal.text}")
        used, tactic = found or (range(len(known)), "grind only")
        says = e.implication(*(known[place] for place in used), wanted)
        hinted = set(WORD.findall(tactic))
        names = [
            v for v in e.variables(wanted, *known) if v in e.variables(says) or v.name in hinted
        ]
        intro = " ".join(["intro", *map(str, names), *(f"fact{n}" for n in range(len(used)))])
        proof = "\n".join(["by", *[intro] * bool(names or used), tactic])
        lemma = self.book.lemma("side", e.quantified("∀", binders(names), says), proof)
        original = {variable: part for part, variable in plain.items()}
        arguments = [str(original.get(name, name)) for name in names]
        return f"({' '.join([lemma, *arguments, *(facts[place].proof for place in used)])})"

    def _by_cases(self, either: Hint, goal: Expr) -> str:
        name, proofs = self.fresh(), []
        for case in either.says.args:
            facts = (Hint(e.TRUE, "trivial") if fact == either else fact for fact in self.facts)
            scope = replace(self, facts=tuple(facts)).knowing(case, name)
            proofs.append(f"(fun {name} => {scope._show(goal)})")
        return f"(Or.elim {either.proof} {' '.join(proofs)})"

    def _about_opaque(self, goal: Expr) -> Iterator[Hint]:
        """What is known of the layers and of the products that the goal speaks of."""
        parts = [*e.inside(goal, ("prod",))]
        parts += [
            p for fact in self.facts for p in e.inside(fact.says, ("prod",)) if p.op == "prod"
        ]
        for index in dict.fromkeys(part.args[1] for part in parts if part.op == "at"):
            for each in self.layered:
                yield Hint(e.replaced(each.says, {INDEX: index}), f"({each.proof} {index})")
        for whole in dict.fromkeys(part for part in parts if part.op == "prod"):
            count, (factor,) = whole.args[0], whole.args[1].args
            if INDEX not in e.inside(factor):
                says = whole.equals(factor**count)
                yield Hint(says, f"(Arithmetic.prod_const {count} {factor})")
            elif (fixed := value(count)) is not None and fixed <= MAX_UNROLLED:
                unrolled = e.number(1)
                for place in range(int(fixed)):
                    unrolled *= e.replaced(factor, {INDEX: e.number(place, NAT)})
                yield Hint(whole.equals(unrolled), "rfl")

    def instance(self, claim: Stated, proof: str, terms: Mapping[str, Term]) -> Shown:
        """What a statement with this proof says when the terms stand for its letters."""
        there = changes(claim, terms, self.letters)
        arguments = [str(e.of_layer(new) if old.op == "at" else new) for old, new in there.items()]
        arguments += [self.show(e.replaced(each, there)) for each in claim.fixed]
        for each in claim.each_layer:
            goal = e.replaced(each, there)
            count = e.replaced(claim.repeats, there)
            arguments.append(self.for_layers(count, partial(Scope.show, goal=goal)))
        return Shown(e.replaced(claim.conclusion, there), f"({' '.join([proof, *arguments])})")

    def cite(self, citation: Citation) -> Shown:
        """What a lemma of the certificate says here."""
        lemma = citation.theorem.statement
        if not isinstance(lemma, Ranging):
            raise Unsupported("citing a denial")
        return self.instance(stated(lemma), self.lemma(citation.theorem), citation.at)
