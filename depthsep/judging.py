"""The commands ``audit``, ``refute`` and ``verify`` as functions."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import theorems
from checks import verifier
from checks.audit.claims_file import as_source
from checks.audit.running import SECONDS_A_CLAIM
from checks.audit.verifying import read_certificate
from checks.reviewing import review, review_one
from graphs.disk import PathLike
from graphs.errors import located
from graphs.limits import MAX_SOLVER_SECONDS, check_seconds

if TYPE_CHECKING:
    from checks.audit.verdicts import Finding
    from graphs.convert import Graph
    from theorems.claim import Claim


def audit(
    claims: PathLike | Claim | Sequence[Claim] | None = None,
    *,
    only: str | Sequence[str] = (),
    out: PathLike | None = None,
    timeout: float = SECONDS_A_CLAIM,
    jobs: int | None = None,
    lean: PathLike | None = None,
) -> list[Finding]:
    """Judge a claims file, a list of claims, or the built-in claims, for ``timeout`` seconds each.

    A finding has the claim's ``id``, the verdicts ``statement`` and ``construction``, a
    ``summary`` and a ``certificate``. ``out`` is a folder for the certificates and the report,
    and ``lean`` that of a Lean run, whose theorems the report then shows.

    >>> from depthsep import AtMost
    >>> [found.statement for found in audit([AtMost("hinges", "feedforward:w", "w + 1")])]
    ['proved']
    """
    prefixes = [only] if isinstance(only, str) else only
    folder, proofs = (None if path is None else Path(path) for path in (out, lean))
    return review(as_source(claims), prefixes, jobs, timeout, folder, lean=proofs)


def refute(
    family: str | Graph,
    at_most: object,
    where: object = None,
    *,
    timeout: float = 60,
    out: PathLike | None = None,
    **keywords: object,
) -> Finding:
    """Prove a bound on the pieces of a whole family, or refute it at the smallest size that fails.

    Further keywords are those of ``AtMost``. A counterexample is the finding's ``witness``.

    >>> refute("residual:1,layers=k", "2*k + 2").statement
    'refuted'
    """
    check_seconds(timeout)
    at_most_claim: Any = theorems.AtMost  # It checks its own arguments.
    claim = at_most_claim("bound", family, at_most, where, timeout=timeout, **keywords)
    return review_one(claim, timeout, None if out is None else Path(out))


def verify(
    certificate: Mapping[str, object] | PathLike,
    solver: verifier.Solver | None = None,
    *,
    timeout: float = 600,
) -> verifier.Verified:
    """Check a certificate, as data or in a file, and return what it shows.

    Raises ``Invalid`` if it is refused, and ``Unsettled`` if z3 needs more than ``timeout``
    seconds for a step. A ``solver`` brings its own limit.
    """
    check_seconds(timeout)
    data: object = certificate
    if isinstance(certificate, str | os.PathLike):
        with located(certificate):
            data = read_certificate(Path(certificate))
    return verifier.verify(data, solver or verifier.Solver(min(timeout, MAX_SOLVER_SECONDS)))
