"""Forge whole proofs, and hold each statement that the verifier accepts against the oracle."""

import json
import signal
from contextlib import contextmanager
from functools import cache
from itertools import chain
from typing import NamedTuple
from unittest.mock import patch

from checks.verifier import VERSION, Invalid, Solver, Unsettled, verify
from checks.verifier.kernel import checker
from checks.verifier.solving import arithmetic
from checks.verifier.upgrade.version_1 import upgraded_proof
from forging import STORED
from forging.moves import Forger, places
from forging.oracle import judge

SOLVER_SECONDS, CPU_SECONDS = 0.5, 2


class Outcome(NamedTuple):
    """``result`` is refused, unsettled, fault, or else what the oracle says, or unread."""

    result: str
    theorem: dict
    cause: str = ""


class _OutOfTime(BaseException):
    pass


@cache
def stored_theorems():
    """The stored certificates and their lemmas, in the current format."""
    theorems = {}
    for path in sorted(STORED.rglob("*.json")):
        data = json.loads(path.read_bytes())
        whole = {"statement": data["statement"], "proof": data["proof"]}
        if data["version"] == 1:
            whole["proof"] = upgraded_proof(data["statement"], data["proof"])
        for part in [whole, *(holder for holder, key in places(whole) if key == "statement")]:
            theorem = {"statement": part["statement"], "proof": part["proof"]}
            theorems[json.dumps(theorem)] = theorem
    return list(theorems.values())


@contextmanager
def _hurried():
    """Each condition is put to the solver once, with the least effort. Its answers are kept."""
    prove, refusals = checker.prove, {}

    def remembered(solver, *question):
        if question not in refusals:
            try:
                refusals[question] = prove(solver, *question)
            except (Invalid, Unsettled) as error:
                refusals[question] = type(error)
        if refusals[question]:
            raise refusals[question]

    def interrupt(*_):
        raise _OutOfTime

    handler = signal.signal(signal.SIGPROF, interrupt)
    try:
        with (
            patch.object(checker, "prove", remembered),
            patch.object(arithmetic, "EFFORTS", (20_000,)),
        ):
            yield
    finally:
        signal.signal(signal.SIGPROF, handler)


def _outcome(theorem):
    certificate = {"format": "depthsep-certificate", "version": VERSION, **theorem}
    try:
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
        try:
            verify(certificate, Solver(SOLVER_SECONDS)).sentence()
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    except Invalid:
        return Outcome("refused", theorem)
    except (Unsettled, _OutOfTime):
        return Outcome("unsettled", theorem)
    except Exception as error:
        if "_OutOfTime" in str(error):  # z3's bindings wrap what interrupts them
            return Outcome("unsettled", theorem)
        return Outcome("fault", theorem, repr(error))
    try:
        return Outcome(judge(theorem), theorem)
    except Exception as error:
        return Outcome("unread", theorem, repr(error))


def forged(seed):
    """The outcomes of distinct forged theorems, without end.

    The seed 0 starts with the margins of the stored ones.
    """
    forger, seen = Forger(seed), {json.dumps(each) for each in stored_theorems()}
    for theorem in stored_theorems():
        forger.keep(theorem)
    with _hurried():
        margins = chain.from_iterable(map(forger.margins, stored_theorems() if seed == 0 else []))
        for theorem in chain(margins, iter(forger.theorem, None)):
            if (text := json.dumps(theorem)) in seen:
                continue
            seen.add(text)
            outcome = _outcome(theorem)
            if outcome.result == "held":
                forger.keep(theorem)
            yield outcome
