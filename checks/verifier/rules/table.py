"""Every rule that a certificate may use."""

from typing import Any

from checks.verifier.kernel.checker import Rule
from checks.verifier.rules.analysis.cells import Cells
from checks.verifier.rules.analysis.distance import Distance
from checks.verifier.rules.analysis.integral import ByPolynomials
from checks.verifier.rules.analysis.oscillation import Oscillation
from checks.verifier.rules.analysis.recurrence import ByInvariant
from checks.verifier.rules.analysis.stretches import Stretches
from checks.verifier.rules.analysis.tally import Pointwise
from checks.verifier.rules.analysis.unroll import Unroll
from checks.verifier.rules.functions.agreement import Agreement
from checks.verifier.rules.functions.bends import Bends
from checks.verifier.rules.functions.knots import Knots
from checks.verifier.rules.functions.probes import Probes
from checks.verifier.rules.functions.separation import ByPieces
from checks.verifier.rules.functions.substitution import Substitution
from checks.verifier.rules.logic.arithmetic import ByArithmetic
from checks.verifier.rules.logic.conflict import Conflict
from checks.verifier.rules.logic.evaluate import Evaluate
from checks.verifier.rules.logic.specialise import Specialise
from checks.verifier.rules.pieces.case_tree.rule import CaseTree
from checks.verifier.rules.pieces.chain import Chain
from checks.verifier.rules.pieces.clamps import Clamps
from checks.verifier.rules.pieces.curves import Curves
from checks.verifier.rules.pieces.forms import Forms
from checks.verifier.rules.pieces.iterate import Iterate
from checks.verifier.rules.pieces.periodic import Periodic
from checks.verifier.rules.pieces.signs import Signs
from checks.verifier.rules.pieces.stack import Stack
from checks.verifier.rules.regions.folds import Folds
from checks.verifier.rules.regions.identities import Identities
from checks.verifier.rules.regions.partition import Partition
from checks.verifier.rules.regions.ranks import Ranks

_RULES: list[type[Rule[Any]]] = [
    # Logic.
    ByArithmetic,
    Evaluate,
    Specialise,
    Conflict,
    # Upper and lower bounds on counts.
    Forms,
    Curves,
    Clamps,
    CaseTree,
    Signs,
    Stack,
    Periodic,
    Chain,
    Iterate,
    # Regions, with several inputs.
    Ranks,
    Identities,
    Folds,
    Partition,
    # What architectures compute.
    ByPieces,
    Substitution,
    Knots,
    Probes,
    Agreement,
    Bends,
    # Analysis.
    ByInvariant,
    ByPolynomials,
    Pointwise,
    Cells,
    Stretches,
    Oscillation,
    Distance,
    Unroll,
]
RULES = {rule.name: rule for rule in _RULES}
