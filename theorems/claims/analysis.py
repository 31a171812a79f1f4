"""Claims about sequences and integrals, which come with the outline of a proof."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

import sympy

from theorems.claim import Claim, Evidence, Json, Lemmas, denial
from theorems.constructions.lecture import Loop
from theorems.exhibits import Exhibit
from theorems.language import formulas

# Each step is a condition, followed by the known conditions that alone imply it, if any.
Steps = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Argued(Claim):
    """A claim with its ``argument`` in words, which is shown only if the evidence is accepted.

    ``printed`` is what the source's own construction promises.
    """

    _: KW_ONLY
    argument: str = ""
    printed: Claim | None = None
    exhibits: Callable[[], tuple[Exhibit, ...]] = tuple

    def offer(self, proof: Json, *, against: bool = False) -> list[Evidence]:
        """A round of one proof, of the statement or of its denial."""
        statement = denial(self.statement()) if against else self.statement()
        return [Evidence(statement, proof, self.argument, self.exhibits())]

    def replays(self) -> list[Evidence]:
        if not self.printed:
            return []
        offered: list[Evidence] = next(filter(None, self.printed.evidence({})), [])
        promise = f"The printed construction promises this: {self.printed.words()}"
        return [evidence._replace(words=f"{promise} {evidence.words}") for evidence in offered]


def listed(steps: Steps) -> list[list[str]]:
    """Steps as a certificate holds them."""
    return [list(step) for step in steps]


@dataclass(frozen=True)
class Recurrence(Argued):
    """``holds`` after any number i of the ``step``, which i layers of the ``loop`` compute.

    The ``invariant`` passes from i to i + 1 by way of ``induction``, and ``steps`` lead from it to
    ``holds``.
    """

    loop: Loop
    step: Mapping[str, str]
    holds: str
    _: KW_ONLY
    width: int
    invariant: str
    where: str = "True"
    induction: Steps = ()
    steps: Steps = ()

    def statement(self) -> Json:
        return {
            "kind": "recurrence",
            "start": dict(self.loop.start),
            "step": dict(self.step),
            "holds": self.holds,
            "where": self.where,
            "reals": list(self.loop.inputs),
            "width": self.width,
        }

    def evidence(self, lemmas: Lemmas) -> Iterator[list[Evidence]]:
        proof = {
            "rule": "recurrence",
            "invariant": self.invariant,
            "step": listed(self.induction),
            "steps": listed(self.steps),
            "neurons": list(self.loop.neurons),
            "mixes": dict(self.loop.mixes),
        }
        yield self.offer(proof)


@dataclass(frozen=True)
class Integral(Argued):
    """``holds`` of I, the integral ``of`` a formula ``over`` (letter, low, high or None).

    Between the ``cuts`` the formula equals the polynomials ``stretches``, or lies above them if
    they are ``below``. ``doubtful`` are values at which the claim may fail.
    """

    of: str
    over: tuple[str, str, str | None]
    holds: str
    _: KW_ONLY
    where: str = "True"
    reals: Sequence[str] = ()
    cuts: Sequence[str] = ()
    stretches: Sequence[str] = ()
    below: bool = False
    steps: Steps = ()
    doubtful: Mapping[str, int] = field(default_factory=dict)

    def statement(self) -> Json:
        parts = {"of": self.of, "over": list(self.over), "holds": self.holds}
        return {"kind": "integral", **parts, "where": self.where, "reals": list(self.reals)}

    def evidence(self, lemmas: Lemmas) -> Iterator[list[Evidence]]:
        proof = integral_proof(self.over[0], self.stretches or [self.of])
        proof |= {"cuts": list(self.cuts), "below": self.below, "steps": listed(self.steps)}
        if self.doubtful:
            yield self.offer(proof | {"values": dict(self.doubtful)}, against=True)
        yield self.offer(proof)


def integral_proof(letter: str, stretches: Sequence[str]) -> Json:
    """The proof that integrates these polynomials, each given by its coefficients."""
    x = formulas.to_sympy(letter)
    polynomials = [sympy.Poly(formulas.to_sympy(text), x).all_coeffs()[::-1] for text in stretches]
    return {"rule": "integral", "polynomials": [list(map(str, each)) for each in polynomials]}
