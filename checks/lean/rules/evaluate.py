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
from checks.verifier.exact.polyline import LINE
from checks.verifier.formulas.terms import ONE
from checks.verifier.kernel import statements as s
from checks.verifier.kernel.families import Family, Networks
from checks.verifier.kernel.scope import instance
from checks.verifier.kernel.wiring import template
from checks.verifier.rules.logic.evaluate import Evaluate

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


def _members(rule: Evaluate, family: Family) -> list[Net]:
    given = [*rule.networks, *([] if rule.network is None else [rule.network])]
    members = [net for net in given if parameters_of(net, template(family)) is not None]
    if not members:
        raise Invalid("no network of the architecture is given")
    return members


def _witness(rule: Evaluate, networks: Networks, measure: s.Measure, linear: bool) -> Shown:
    """What the best of the certificate's networks shows."""
    family = _family(networks)
    if family.inputs != ONE:
        shown = (regions.witness(n, family, rule.points, linear) for n in _members(rule, family))
        return max(shown, key=lambda each: value(each.amount) or 0)
    walks = ((points(output(net), measure), net) for net in _members(rule, family))
    along, net = max(walks, key=lambda pair: len(pair[0]))
    of = architecture(Letters({}), family)
    if measure == "pieces":
        says = e.applied("Attains", of, e.cast(e.number(len(along), NAT)))
        return Shown(says, f"(witness_pieces K {of} {weights(net, family)} {len(along)} {CHECK})")
    says = reached(measure, of, e.cast(e.number(len(along) - 1, NAT)))
    proof = f"witness K .{measure} {of} {weights(net, family)} {walk(along)} {CHECK}"
    return Shown(says, f"(show {says.text} from {proof})")


def _computes(rule: Evaluate, claim: s.Computes) -> str:
    family, wanted = _family(claim.networks), output(claim.target).on(claim.on)
    best = max(_members(rule, family), key=lambda net: output(net).on(claim.on) == wanted)
    if claim.on == LINE:
        return f"computes_nodes K _ _ {weights(best, family)} {CHECK}"
    ends = " ".join(
        "none" if x is None else f"(some (mkRat ({x.numerator}) {x.denominator}))" for x in claim.on
    )
    known = "".join(
        f"have := (ofRat_mkRat (K := K) ({x.numerator}) (d := {x.denominator}) (by decide)); "
        for x in claim.on
        if x is not None
    )
    inside = f"{known}by simp only [from_some, upTo_some, from_none, upTo_none]; grind"
    return f"computes_nodes_on K _ _ _ {weights(best, family)} {ends} {CHECK} ({inside})"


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
            pieces = e.number(output(net).pieces(), NAT)
            enough = scope.show(goal.args[-1] <= e.cast(pieces))
            return f"builds K _ _ {weights(net, _family(networks))} {pieces} _ {CHECK} {enough}"
        case s.Computes():
            return _computes(rule, statement)
        case s.Not(s.Tally() as of):
            return tally.denial(of, [*map(output, rule.networks)], scope)
        case s.Not(of):
            return _denial(rule, of, scope)
        case s.IllPosed(of):
            there = scope.instance(stated(of, is_well_posed), "claim", value_terms(rule.values))
            return f"fun claim => absurd {there.proof} {scope.show(~there.says)}"
    raise Unsupported(f"the rule evaluate for {type(statement).__name__}")
