"""Draw case-tree.svg from the stored proof that widths 2,2 make at most 7 pieces.

python docs/make_case_tree.py

The verifier lists the cases, and each number is the least bound that it accepts for its case.
"""

import json
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from checks.verifier.errors import Invalid
from checks.verifier.kernel.statements import AtMost
from checks.verifier.kernel.wiring import template
from checks.verifier.reading.fields import Fields
from checks.verifier.reading.proofs import Reader
from checks.verifier.rules.pieces.case_tree.cases import Case
from checks.verifier.rules.pieces.case_tree.counting import PIECE, Size
from checks.verifier.rules.pieces.case_tree.graph import Graph
from checks.verifier.rules.pieces.case_tree.rule import CaseTree, Known, Node, TreeCheck
from graphs.drawing.pictures import BLUE, FAINT, GREY, INK, ORANGE, new_figure, save_figure
from theorems.records.table import FOLDER

CERTIFICATE = FOLDER / "feedforward-2-2.at-most-7.json"
PICTURE = Path(__file__).with_name("case-tree.svg")
_WIDTH, _HEIGHT, _ROW = 1.3, 0.55, 1.2  # of a sketch, and the distance between levels


@dataclass(frozen=True)
class Branch:
    """A case, with the certificate's node for it if counting does not close it."""

    pattern: str
    case: Case
    node: Node | None

    def bound(self) -> int:
        """The fewest pieces to which the verifier limits this case."""
        return next(pieces for pieces in count(1) if self._closes(pieces))

    def children(self) -> list["Branch"]:
        """The patterns of the next ReLU that symmetry leaves, less those that are empty."""
        if self.node is None or self.case.relu not in self.case.graph.stages[0]:
            return []
        # Counting closes nothing against a bound of no pieces.
        cases = self._check(0).open_cases(self.case, crossings=1, fewest=0)
        return [
            Branch(name, case, self.node.cases.get(name)) for name, case in cases if case.worlds
        ]

    def _check(self, pieces: int) -> TreeCheck:
        return TreeCheck(self.case.graph, Size(PIECE * pieces, False), {})

    def _closes(self, pieces: int) -> bool:
        node = self.node or Node()
        try:
            return not list(self._check(pieces).check(self.case, node, Known(1), self.pattern))
        except Invalid:
            return False


def root() -> Branch:
    """The whole tree of the stored certificate."""
    stored = json.loads(CERTIFICATE.read_text())
    with Fields({key: stored[key] for key in ("statement", "proof")}, "a theorem") as keys:
        theorem = Reader().theorem(keys)
    assert isinstance(theorem.statement, AtMost) and isinstance(theorem.proof, CaseTree)
    return Branch("", Case.root(Graph(template(theorem.statement.networks))), theorem.proof.tree)


def _heights(states: list[bool]) -> list[float]:
    """A ReLU of x with these states on the cells, at the cells' ends, between 0 and 1."""
    ends, switch = range(len(states) + 1), states.index(not states[0])
    heights = [max(0, switch - end if states[0] else end - switch) for end in ends]
    return [height / max(heights) for height in heights]


def _sketch(axes: Axes, branch: Branch, x: float, y: float) -> None:
    """The decided ReLUs as functions of the input. Cells where all are off are shaded."""
    case, left = branch.case, x - _WIDTH / 2
    step, relus = _WIDTH / len(case.cells), range(1, case.last + 1)
    for place, cell in enumerate(case.cells):
        if not cell and case.last == case.graph.stages[0][-1]:
            axes.add_patch(Rectangle((left + place * step, y), step, _HEIGHT, color=FAINT, lw=0))
    ends = [left + place * step for place in range(len(case.cells) + 1)]
    for relu, colour, dashes in zip(relus, (BLUE, ORANGE), ("-", "--"), strict=False):
        heights = _heights([relu in cell for cell in case.cells])
        line = [y + _HEIGHT * (0.1 + 0.8 * height) for height in heights]
        axes.plot(ends, line, dashes, color=colour, lw=1.5, label=f"$h_{relu}$")
    edge, thickness = (GREY, 0.6) if branch.node is None else (INK, 1.6)
    axes.add_patch(Rectangle((left, y), _WIDTH, _HEIGHT, fill=False, ec=edge, lw=thickness))


def _caption(branch: Branch) -> str:
    bound = f"≤ {branch.bound()} pieces"
    return f"{bound}, given\nat most {branch.node.crossings} crossings" if branch.node else bound


def _grow(axes: Axes, parent: Branch, x: float, y: float, spacing: float) -> None:
    """Draw the cases below the point (x, y)."""
    children = parent.children()
    for place, child in enumerate(children):
        across = x + (place - (len(children) - 1) / 2) * spacing
        top = y - _ROW + _HEIGHT
        axes.plot([x, across], [y, top + 0.22], color=GREY, lw=0.7)
        axes.text(across, top + 0.06, child.pattern, family="monospace", ha="center", color=INK)
        _sketch(axes, child, across, y - _ROW)
        if child.children():
            _grow(axes, child, across, y - _ROW, spacing / 2)
        else:
            axes.text(across, y - _ROW - 0.07, _caption(child), ha="center", va="top", color=INK)


def picture() -> Figure:
    """The tree, with a sketch of each case and its bound on the pieces."""
    figure = new_figure(6.4, 3.3)
    axes = figure.add_subplot()
    axes.set(xlim=(-3.5, 3.5), ylim=(-3, 0.3))
    axes.set_axis_off()
    axes.text(0, 0.08, "all networks of widths 2, 2", ha="center", color=INK)
    _grow(axes, root(), 0, 0, 3.6)
    lines, labels = axes.get_legend_handles_labels()
    named = dict(zip(labels, lines, strict=True))
    axes.legend(named.values(), named.keys(), loc="upper right", frameon=False)
    return figure


if __name__ == "__main__":
    save_figure(picture(), PICTURE)
