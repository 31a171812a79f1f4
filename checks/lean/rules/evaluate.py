"""The rule ``evaluate``: Lean's kernel recounts a witness, or works out a counterexample."""

from checks.lean import expressions as e
from checks.lean.architectures import architecture
from checks.lean.arithmetic.values import value
from checks.lean.expressions import NAT, Expr, Unsupported
from checks.lean.formulas import Letters
from checks.lean.rules import regions, tally
from checks.lean.rules.conflict import clash
from checks.lean.rules.fitting import carried
from checks.lean.rules.well_posed import refuted
from checks.lean.rules.witnesses import points, walk, weights
from checks.lean.scope import Scope, Shown
from checks.lean.statements import MEASURES, is_well_posed, stated, value_terms
from checks.verifier import Invalid
from checks.verifier.exact.network import Net, output, parameters_of
from checks.verifier.formulas.terms import ONE
from checks.verifier.kernel import statements as s
from checks.verifier.kernel.families import Family, Networks
from checks.verifier.kernel.scope import instance
from checks.verifier.kernel.wiring import template
from checks.verifier.rules.evaluate import Evaluate

CHECK = "(by decide +kernel)"


def _family(networks: Networks) -> Family:
    if not isinstance(networks, Family):
        raise Unsupported(f"a witness for a {type(networks).__name__.lower()}")
    return networks


def reached(measure: s.Measure, family: Expr, steps: Expr) -> Expr:
    """What the library's ``Measure.Reached`` says."""
    return e.applied(
        MEASURES[measure], family, steps + 1 if measure in ("pieces", "sloped") else steps
    )


def _witness(rule: Evaluate, networks: Networks, measure: s.Measure, linear: bool) -> Shown:
    """What the best of the certificate's networks shows."""
    family = _family(networks)
    given: list[Net] = [*rule.networks, *([] if rule.network is None else [rule.network])]
    members = [net for net in given if parameters_of(net, template(family)) is not None]
    if not members:
        raise Invalid("no network of the architecture is given")
    if family.inputs != ONE:
        shown = (regions.witness(net, family, rule.points, linear) for net in members)
        return max(shown, key=lambda each: value(each.amount) or 0)
    along, net = max(((points(output(n), measure), n) for n in members), key=lambda p: len(p[0]))
    of = architecture(Letters({}), family)
    says = reached(measure, of, e.cast(e.number(len(along) - 1, NAT)))
    proof = f"witness K .{measure} {of} {weights(net, family)} {walk(along)} {CHECK}"
    return Shown(says, f"(show {says.text} from {proof})")


def _denial(rule: Evaluate, of: s.Ranging, scope: Scope) -> str:
    start, claim = refuted(of, rule.values, scope)
    match instance(of, rule.values):
        case s.AtMost(networks, linear=linear):
            return start + clash(claim, _witness(rule, networks, "pieces", linear), scope)
        case s.Builds(_, net):
            pieces = e.number(output(net).pieces(), NAT)
            beyond = scope.show(~(claim.amount <= e.cast(pieces)))
            return f"{start}absurd (Builds.le {claim.proof} {pieces} {CHECK}) {beyond}"
        case s.Arithmetic():
            return f"{start}absurd {claim.proof} {scope.show(~claim.says)}"
    raise Unsupported(f"the rule evaluate against {type(of).__name__}")


def export(rule: Evaluate, statement: s.Statement, goal: Expr, scope: Scope) -> str:
    match statement:
        case s.Reaches(networks, _, measure):
            return carried(_witness(rule, networks, measure, statement.linear), goal, scope)
        case s.Builds(networks, net):
            along = points(output(net), "pieces")
            enough = scope.show(goal.args[-1] <= e.cast(e.number(len(along) - 1, NAT)) + 1)
            return (
                f"builds K _ _ {weights(net, _family(networks))} {walk(along)} _ {CHECK} {enough}"
            )
        case s.Not(s.Tally() as of):
            return tally.denial(of, [*map(output, rule.networks)], scope)
        case s.Not(of):
            return _denial(rule, of, scope)
        case s.IllPosed(of):
            there = scope.instance(stated(of, is_well_posed), "claim", value_terms(rule.values))
            return f"fun claim => absurd {there.proof} {scope.show(~there.says)}"
    raise Unsupported(f"the rule evaluate for {type(statement).__name__}")
