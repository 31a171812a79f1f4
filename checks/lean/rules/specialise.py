"""The rule ``specialise``: cases, in each of which a lemma is carried over."""

from collections.abc import Sequence

from checks.lean import expressions as e
from checks.lean.expressions import Expr, Unsupported
from checks.lean.rules.fitting import carried
from checks.lean.rules.well_posed import provided_it_makes_sense
from checks.lean.scope import Scope
from checks.lean.statements import at_values
from checks.verifier.errors import require
from checks.verifier.formulas.terms import TRUE
from checks.verifier.kernel.scope import instance
from checks.verifier.kernel.statements import Instances, Statement
from checks.verifier.rules.logic.specialise import Case, Specialise


def _case(case: Case, goal: Expr, scope: Scope) -> str:
    if case.lemma is None or case.through is not None or case.ceiling is not None:
        raise Unsupported("the rule specialise for inclusions")
    return carried(scope.cite(case.lemma), goal, scope, case.ratio, case.steps)


def _by_cases(cases: Sequence[Case], goal: Expr, scope: Scope) -> str:
    if not cases:
        return f"(False.elim {scope.show(e.FALSE)})"
    first, *rest = cases
    if first.when == TRUE:
        return _case(first, goal, scope)
    when, name = scope.letters.condition(first.when), scope.fresh()
    if not rest:
        return _case(first, goal, scope.knowing(when, scope.show(when)))
    then = _case(first, goal, scope.knowing(when, name))
    otherwise = _by_cases(rest, goal, scope.knowing(~when, name))
    return f"(if {name} : {when.text} then {then} else {otherwise})"


def export(rule: Specialise, statement: Statement, goal: Expr, scope: Scope) -> str:
    if not isinstance(statement, Instances):
        return _by_cases(rule.cases, goal, scope)
    require(len(statement.values) == len(rule.cases), "expected a case for each instance")
    proofs = []
    for values, case in zip(statement.values, rule.cases, strict=True):
        covered, there = at_values(statement.of, values)
        proof = f"⟨{scope.show(covered)}, {_case(case, there, scope)}⟩"
        proofs.append(provided_it_makes_sense(instance(statement.of, values), scope, proof))
    return proofs[0] if len(proofs) == 1 else f"⟨{', '.join(proofs)}⟩"
