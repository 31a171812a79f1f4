"""Carrying a statement over to another architecture, another measure and another number."""

from checks.lean import expressions as e
from checks.lean.architectures import shape
from checks.lean.arithmetic.values import value
from checks.lean.expressions import INDEX, NAT, Expr, Unsupported
from checks.lean.formulas import product
from checks.lean.scope import Scope, Shown
from checks.verifier.formulas.terms import ONE, Term
from checks.verifier.rules.citing import Steps

UPPER_BOUNDS = ("AtMost", "AtMostWithin", "RegionsAtMost", "LinearRegionsAtMost")
_OF_THE_WHOLE_LINE = ("Sawtooth", "Universal")  # further layers would spoil these
_ON_THE_LINE = {"AtMostOn": "AtMost", "AttainsOn": "Attains"}
_KINDS_WITHIN = {
    ".feedforward": (".linked", ".dense", ".densenet"),
    ".linked": (".feedforward", ".dense"),
}
# What each statement implies, by which lemma, and whether that needs a positive number.
_WEAKER = {
    "Sawtooth": ("Crossings", "Sawtooth.crossings", False),
    "Crossings": ("Sloped", "Crossings.sloped", True),
    "Sloped": ("Attains", "Sloped.attains", False),
    "Universal": ("UniversalOnIntervals", "Universal.onIntervals", False),
}


def _layerwise(inner: Expr, outer: Expr, scope: Scope) -> str:
    """The proof that each layer of the inner architecture has room in that of the outer."""
    (kind, activation, layers), (other, same, more) = inner.args, outer.args
    if activation != same or other.name not in (kind.name, *_KINDS_WITHIN.get(kind.name, ())):
        raise Unsupported(f"reading {kind.text} {activation.text} as {other.text} {same.text}")
    small, large = shape(layers), shape(more)

    def group(of: Expr, chain: Expr) -> Expr:
        linked = chain if of.name == ".linked" else e.number(1, NAT)
        return e.applied("min", linked, small.width, sort=NAT)

    def each(layer: Scope) -> str:
        widths = layer.show(small.width <= large.width)
        chains = group(kind, small.chain).equals(group(other, large.chain))
        ties = ".inl rfl" if other.name == ".dense" else f".inr {layer.show(chains)}"
        return f"And.intro {widths} ({ties})"

    return scope.for_layers(small.depth, each)


def _is_deeper(inner: Expr, outer: Expr, scope: Scope) -> bool:
    small, large = shape(inner.args[2]), shape(outer.args[2])
    return not scope.holds(small.depth.equals(large.depth))


def within(inner: Expr, outer: Expr, scope: Scope) -> str:
    """The proof that the outer architecture computes all that the inner does."""
    if inner == outer:
        return "Within.refl"
    return f"(Shape.within {padding(inner, outer, scope)})"


def padding(inner: Expr, outer: Expr, scope: Scope) -> str:
    """The arguments that show the outer architecture to be the inner, with room to spare."""
    kinds = f"(kind := {inner.args[0]}) (kind' := {outer.args[0]})"
    small, large = shape(inner.args[2]), shape(outer.args[2])
    layerwise, depths = _layerwise(inner, outer, scope), scope.show(small.depth.equals(large.depth))
    return f"{kinds} (by decide) {small.proof} {large.proof} {depths} {layerwise}"


def locally(inner: Expr, outer: Expr, scope: Scope) -> str:
    """The same on each bounded interval, where the outer architecture may be deeper."""
    if not _is_deeper(inner, outer, scope):
        return f"(Within.locally (A := {inner}) {within(inner, outer, scope)})"
    kinds = f"(kind := {inner.args[0]}) (kind' := {outer.args[0]})"
    small, large = shape(inner.args[2]), shape(outer.args[2])
    layerwise, depths = _layerwise(inner, outer, scope), scope.show(small.depth <= large.depth)
    wide = scope.for_layers(large.depth, lambda layer: layer.show(large.width >= 1))
    shapes = f"{small.proof} {large.proof}"
    return f"(Shape.locally {kinds} (by decide) {shapes} {depths} {layerwise} {wide})"


def _room(interval: Expr) -> str:
    """The arguments that show an interval to have some length."""
    ends = [value(part) for side in e.inside(interval) if side.op == "≤" for part in side.args]
    known = [end for end in ends if end is not None]
    low, high = known if len(known) == 2 else (known[0] - 1, known[0])
    if ends[0] is not None and len(known) == 1:
        low, high = low + 1, high + 1
    return f"(low := {e.number(low)}) (high := {e.number(high)}) (by grind) (by grind)"


def on_the_line(lemma: Shown) -> Shown:
    """A count on an interval as one on the line, which is the same where weights are free."""
    if lemma.says.op not in _ON_THE_LINE:
        return lemma
    room = _room(lemma.says.args[1]) if lemma.says.op == "AtMostOn" else ""
    says = e.applied(_ON_THE_LINE[lemma.says.op], lemma.architecture, lemma.amount)
    return Shown(says, f"({lemma.says.op}.line {lemma.proof} {room})")


def weakened(lemma: Shown, predicate: str, scope: Scope) -> Shown:
    """The lemma, about a measure that its own implies."""
    lemma = on_the_line(lemma)
    while lemma.says.op != predicate:
        if lemma.says.op not in _WEAKER:
            raise Unsupported(f"getting {predicate} from {lemma.says.op}")
        weaker, name, positive = _WEAKER[lemma.says.op]
        proof = [name, lemma.proof, *([scope.show(lemma.amount > 0)] if positive else [])]
        lemma = Shown(e.applied(weaker, *lemma.says.args), f"({' '.join(proof)})")
    return lemma


