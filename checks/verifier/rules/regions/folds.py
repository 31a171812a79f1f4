"""The rule ``folds``: lower bounds on linear regions, from networks of one input."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from checks.verifier.errors import require
from checks.verifier.exact.polyline import Line
from checks.verifier.formulas.terms import (
    FALSE,
    ONE,
    TRUE,
    Condition,
    Product,
    Term,
    is_whole,
    term,
    varying,
)
from checks.verifier.kernel.checker import Holds, Obligation, Rule
from checks.verifier.kernel.facts import Fact
from checks.verifier.kernel.families import KINDS, Family, Run
from checks.verifier.kernel.scope import Scope
from checks.verifier.kernel.statements import Reaches
from checks.verifier.rules.citing import (
    ANY_FAMILY,
    Block,
    Citation,
    Steps,
    compare,
    family_of,
    one_layer,
)
from checks.verifier.rules.fitting import fits
from checks.verifier.rules.logic.specialise import is_stronger
from checks.verifier.rules.regions.sums import bundles, termwise


@dataclass(frozen=True)
class Folds(Rule[Reaches]):
    """A network that the lemma ``fold`` gives is run on each of so many ``axes``, side by side.

    If nothing follows, the sum of the results has a region for each choice of one piece an axis.
    Otherwise the last layer holds ``copies`` of a ``block``. Each reads the results in a generic
    direction, and so bends along a bundle of parallel hyperplanes. All cells of the bundles have
    different affine maps, and meet a small cube. Each choice of one sign change an axis is a box
    that is mapped onto the cube, and so holds all cells once more.

    Cells of two boxes are joined only if they are flat, since a fold turns between the boxes. So
    none are joined if each flat cell is bounded, and lies inside the cube.
    """

    name = "folds"
    accepts = ANY_FAMILY | {"Reaches", "inputs", "linear", "varying"}
    cites = ANY_FAMILY | {"Reaches", "measure", "varying"}

    axes: Term
    fold: Citation | None = None
    block: Block | None = None
    copies: Term = ONE
    termwise: bool = False
    steps: Steps = ()

    def obligations(self, statement: Reaches) -> Iterator[Obligation]:
        scope, family = Scope.of(statement), family_of(statement.networks)
        require(not varying(self.axes, self.copies), "the axes and the copies must not vary")
        yield Fact.FOLDS
        yield Holds(
            is_whole(self.axes) & (self.axes >= 1) & (self.axes <= family.inputs), scope.fixed
        )
        parts: list[tuple[Family, Term]] = []
        boxes = cells = term(1)
        if self.fold is not None:
            lemma = yield from self.fold.use(Reaches, scope)
            turns = self.block is None or is_stronger(lemma.measure, "crossings")
            require(turns, "a fold must count sign changes")
            yield from compare(lemma.amount, ">=", ONE, scope)
            parts.append((family_of(lemma.networks), self.axes))
            boxes = _raised(lemma.amount, self.axes)
        if self.block is not None:
            lines = self.block.function().lines
            one_layer(self.block.architecture)
            require(len(set(lines)) == len(lines) > 1, "a block needs pieces on different lines")
            require(not varying(statement, boxes, *parts), "with a block, the layers must not vary")
            apart = (boxes <= 1) | _flat_cells_are_bounded(lines, self.copies, self.axes)
            if not statement.linear:  # activation regions are convex, so no two boxes share one
                apart |= family.inputs >= 2
            yield Holds(is_whole(self.copies) & (self.copies >= 1) & apart, scope.fixed)
            parts.append((self.block.architecture, self.copies))
            cells = bundles(self.copies, term(len(lines) - 1), self.axes)
        yield from _side_by_side(parts, family, scope)
        if self.termwise:
            yield termwise(statement.amount, boxes * cells, scope)
        else:
            yield from compare(boxes * cells, ">=", statement.amount, scope, ONE, self.steps)


def _flat_cells_are_bounded(lines: Sequence[Line], copies: Term, axes: Term) -> Condition:
    """On a flat cell each copy is flat, so the cell lies in one strip or half-space for each."""
    is_flat = [slope == 0 for slope, _ in lines]
    if not any(is_flat):
        return TRUE
    if is_flat[0] and is_flat[-1]:
        return FALSE
    return copies > axes if is_flat[0] or is_flat[-1] else copies >= axes


def _raised(amount: Term, axes: Term) -> Term:
    """A power. Of a product over the layers, it is the product of the powers."""
    if isinstance(amount, Product):
        return replace(amount, factor=amount.factor**axes)
    return amount**axes


def _side_by_side(
    parts: list[tuple[Family, Term]], family: Family, scope: Scope
) -> Iterator[Obligation]:
    """The family has room for so many copies of each part, one part after the other."""
    require(len({(part.kind, part.activation) for part, _ in parts}) == 1, "expected like parts")
    runs = []
    for part, copies in parts:
        for run in part.runs:
            if KINDS[part.kind].ties == "previous":  # no link may run from one copy to the next
                yield Holds(copies.equals(1) | (run.width % run.chain).equals(0), scope.of_run(run))
            chain = run.width * copies if KINDS[part.kind].ties == "all" else run.chain
            runs.append(Run(run.width * copies, chain, run.count))
    yield from fits(replace(parts[0][0], runs=tuple(runs), inputs=family.inputs), family, scope)
