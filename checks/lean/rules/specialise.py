"""The rule ``specialise``: cases, in each of which a lemma is carried over."""

from collections.abc import Sequence
from dataclasses import replace

from checks.lean import expressions as e
from checks.lean.expressions import Expr, Unsupported
from checks.lean.rules.fitting import carried
from checks.lean.rules.inclusions import included, through
from checks.lean.rules.well_posed import provided_it_makes_sense
from checks.lean.scope import Scope
from checks.lean.statements import at_values
from checks.verifier.errors import Invalid, require
from checks.verifier.formulas.terms import TRUE, substitute
from checks.verifier.kernel.scope import instance
from checks.verifier.kernel.statements import Approximation, Includes, Instances, Statement
from checks.verifier.rules.logic.specialise import Case, Specialise


def _case(case: Case, claim: Statement, goal: Expr, scope: Scope) -> str:
    if isinstance(claim, Includes):
        return included(case, claim, goal, scope)
    if case.lemma is None:
        raise Invalid("this case needs a lemma")
    lemma = scope.cite(case.lemma)
    if isinstance(claim, Approximation):
        there = substitute(case.lemma.theorem.statement, case.lemma.at)
        if there != replace(claim, where=getattr(there, "where", TRUE)):
            raise Unsupported("carrying an approximation over to another")
        return lemma.proof
    if case.through is not None:
        lemma = through(lemma, case.through, scope)
    return carried(lemma, goal, scope, case.ratio, case.steps)


def _by_cases(cases: Sequence[Case], claim: Statement, goal: Expr, scope: Scope) -> str:
    if not cases:
        return f"(False.elim {scope.show(e.FALSE)})"
    first, *rest = cases
    if first.when == TRUE:
        return _case(first, claim, goal, scope)
    when, name = scope.letters.condition(first.when), scope.fresh()
    if not rest:
        return _case(first, claim, goal, scope.knowing(when, scope.show(when)))
    then = _case(first, claim, goal, scope.knowing(when, name))
    otherwise = _by_cases(rest, claim, goal, scope.knowing(~when, name))
    return f"(if {name} : {when.text} then {then} else {otherwise})"


def export(rule: Specialise, statement: Statement, goal: Expr, scope: Scope) -> str:
    if not isinstance(statement, Instances):
        return _by_cases(rule.cases, statement, goal, scope)
    require(len(statement.values) == len(rule.cases), "expected a case for each instance")
    proofs = []
    for values, case in zip(statement.values, rule.cases, strict=True):
        covered, there = at_values(statement.of, values)
        proof = f"⟨{scope.show(covered)}, {_case(case, statement.of, there, scope)}⟩"
        proofs.append(provided_it_makes_sense(instance(statement.of, values), scope, proof))
    return proofs[0] if len(proofs) == 1 else f"⟨{', '.join(proofs)}⟩"
