"""A user's claims as pytest tests."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from checks.audit.claims_file import as_source
from checks.audit.running import SECONDS_A_CLAIM, Audit, audit
from checks.audit.verdicts import Finding
from checks.audit.wording import plain
from graphs.disk import PathLike
from graphs.errors import InputError, shown
from theorems.claim import Claim

if TYPE_CHECKING:
    import pytest

VERDICTS = ("proved", "refuted", "ill-posed", "instances-only", "undecided")


def claim_tests(
    claims: PathLike | Sequence[Claim],
    *,
    expected: Mapping[str, str] | None = None,
    timeout: float = SECONDS_A_CLAIM,
    jobs: int | None = None,
) -> Callable[..., None]:
    """A test for each claim of a file or list. Bind the result to a name that starts with test.

    A test passes if its claim is proved or, where ``expected`` has its id, gets that verdict.
    One audit serves all the tests that were selected.
    """
    import pytest

    source, verdicts = as_source(claims), dict(expected or {})
    for verdict in verdicts.values():
        if verdict not in VERDICTS:
            raise InputError(f"the verdict {shown(verdict)} is none of {', '.join(VERDICTS)}")
    with Audit(source, jobs, timeout) as run:
        names = run.load()
    for name in sorted(verdicts.keys() - set(names)):
        raise InputError(f"a verdict is expected of {shown(name)}, but no claim has that id")
    findings: dict[str, Finding] = {}

    def test(claim_id: str, request: pytest.FixtureRequest) -> None:
        if claim_id not in findings:
            chosen = [
                str(item.callspec.params["claim_id"])
                for item in request.session.items
                if isinstance(item, pytest.Function) and item.function is test
            ]
            findings.update((found.id, found) for found in audit(source, chosen, jobs, timeout))
        finding, wanted = findings[claim_id], verdicts.get(claim_id, "proved")
        if finding.fault or finding.statement != wanted:
            message = f"{claim_id} is {finding.statement}, and should be {wanted}."
            pytest.fail(f"{message} {plain(finding.summary)}", pytrace=False)

    return pytest.mark.parametrize("claim_id", names)(test)
