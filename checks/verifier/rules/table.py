"""Every rule that a certificate may use."""

from typing import Any

from checks.verifier.kernel.checker import Rule
from checks.verifier.rules.agreement import Agreement
from checks.verifier.rules.arithmetic import ByArithmetic
from checks.verifier.rules.bends import Bends
from checks.verifier.rules.case_tree.rule import CaseTree
from checks.verifier.rules.cells import Cells
from checks.verifier.rules.chain import Chain
from checks.verifier.rules.clamps import Clamps
from checks.verifier.rules.conflict import Conflict
from checks.verifier.rules.curves import Curves
from checks.verifier.rules.distance import Distance
from checks.verifier.rules.evaluate import Evaluate
from checks.verifier.rules.folds import Folds
from checks.verifier.rules.forms import Forms
from checks.verifier.rules.identities import Identities
from checks.verifier.rules.integral import ByPolynomials
from checks.verifier.rules.iterate import Iterate
from checks.verifier.rules.knots import Knots
from checks.verifier.rules.oscillation import Oscillation
from checks.verifier.rules.partition import Partition
from checks.verifier.rules.periodic import Periodic
from checks.verifier.rules.probes import Probes
from checks.verifier.rules.ranks import Ranks
from checks.verifier.rules.recurrence import ByInvariant
from checks.verifier.rules.separation import ByPieces
from checks.verifier.rules.signs import Signs
from checks.verifier.rules.specialise import Specialise
from checks.verifier.rules.stack import Stack
from checks.verifier.rules.stretches import Stretches
from checks.verifier.rules.substitution import Substitution
from checks.verifier.rules.tally import Pointwise
from checks.verifier.rules.unroll import Unroll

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
