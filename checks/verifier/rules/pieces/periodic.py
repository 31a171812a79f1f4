"""The rule ``periodic``: one layer of any width, from a tooth that is repeated along the line."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from checks.verifier.errors import require
from checks.verifier.exact.polyline import ONE, ZERO, mix
from checks.verifier.formulas.terms import is_whole
from checks.verifier.kernel.checker import Holds, Obligation, Rule
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.families import ACTIVATIONS, KINDS
from checks.verifier.kernel.meaning import MEASURES
from checks.verifier.kernel.statements import Reaches
from checks.verifier.rules.citing import Block, family_of, one_layer


@dataclass(frozen=True)
class Periodic(Rule[Reaches]):
    """The layer is ``start``, plus ``ratio``**j times ``tooth`` moved right by j * ``shift``.

    The start bends left of ``cut`` only, and each tooth in its own stretch to the right. Two more
    teeth insert one fixed stretch into the graph, and move the rest along and multiply it by
    ``ratio``**2. So from two teeth on, each count is affine in the number of pairs of teeth, and
    six values determine it.
    """

    name = "periodic"
    accepts = frozenset({"Reaches", "measure", "where", *ACTIVATIONS})
    accepts |= {"feedforward", "linked", "residual", "densenet"}

    start: Block
    tooth: Block
    cut: Fraction
    shift: Fraction
    ratio: Fraction = -ONE

    def obligations(self, statement: Reaches) -> Iterator[Obligation]:
        family, layer = family_of(statement.networks), one_layer(statement.networks)
        first, further = self.start.architecture, self.tooth.architecture
        start, tooth, cut, shift = (
            self.start.function(),
            self.tooth.function(),
            self.cut,
            self.shift,
        )
        # Teeth bring no skip of their own. A start that bends has a stream that can take them.
        skips = KINDS[family.kind].skips
        kinds = (family.kind, "feedforward" if skips else family.kind)
        require((first.kind, further.kind) == kinds, "a block is of another kind of architecture")
        require(start.breaks or not skips, "the start must bend")
        require(first.activation == further.activation == family.activation, "activations differ")
        require(len(first.layers()) == len(further.layers()) == 1, "a block must be one layer")
        (base, chain), (step, tooth_chain) = first.layers()[0], further.layers()[0]
        require(base % chain == step % tooth_chain == 0, "a block ends in the middle of a group")
        require(
            chain == tooth_chain and shift > 0, "the chains differ, or the shift is not positive"
        )
        require(all(x <= cut for x in start.breaks), "the start bends after the cut")
        require(tooth.lines[0] == (ZERO, ZERO), "the tooth is not zero on the left")
        require(all(cut <= x <= cut + shift for x in tooth.breaks), "the tooth bends out of place")
        sums = [start]
        for j in range(5):
            sums.append(mix([(ONE, sums[-1]), (self.ratio**j, tooth.shifted(j * shift))]))
        scaled = mix([(self.ratio**2, start.shifted(2 * shift))])
        require(self.ratio and sums[2].lines[-1] == scaled.lines[-1], "the teeth do not repeat")
        bare, *counts = map(MEASURES[statement.measure], sums)
        gain = counts[0] - bare
        require(counts == [bare + n * gain for n in range(1, 6)], "the teeth do not add alike")
        if statement.measure == "laps":
            continues = abs(self.ratio) == 1 and gain == shift and 0 <= cut <= bare and bare >= 1
            require(continues, "the teeth do not continue the sawtooth")
        teeth = (layer.width - base) / step
        yield Fact.PERIODICITY
        yield Holds((teeth >= 0) & is_whole(teeth) & layer.chain.equals(chain), statement.where)
        yield Holds(teeth * gain + bare >= statement.amount, statement.where)
