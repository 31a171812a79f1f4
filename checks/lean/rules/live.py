"""The sharp count of the rule ``forms``: pieces and live pieces, from layer to layer."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from checks.lean import expressions as e
from checks.lean.architectures import joined, repeated, with_layers
from checks.lean.arithmetic.values import value
from checks.lean.expressions import FIELD, INDEX, NAT, Expr
from checks.lean.formulas import Letters
from checks.lean.scope import Scope, Shown
from checks.verifier import Invalid
from checks.verifier.rules.pieces.forms import MAX_UNROLLED, Forms

PIECES, LIVE = e.variable("pieces", FIELD), e.variable("live", FIELD)
_SKIPS = (".residual", ".densenet")


class Cut(NamedTuple):
    """Into how many pieces and live pieces one layer cuts a line, with the proof."""

    pieces: Expr
    live: Expr
    proof: str
    clips: bool = False
    counts: str = "Sharp"  # the library's predicate

    def after(self, before: str) -> str:
        """The proof of the counts with this layer, from that without."""
        name = "one_relu (by decide)" if self.clips else "layer"
        return f"({self.counts}.{name} {before} {self.proof})"


class State(NamedTuple):
    """The counts after some layers, with their proof."""

    layers: Expr
    pieces: Expr
    live: Expr
    proof: str

    def counts_after(self, cut: Cut) -> tuple[Expr, Expr]:
        pieces = self.pieces + (cut.pieces - 1) * self.live
        if cut.clips:
            most = e.cast(e.applied("floor", self.pieces * 3 / 2, sort=e.INT)) + 1
            pieces = e.applied("minimum", pieces, most, sort=FIELD)
        return pieces, self.live * cut.live


def is_single(architecture: Expr, layer: Expr) -> bool:
    """Whether all that the layer hands on is one neuron."""
    return architecture.args[0].name not in _SKIPS and layer.args[0] == e.number(1, NAT)


def _never_falls(activation: Expr) -> bool:
    return activation.name.startswith(".leaky") and "-" not in activation.name


def _cut(bound: Shown, clip: bool) -> Cut:
    kind, activation, layers = bound.architecture.args
    single = is_single(bound.architecture, layers.args[0])
    if _never_falls(activation):
        if not single:
            return Cut(
                bound.amount, bound.amount, f"(AtMost.magnifies {bound.proof})", counts="Magnifies"
            )
        sizes = f"{kind} {activation.name.removeprefix('.leaky ')} {layers.args[0].args[1]}"
        proof = f"(magnifies_leaky (K := K) {sizes} (by decide +kernel) (by decide))"
        return Cut(e.number(2), e.number(1), proof, counts="Magnifies")
    if single and activation.name == ".hardtanh":
        proof = f"(live_hardtanh (K := K) {kind} {layers.args[0].args[1]} (by decide))"
        return Cut(e.number(3), e.number(1), proof)
    if activation.name != ".relu" or kind.name in _SKIPS:
        return Cut(bound.amount, bound.amount, f"(AtMost.live {bound.proof})")
    patterns = e.number(2) ** layers.args[0].args[0] - 1
    live = e.applied("minimum", bound.amount, patterns, sort=FIELD)
    return Cut(bound.amount, live, f"(AtMost.live_relu {bound.proof} (by decide))", clip and single)


def _after_layer(state: State, layer: Expr, cut: Cut, scope: Scope) -> State:
    counts, proof = state.counts_after(cut), cut.after(state.proof)
    short = [each if (fixed := value(each)) is None else e.number(fixed) for each in counts]
    enough = " ".join(scope.show(old <= new) for old, new in zip(counts, short, strict=True))
    named = f"(Q := {short[0]}) (T := {short[1]})"
    layers = joined(state.layers, e.listed(layer))
    return State(layers, short[0], short[1], f"({cut.counts}.mono {named} {proof} {enough})")


def _through_run(
    rule: Forms, state: State, count: Expr, layer: Expr, cut: Cut, scope: Scope
) -> tuple[str, State, Scope]:
    """The start of a proof that names the counts after the run, and what is then known."""

    def invariant(done: Expr, pieces: Expr, live: Expr) -> Expr:
        if rule.invariant is None:
            raise Invalid("repeated layers need an invariant")
        own = {"_j": done, "_pieces": pieces, "_live": live}
        return Letters({**scope.letters.meanings, **own}).condition(rule.invariant)

    def step(inside: Scope) -> str:
        after = invariant(INDEX + 1, *State(layer, PIECES, LIVE, "").counts_after(cut))
        kept = inside.knowing(before, "holds").show(after)
        return f"fun _ pieces live sharp holds => ⟨_, _, {cut.after('sharp')}, {kept}⟩"

    before = invariant(INDEX, PIECES, LIVE)
    start = scope.show(invariant(e.number(0, NAT), state.pieces, state.live))
    opens = (
        "let ⟨pieces, live, sharp, holds⟩ := "
        f"({cut.counts}.repeated {state.proof} {count} {e.of_layer(layer)} "
        f"(fun i (pieces live : K) => {before.text}) {start} {scope.for_layers(count, step)}); "
    )
    after = State(joined(state.layers, repeated(count, layer)), PIECES, LIVE, "sharp")
    return opens, after, scope.knowing(invariant(count, PIECES, LIVE), "holds")


def sharp_bound(
    rule: Forms,
    architecture: Expr,
    runs: Sequence[tuple[Expr | None, Expr]],
    one_layer: Callable[[Expr], Shown],
    scope: Scope,
    *,
    clip: bool,
) -> tuple[str, Shown, Scope]:
    """The start of a proof, the bound that follows, and the scope in which it does."""
    kind, activation, _ = architecture.args
    one, start = e.number(1), ""
    counts = "Magnifies" if _never_falls(activation) else "Sharp"
    state = State(e.listed(), one, one, f"({counts}.nil (K := K) {kind} {activation})")
    for count, layer in runs:
        cut, times = _cut(one_layer(layer), clip), 1 if count is None else value(count)
        if count is not None and (
            times is None or times > MAX_UNROLLED or INDEX in e.inside(layer)
        ):
            opens, state, scope = _through_run(rule, state, count, layer, cut, scope)
            start += opens
            continue
        for _ in range(int(times or 0)):
            state = _after_layer(state, layer, cut, scope)
    amount = e.applied("minimum", state.pieces, state.live * 2 + 1, sort=FIELD)
    amount = amount if counts == "Sharp" else state.pieces
    says = e.applied("AtMost", with_layers(architecture, state.layers), amount)
    return start, Shown(says, f"(show {says.text} from {counts}.atMost {state.proof})"), scope
