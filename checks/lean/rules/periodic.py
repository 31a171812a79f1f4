"""The rule ``periodic``: Lean checks the sums of up to four teeth, and the library the rest."""

from fractions import Fraction
from math import ceil

from checks.lean import expressions as e
from checks.lean.architectures import architecture, with_layers
from checks.lean.expressions import NAT, Expr
from checks.lean.formulas import Letters
from checks.lean.rules.evaluate import CHECK, reached
from checks.lean.rules.fitting import carried
from checks.lean.rules.witnesses import points, rationals, weights
from checks.lean.scope import Scope, Shown
from checks.verifier.exact.network import output
from checks.verifier.exact.polyline import ONE, Polyline, mix
from checks.verifier.kernel.statements import Reaches
from checks.verifier.rules.citing import one_layer
from checks.verifier.rules.pieces.periodic import Periodic


def _sums(rule: Periodic) -> list[Polyline]:
    sums, tooth = [output(rule.start.network)], output(rule.tooth.network)
    for j in range(4):
        sums.append(mix([(ONE, sums[-1]), (rule.ratio**j, tooth.shifted(j * rule.shift))]))
    return sums


def _splice(rule: Periodic, four: Polyline) -> Fraction:
    """A point just after the cut, at which the function neither bends nor is zero."""
    zeros = [-intercept / slope for slope, intercept in four.lines if slope]
    nearest = min([rule.cut + rule.shift, *(x for x in [*four.breaks, *zeros] if x > rule.cut)])
    return (rule.cut + nearest) / 2


def export(rule: Periodic, statement: Reaches, goal: Expr, scope: Scope) -> str:
    sums, measure = _sums(rule), statement.measure
    splice = Fraction(ceil(rule.cut)) if measure == "laps" else _splice(rule, sums[4])
    again = splice + 2 * rule.shift
    none, one = (points(each, measure) for each in sums[:2])
    two, three = ([x for x in points(each, measure, [splice]) if x > splice] for each in sums[2:4])
    four = points(sums[4], measure, [splice, again])
    head, period = [x for x in four if x <= splice], [x for x in four if splice < x <= again]
    bare, gain = (e.number(max(count, 0), NAT) for count in (len(none) - 1, len(one) - len(none)))
    sloped = points(sums[0], "sloped")[0]
    teeth = e.record(
        *(weights(block.network, block.architecture) for block in (rule.start, rule.tooth)),
        *map(e.number, (rule.cut, rule.shift, rule.ratio)),
        bare,
        gain,
        *map(rationals, (none, one, head, period, two, three)),
        e.record(e.number(sloped - 1), e.number(sloped)),
    )
    start = architecture(Letters({}), rule.start.architecture)
    (base, _), (step, _) = (block.architecture.layers()[0] for block in (rule.start, rule.tooth))
    count = scope.letters.size((one_layer(statement.networks).width - base) / step)
    (kind, activation, layers), further = start.args, e.number(step, NAT)
    first, chain = layers.args[0].args
    family = with_layers(start, e.listed(e.record(first + count * further, chain)))
    says = reached(measure, family, e.cast(bare + count * gain))
    sizes = f"{kind} {activation} {first} {further} {chain}"
    proof = f"(show {says.text} from periodic K .{measure} {sizes} {teeth} {CHECK} {count})"
    return carried(Shown(says, proof), goal, scope)
