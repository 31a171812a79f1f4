"""Lean rounds a size that is not whole, and lets 1 / 0 be 0. A proof shows that neither happens."""

from dataclasses import replace

from checks.lean import expressions as e
from checks.lean.expressions import FIELD, Expr
from checks.lean.formulas import Letters
from checks.lean.scope import Scope, Shown
from checks.lean.statements import sense, stated, value_terms
from checks.verifier.formulas import terms as t
from checks.verifier.kernel.scope import instance, reals
from checks.verifier.kernel.statements import Ranging, Values


def _need(letters: Letters, goal: t.Condition) -> Expr | None:
    match goal:
        case t.Compare("==", t.Call("%", (size, t.Number(1))), t.Number(0)):
            exact = e.cast(letters.size(size)).equals(letters.term(size))
            return exact if letters.sort(size) == FIELD else None
    return letters.condition(goal)


def provided_it_makes_sense(claim: Ranging, scope: Scope, proof: str) -> str:
    """The proof, after those of the claim's sizes being sizes and its formulas having values."""
    shown: dict[str, None] = {}
    for goal, given in sense(claim):
        letters = Letters({}).also(t.letters(goal, given), given, reals(claim))
        known = [letters.condition(part) for part in t.conjuncts(given)]
        plain = {
            old: e.variable(old.args[0].name, old.sort)
            for old in letters.meanings.values()
            if old.op == "at"
        }
        for need in (_need(letters, part) for part in t.conjuncts(goal)):
            if need is not None and need not in known:
                says = e.replaced(e.implication(*known, need), plain)
                shown |= dict.fromkeys(scope.for_all(says))
    return "".join(f"have := ({each}); " for each in shown) + proof


def refuted(claim: Ranging, values: Values, scope: Scope) -> tuple[str, Shown]:
    """The start of a proof that the claim is false, and what the claim says at these values."""
    there = scope.instance(stated(claim), "claim", value_terms(values))
    start = provided_it_makes_sense(replace(instance(claim, values), where=t.TRUE), scope, "")
    return f"{start}fun claim => ", there
