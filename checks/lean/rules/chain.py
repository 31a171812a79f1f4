"""The rule ``chain``. The library has its own construction, and needs none of the certificate."""

from checks.lean import expressions as e
from checks.lean.expressions import Expr
from checks.lean.rules.fitting import carried
from checks.lean.scope import Scope, Shown
from checks.verifier.kernel.statements import Reaches
from checks.verifier.rules.citing import one_layer
from checks.verifier.rules.pieces.chain import Chain


def export(rule: Chain, statement: Reaches, goal: Expr, scope: Scope) -> str:
    layer = one_layer(statement.networks)
    width, chain = scope.letters.size(layer.width), scope.letters.size(layer.chain)
    family = e.record(e.word(".linked"), e.word(".relu"), e.listed(e.record(width, chain)))
    says = e.applied("Attains", family, e.cast(width) * (e.cast(width) + 1) / 2 + 1)
    proof = f"(attains_chain (K := K) {width} {chain} {scope.show(width <= chain)})"
    return carried(Shown(says, proof), goal, scope)
