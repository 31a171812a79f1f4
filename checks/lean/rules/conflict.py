"""The rule ``conflict``: a lower and an upper bound on the same networks that leave no room."""

from checks.lean import expressions as e
from checks.lean.expressions import NAT, Expr, Unsupported
from checks.lean.rules.fitting import UPPER_BOUNDS, moved, on_the_line, weakened
from checks.lean.rules.well_posed import refuted
from checks.lean.scope import Scope, Shown
from checks.lean.statements import nodes
from checks.verifier.exact.network import output
from checks.verifier.kernel.scope import instance
from checks.verifier.kernel.statements import Approximation, Computes, Not, Statement, Universal
from checks.verifier.rules.logic.conflict import Conflict

_OPPOSITE = {"AtMost": "Attains"} | {
    f"{regions}AtMost": f"{regions}Attained" for regions in ("Regions", "LinearRegions")
}


def clash(claim: Shown, lemma: Shown, scope: Scope) -> str:
    """The proof of False."""
    claim, lemma = on_the_line(claim), on_the_line(lemma)
    lower, upper = (lemma, claim) if claim.says.op in UPPER_BOUNDS else (claim, lemma)
    if upper.says.op == "AtMostWithin":
        upper = moved(upper, lower.architecture, scope)
    if upper.says.op not in _OPPOSITE or lower.says.args[1:-1] != upper.says.args[1:-1]:
        raise Unsupported(f"a conflict between {claim.says.op} and {lemma.says.op}")
    lower = moved(weakened(lower, _OPPOSITE[upper.says.op], scope), upper.architecture, scope)
    beyond = scope.show(~(lower.amount <= upper.amount))
    return f"absurd ({lower.says.op}.le {lower.proof} {upper.proof}) {beyond}"


def export(rule: Conflict, statement: Statement, goal: Expr, scope: Scope) -> str:
    if not isinstance(statement, Not):
        raise Unsupported("the rule conflict for what is no denial")
    if isinstance(statement.of, Approximation):
        raise Unsupported("the rule conflict for approximations")
    start, claim = refuted(statement.of, rule.values, scope)
    match statement.of:
        case Computes(target=target) if claim.says.op == "Computes":
            pieces = e.number(output(target).pieces(), NAT)
            needs = f"nodes_need K {nodes(target)} {pieces} (by decide +kernel)"
            says = e.applied("Attains", claim.architecture, e.cast(pieces))
            claim = Shown(says, f"(show {says.text} from ⟨_, {claim.proof}, {needs}⟩)")
        case Universal():
            count = scope.letters.size(instance(statement.of, rule.values).amount)
            universal = weakened(claim, "UniversalOnIntervals", scope).proof
            enough = scope.show(e.cast(count) <= claim.amount)
            says = e.applied("Attains", claim.architecture, e.cast(count))
            claim = Shown(says, f"(UniversalOnIntervals.attains {universal} {count} {enough})")
    return start + clash(claim, scope.cite(rule.lemma), scope)
