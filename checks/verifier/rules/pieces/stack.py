"""The rule ``stack``: what is shown of each block of layers multiplies along the stack."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace

from checks.verifier.errors import Invalid, require
from checks.verifier.formulas.terms import (
    ONE,
    Letter,
    Term,
    is_whole,
    over_layers,
    product,
    substitute,
    varying,
)
from checks.verifier.formulas.values import folded
from checks.verifier.kernel.checker import Holds, Obligation, Rule
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.families import Family, Run
from checks.verifier.kernel.scope import Scope
from checks.verifier.kernel.statements import AtMost, Measure, Reaches
from checks.verifier.rules.citing import ANY_FAMILY, Citation, Steps, compare, family_of
from checks.verifier.rules.fitting import fits
from checks.verifier.rules.logic.specialise import is_stronger


@dataclass(frozen=True)
class Part:
    """A block that a ``lemma`` is about, standing once or so many ``times``.

    If the lemma is cited at letters that vary, the block is one layer, and stands once for each.
    """

    lemma: Citation
    times: Term | None = None

    def layers(
        self, claim: AtMost | Reaches, scope: Scope, needed: Measure
    ) -> Generator[Obligation, None, tuple[Family, Term]]:
        """The layers of this part, and the factor that they contribute."""
        varies = bool(varying(*self.lemma.at.values()))
        # Within one layer, a letter that varies is a letter like any other.
        names = sorted(varying(scope, *self.lemma.at.values()))
        held = {name: Letter(f"__{name}_held") for name in names}
        inside = substitute(scope.each_layer, held) if varies else scope.fixed
        at = {name: substitute(formula, held) for name, formula in self.lemma.at.items()}
        lemma = yield from replace(self.lemma, at=at).use(type(claim), Scope(inside, inside))
        block = lemma.networks
        if not isinstance(block, Family) or varying(lemma):
            raise Invalid("a block must be a family whose layers do not vary")
        require(
            isinstance(lemma, AtMost) or is_stronger(lemma.measure, needed),
            f"a block must count {needed}",
        )
        yield Holds(lemma.amount >= 1, inside)
        if self.times is None:
            require(not varies, "a block that varies must be repeated")
            return block, lemma.amount
        require(not varying(self.times), "the number of blocks must not vary")
        require(
            len({(run.width, run.chain) for run in block.runs}) == 1,
            "a repeated block must have like layers",
        )
        yield Holds(is_whole(self.times) & (self.times >= 0), scope.fixed)
        if varies:
            require(block.depth() == ONE, "a block that varies must be one layer")
            yield Holds(self.times.equals(scope.repeats), scope.fixed)
        freed = {letter.name: Letter(name) for name, letter in held.items()}
        count = self.times if block.depth() == ONE else folded(block.depth() * self.times)
        run, factor = substitute((replace(block.runs[0], count=count), lemma.amount), freed)
        require(not varying(substitute(block.activation, freed)), "the activation must not vary")
        return replace(block, runs=(run,)), over_layers(factor, self.times)


def _as_stacked(family: Family, kind: str, measure: Measure) -> Family:
    """One dense layer is a DenseNet of single neurons whose output lacks only a multiple of x."""
    dense_layer = family.kind == "dense" and family.depth() == ONE and len(family.runs) == 1
    if dense_layer and (kind, measure) == ("densenet", "pieces") and not varying(family):
        return replace(family, kind=kind, runs=(Run(ONE, ONE, family.runs[0].width),))
    return family


@dataclass(frozen=True)
class Stack(Rule[AtMost | Reaches]):
    """The ``parts`` make up the layers, in order.

    For a lower bound, each block must sweep across what the next one does: it counts sign changes,
    or laps for a sawtooth. The last may count sloped pieces, if pieces are all that is claimed.
    """

    name = "stack"
    accepts = ANY_FAMILY | {"AtMost", "Reaches", "measure", "varying"}
    cites = accepts | {"inputs"}

    parts: tuple[Part, ...]
    ratio: Term = ONE
    steps: Steps = ()

    def obligations(self, statement: AtMost | Reaches) -> Iterator[Obligation]:
        scope, family = Scope.of(statement), family_of(statement.networks)
        measure = statement.measure if isinstance(statement, Reaches) else "pieces"
        blocks, factors = [], []
        for place, part in enumerate(self.parts, 1):
            is_last = place == len(self.parts) and part.times is None
            least: Measure = "sloped" if is_last else "crossings"
            needed = measure if is_stronger(measure, least) else least
            block, factor = yield from part.layers(statement, scope, needed)
            blocks.append(block)
            factors.append(factor)
        require(
            len({(b.kind, b.activation, b.inputs) for b in blocks}) == 1,
            "the blocks must be of one kind",
        )
        runs = tuple(run for block in blocks for run in block.runs)
        varies = [part for part in self.parts if varying(*part.lemma.at.values())]
        require(len(varies) <= 1, "only one part may vary")
        stacked = replace(blocks[0], runs=runs, repeats=scope.repeats)
        ours = _as_stacked(family, stacked.kind, measure)
        yield Fact.COMPOSITION
        if isinstance(statement, AtMost):
            yield from fits(ours, stacked, scope)
        else:
            yield from fits(stacked, ours, scope)
        relation = "<=" if isinstance(statement, AtMost) else ">="
        yield from compare(
            product(*factors), relation, statement.amount, scope, self.ratio, self.steps
        )
