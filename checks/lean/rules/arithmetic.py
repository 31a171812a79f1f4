"""The rule ``arithmetic``: the goal is a side condition like any other."""

from checks.lean.expressions import Expr
from checks.lean.scope import Scope
from checks.verifier.kernel.statements import Statement
from checks.verifier.rules.logic.arithmetic import ByArithmetic


def export(rule: ByArithmetic, statement: Statement, goal: Expr, scope: Scope) -> str:
    return scope.show(goal, rule.steps)
