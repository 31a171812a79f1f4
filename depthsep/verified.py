"""The searches of ``theorems``, with the same arguments, and answers that have been verified."""

from __future__ import annotations

import functools
import inspect
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, ParamSpec, TypeVar

import theorems
from checks.audit.supervision import Supervisor
from checks.verifier import Solver, Unsettled, verify
from graphs.limits import MAX_SOLVER_SECONDS

if TYPE_CHECKING:
    from theorems.provers.representation.answer import Representation

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

GRACE_SECONDS = 10  # that the check of a proof may take beyond the time limit


def _checking(seconds: float, also: Callable[[object], object] | None, certificate: object) -> None:
    verify(certificate, Solver(min(seconds + GRACE_SECONDS, MAX_SOLVER_SECONDS)))
    if also:
        also(certificate)


def _verifying_as_it_goes(search: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Give a search the verifier as its ``verify``, ahead of any check that the caller gives."""

    @functools.wraps(search)
    def verified(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Answer:
        call = inspect.signature(search).bind(*arguments, **keywords)
        call.apply_defaults()
        given = call.arguments
        given["verify"] = functools.partial(_checking, given["timeout"], given["verify"])
        return search(*call.args, **call.kwargs)

    return verified


def _verifying_afterwards(
    decide: Callable[Arguments, Representation],
) -> Callable[Arguments, Representation]:
    """Check the answer's certificate. If time runs out on that, the answer becomes unknown."""

    @functools.wraps(decide)
    def verified(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Representation:
        call = inspect.signature(decide).bind(*arguments, **keywords)
        call.apply_defaults()
        started = time.monotonic()
        answer = decide(*arguments, **keywords)
        if answer.result == "unknown":
            return answer
        left = max(0, started + call.arguments["timeout"] - time.monotonic())
        try:
            with Supervisor(1, left + GRACE_SECONDS) as supervisor:
                supervisor.run(functools.partial(_checking, left, None, answer.certificate))
        except (TimeoutError, Unsettled):
            reason = "an answer was reached, but it could not be checked in time"
            return answer._replace(result="unknown", reason=reason, network=None, certificate=None)
        return answer

    return verified


maximum = _verifying_as_it_goes(theorems.maximum)
search = _verifying_as_it_goes(theorems.search)
represent = _verifying_afterwards(theorems.represent)

for _function in (maximum, search, represent):
    _function.__module__ = __name__  # so that pickle finds these, and not the unverified ones
