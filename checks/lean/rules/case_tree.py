"""The rule ``case-tree``, where the library has a direct proof. The tree itself is not read."""

from checks.lean import expressions as e
from checks.lean.architectures import architecture
from checks.lean.expressions import Expr, Unsupported
from checks.lean.rules import forms
from checks.lean.rules.fitting import carried
from checks.lean.scope import Scope, Shown
from checks.verifier.formulas.terms import ONE, letters, term
from checks.verifier.kernel.families import Family, Run
from checks.verifier.kernel.statements import AtMost, Statement
from checks.verifier.rules.pieces.case_tree.rule import CaseTree
from checks.verifier.rules.pieces.forms import Forms

TWO_BY_TWO = Family("feedforward", (Run(term(2), ONE),) * 2)


def _is_two_by_two(networks: object) -> bool:
    if not isinstance(networks, Family) or letters(networks):
        return False
    alike = (networks.kind, networks.activation) == (TWO_BY_TWO.kind, TWO_BY_TWO.activation)
    return alike and networks.layers() == TWO_BY_TWO.layers()


def export(rule: CaseTree, statement: Statement, goal: Expr, scope: Scope) -> str:
    if goal.op != "AtMost" or not isinstance(statement, AtMost):
        raise Unsupported("the rule case-tree")
    if not _is_two_by_two(statement.networks):
        try:
            return forms.export(Forms(sharp=True), statement, goal, scope.inexact())
        except Unsupported:
            raise Unsupported("the rule case-tree, beyond what forms show") from None
    seven = e.applied("AtMost", architecture(scope.letters, TWO_BY_TWO), e.number(7))
    return carried(Shown(seven, "(two_by_two (K := K) 1 1)"), goal, scope)
