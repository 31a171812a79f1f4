"""The exporter of each rule.

It takes the certificate's proof, the statement, the goal in Lean and the scope, and returns a Lean
term on one line. If the statement has letters, they and its hypotheses are already in the scope,
and the goal is its conclusion.
"""

from collections.abc import Callable
from typing import Any

from checks.lean.expressions import Expr
from checks.lean.rules import (
    arithmetic,
    case_tree,
    cells,
    chain,
    conflict,
    evaluate,
    forms,
    integral,
    iterate,
    knots,
    periodic,
    recurrence,
    separation,
    specialise,
    stack,
    stretches,
    substitution,
    tally,
    unroll,
)
from checks.lean.scope import Scope

EXPORTERS: dict[str, Callable[[Any, Any, Expr, Scope], str]] = {
    "arithmetic": arithmetic.export,
    "chain": chain.export,
    "case-tree": case_tree.export,
    "cells": cells.export,
    "conflict": conflict.export,
    "evaluate": evaluate.export,
    "forms": forms.export,
    "iterate": iterate.export,
    "periodic": periodic.export,
    "separation": separation.export,
    "integral": integral.export,
    "knots": knots.export,
    "recurrence": recurrence.export,
    "specialise": specialise.export,
    "stack": stack.export,
    "stretches": stretches.export,
    "substitution": substitution.export,
    "tally": tally.export,
    "unroll": unroll.export,
}
