"""The verifier. It shares no code with what it checks: the standard library and a solver only."""

from typing import Any, NamedTuple

from checks.verifier.errors import Invalid, Unsettled, require
from checks.verifier.kernel.checker import Checker, Theorem
from checks.verifier.reading.fields import Fields
from checks.verifier.reading.proofs import Reader
from checks.verifier.reading.statements import read_statement
from checks.verifier.sentences import sentence
from checks.verifier.solving.solver import Disagreement, Solver
from checks.verifier.upgrade.version_1 import upgraded_proof, uses_old_rules

__all__ = ["Disagreement", "Invalid", "Solver", "Unsettled", "Verified", "certificate", "verify"]

FORMAT = "depthsep-certificate"
VERSION = 2

# What a case tree or an old proof of the wrong shape makes Python raise.
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ZeroDivisionError)
_TOO_LARGE = (RecursionError, MemoryError, OverflowError)


class Verified(NamedTuple):
    """A statement that has been shown, as the certificate gave it, and the facts it rests on.

    ``assumes`` would list outside theorems. No rule needs one, so it is empty.
    """

    statement: Any
    facts: list[str]
    assumes: list[str]

    def sentence(self) -> str:
        """What was checked, in one line with all its quantifiers and conditions."""
        return sentence(read_statement(self.statement))


def certificate(theorem: Any) -> Any:
    """A ``{"statement", "proof"}`` pair under the header of the format that its proof is in."""
    return {"format": FORMAT, "version": 1 if uses_old_rules(theorem) else VERSION, **theorem}


def read_certificate(data: object) -> Theorem:
    """The theorem of a certificate, unchecked. An old proof is translated; no statement is."""
    with Fields(data, "the certificate") as header:
        require(header.take("format", None) == FORMAT, "not a depthsep certificate")
        version, statement, proof = map(header.take, ("version", "statement", "proof"))
        known = type(version) is int and 1 <= version <= VERSION
        require(known, f"this release reads format versions up to {VERSION}")
        header.take("assumes", None)  # an assumption that no rule uses weakens nothing
    if version == 1:
        proof = upgraded_proof(statement, proof)
    return Reader().theorem(Fields({"statement": statement, "proof": proof}, "the certificate"))


def verify(data: Any, solver: Solver | None = None) -> Verified:
    """Check a certificate. Raises Invalid if it is refused, Unsettled if z3 gives no answer."""
    checker = Checker(solver or Solver())
    try:
        theorem = read_certificate(data)
        sentence(theorem.statement)  # what cannot be printed is not accepted
        checker.check(theorem)
    except KeyError as error:
        raise Invalid(f"the proof lacks the key {error}") from error
    except _MALFORMED as error:
        raise Invalid(f"a part of the proof has the wrong shape ({error})") from error
    except _TOO_LARGE as error:
        raise Invalid("the certificate is nested too deeply, or is too large") from error
    return Verified(data["statement"], sorted(fact.label for fact in checker.facts), [])
