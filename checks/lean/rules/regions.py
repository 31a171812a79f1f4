"""Regions with several inputs: Zaslavsky's bound layer by layer, and one point in each region."""

from collections.abc import Sequence
from fractions import Fraction

from checks.lean import expressions as e
from checks.lean.architectures import architecture, layer
from checks.lean.expressions import FIELD, NAT, Expr, Unsupported
from checks.lean.formulas import Letters, product
from checks.lean.rules.fitting import carried
from checks.lean.rules.witnesses import rationals, weights
from checks.lean.scope import Scope, Shown
from checks.verifier.exact.network import Net, height, region_at
from checks.verifier.formulas.terms import ONE, Term, varying
from checks.verifier.formulas.values import constant, folded, whole
from checks.verifier.kernel.families import KINDS, Family, Run
from checks.verifier.rules.citing import Steps
from checks.verifier.rules.pieces.forms import MAX_UNROLLED, bends

UPPER = {"RegionsAtMost": "regions", "LinearRegionsAtMost": "linearRegions"}


def _cuts(family: Family, run: Run, rank: Expr, sharp: bool, scope: Scope) -> tuple[Expr, str]:
    """Into how many parts one layer of the run cuts a region, with the proof of ``Cuts``."""
    kind, activation, _ = architecture(scope.letters, family).args
    width, chain = layer(scope.letters, run, family.kind).args
    pieces, planes = whole(family.activation.pieces), scope.letters.size(folded(bends(family, run)))
    w, c, m = e.cast(width), e.cast(chain), e.cast(planes)
    general = f"(K := K) (kind := {kind}) (\N{GREEK SMALL LETTER SIGMA} := {activation})"
    general += f" (width := {width}) (chain := {chain}) (r := {rank})"
    if family.kind != "dense" and chain == e.number(1, NAT):
        few = scope.show(e.cast(e.number(pieces - 1, NAT)) * w <= m)
        proof = f"cuts_plain {general} (m := {planes}) {pieces - 1} rfl rfl (by decide) {few}"
    elif family.kind == "linked" and family.activation.name == "relu":
        if width == chain or scope.holds((width % chain).equals(0)):
            planes = scope.letters.size(folded(run.width * (run.chain + 1) / 2))
        rest, m = e.cast(width % chain), e.cast(planes)
        few = scope.show((w * (c + 1) - rest * (c - rest)) / 2 <= m)
        proof = f"cuts_linked K {width} {chain} {rank} {planes} {few}"
    elif family.kind == "dense" or width == chain:
        few = scope.show(e.cast(e.number(pieces, NAT)) ** width <= m + 1)
        some = scope.show(rank > 0)
        proof = f"cuts_dense {general} (m := {planes}) {pieces} rfl rfl {some} {few}"
    else:
        raise Unsupported(f"the regions of chains of {family.activation.name} neurons")
    parts = e.cast(e.applied("binomialSum", planes, rank, sort=NAT))
    if not sharp:
        return parts, f"({proof})"
    patterns = e.cast(e.number(pieces, NAT)) ** width
    both = f"(Cuts.min ({proof}) (cuts_patterns {general} {pieces} rfl rfl))"
    return e.applied("minimum", parts, patterns, sort=FIELD), both


def _splits(
    family: Family, runs: Sequence[Run], rank: Expr, sharp: bool, scope: Scope
) -> tuple[Expr, str]:
    """The same for these runs of layers, with the proof of ``Splits``."""
    if not runs:
        return e.number(1), "Splits.nil"
    run, *later = runs
    if run.count != ONE or varying(run):
        count, name = scope.letters.size(run.count), scope.fresh()
        factor, cuts = _cuts(family, run, rank, sharp, scope.knowing(count > e.INDEX, name))
        amount, rest = _splits(family, later, rank, sharp, scope)
        each = f"(layer := {e.of_layer(layer(scope.letters, run, family.kind)).text})"
        proof = f"(Splits.repeated {count} {each} (fun i {name} => {cuts}) {rest})"
        return product(count, factor) * amount, proof
    factor, cuts = _cuts(family, run, rank, sharp, scope)
    narrows = sharp and not KINDS[family.kind].skips
    if narrows:
        rank = e.applied("min", rank, scope.letters.size(run.width), sort=NAT)
    amount, rest = _splits(family, later, rank, sharp, scope)
    join = f"Splits.narrow {cuts} {rest} (by decide)" if narrows else f"Splits.cons {cuts} {rest}"
    return factor * amount, f"({join})"


def _single_layers(run: Run) -> list[Run]:
    count = constant(run.count)
    if count is None or count > MAX_UNROLLED or varying(run):
        return [run]
    return [Run(run.width, run.chain)] * int(count)


def upper(
    family: Family, goal: Expr, scope: Scope, *, sharp: bool, ratio: Term, steps: Steps
) -> str:
    """The proof of an upper bound. A ``sharp`` one remembers that no layer raises the rank."""
    if family.activation.name == "maxout":
        raise Unsupported("the regions of maxout neurons")
    own, inputs, _ = goal.args
    runs = [each for run in family.runs for each in (_single_layers(run) if sharp else [run])]
    amount, splits = _splits(family, runs, inputs, sharp, scope)
    proof = f"(Splits.{UPPER[goal.op]} (Splits.relist {splits} {own.args[2]} (by rebracket)))"
    return carried(Shown(e.applied(goal.op, own, inputs, amount), proof), goal, scope, ratio, steps)


def witness(net: Net, family: Family, points: Sequence[Sequence[Fraction]], linear: bool) -> Shown:
    """What the network shows. Lean has the inputs from the last, and the regions rising."""
    inputs = whole(family.inputs)
    corners = [[Fraction(j == i) for j in reversed(range(inputs))] for i in range(inputs + 1)]

    def key(point: Sequence[Fraction]) -> tuple[Fraction | bool, ...]:
        region = region_at(net, point)
        if linear:
            return tuple(height(region.output, corner) for corner in corners)
        bits = iter(region.pattern)
        layers = [[next(bits) for _ in range(width)] for width, _ in family.layers()]
        return tuple(bit for each in reversed(layers) for bit in each)

    chosen = [point[::-1] for _, point in sorted({key(point): point for point in points}.items())]
    own, count = architecture(Letters({}), family), e.cast(e.number(len(chosen), NAT))
    name = "LinearRegionsAttained" if linear else "RegionsAttained"
    says = e.applied(name, own, e.number(inputs, NAT), count)
    theorem = "Weights.linearRegions" if linear else "Weights.regions"
    proof = f"{theorem} {weights(net, family)} {e.listed(*map(rationals, chosen))}"
    return Shown(says, f"(show {says.text} from {proof} (by decide +kernel))")