def _neurons(layers: Expr) -> tuple[Expr, str]:
    """How many neurons the layers have, and the proof."""
    if layers.op == "++":
        (a, first), (b, second) = map(_neurons, layers.args)
        return a + b, f"(neurons_append {first} {second})"
    if layers.op == "layers":
        count, (each,) = layers.args[0], layers.args[1].args
        if INDEX in e.inside(each):
            raise Unsupported("a budget for layers that vary")
        return count * each.args[0], f"(neurons_repeated {count} {each})"
    total = e.number(0, NAT)
    for each in reversed(layers.args):
        total = each.args[0] + total
    return total, f"(rfl : neuronCount {layers} = {total})"


def _from_budget(lemma: Shown, architecture: Expr, scope: Scope) -> Shown:
    depth, neurons, amount = lemma.says.args
    layers, (count, counted) = shape(architecture.args[2]), _neurons(architecture.args[2])
    fit = f"{scope.show(layers.depth <= depth)} {scope.show(e.cast(count) <= neurons)}"
    proof = f"(AtMostWithin.atMost {lemma.proof} {layers.proof} {counted} {fit})"
    return Shown(e.applied("AtMost", architecture, amount), proof)


def _to_budget(lemma: Shown, goal: Expr, scope: Scope) -> Shown:
    sizes = zip(goal.args[:2], lemma.says.args[:2], strict=True)
    smaller = " ".join(scope.show(ours <= theirs) for ours, theirs in sizes)
    says = e.applied(goal.op, *goal.args[:2], lemma.amount)
    return Shown(says, f"(AtMostWithin.less {lemma.proof} {smaller})")


def moved(lemma: Shown, architecture: Expr, scope: Scope) -> Shown:
    """The lemma, about fewer networks if it is an upper bound, and else about more."""
    name, own = lemma.says.op, lemma.architecture
    if name == "AtMostWithin":
        return _from_budget(lemma, architecture, scope)
    if own == architecture:
        return lemma
    if "Regions" in name:
        raise Unsupported("carrying regions over to another architecture")
    inner, outer = (architecture, own) if name in UPPER_BOUNDS else (own, architecture)
    if name not in _OF_THE_WHOLE_LINE and _is_deeper(inner, outer, scope):
        proof = f"({name}.locally {lemma.proof} {locally(inner, outer, scope)})"
    else:
        proof = f"({name}.within {lemma.proof} {within(inner, outer, scope)})"
    return Shown(e.applied(name, architecture, lemma.amount), proof)


def carried(lemma: Shown, goal: Expr, scope: Scope, ratio: Term = ONE, steps: Steps = ()) -> str:
    """The proof of the goal, from a lemma that says at least as much."""
    if goal.op in _ON_THE_LINE:
        family, interval, amount = goal.args
        proof = carried(
            lemma, e.applied(_ON_THE_LINE[goal.op], family, amount), scope, ratio, steps
        )
        if goal.op == "AtMostOn":
            return f"(AtMost.on {proof} {interval})"
        return f"(Attains.on (D := {interval}) {proof} {_room(interval)})"
    if goal.op == lemma.says.op == "AtMostWithin":
        lemma = _to_budget(lemma, goal, scope)
    elif (goal.op, lemma.says.op) == ("AtMost", "AtMostWithin"):
        lemma = moved(lemma, goal.args[0], scope)
    else:
        lemma = moved(weakened(lemma, goal.op, scope), goal.args[0], scope)
    if "Regions" in goal.op and lemma.says.args[1] != goal.args[1]:
        raise Unsupported("carrying regions over to another number of inputs")
    ours, theirs = lemma.amount, goal.args[-1]
    if ours == theirs:
        return lemma.proof
    enough = compared(ours, theirs, goal.op in UPPER_BOUNDS, scope, ratio, steps)
    return f"({goal.op}.mono {lemma.proof} {enough})"


def _varying_product(formula: Expr) -> Expr | None:
    products = (part for part in e.inside(formula) if part.op == "prod")
    found = {p for p in products if INDEX in e.inside(p.args[1]) and value(p.args[0]) is None}
    if len(found) > 1:
        raise Unsupported("several products over the layers in one formula")
    return found.pop() if found else None


def compared(
    ours: Expr, theirs: Expr, at_most: bool, scope: Scope, ratio: Term = ONE, steps: Steps = ()
) -> str:
    """The proof that ours is at most theirs, or else at least.

    Products over the layers are compared factor by factor, up to the ratio.
    """
    small, large = (ours, theirs) if at_most else (theirs, ours)
    found = [_varying_product(small), _varying_product(large)]
    if some := found[0] or found[1]:
        low, high = (each or product(some.args[0], e.number(1)) for each in found)
        (count, f), (again, g) = low.args, high.args
        scale, x, y = scope.letters.term(ratio), f.args[0], g.args[0]
        if at_most:
            name, says, y = "prod_le_scaled", low <= scale**count * high, scale * y
        else:
            name, says, x = "scaled_prod_le", scale**count * low <= high, scale * x
        each = scope.for_layers(count, lambda layer: layer.show((x > 0) & (x <= y)))
        positive = scope.for_layers(count, lambda layer: layer.show(f.args[0] > 0))
        same = scope.show(count.equals(again))
        scope = scope.knowing(
            says, f"(Arithmetic.{name} {count} {again} {scale} {f} {g} {same} {each})"
        )
        scope = scope.knowing(low > 0, f"(Arithmetic.prod_pos {count} {f} {positive})")
    return scope.show(small <= large, steps)
