"""The verifier's only contact with a solver: SMT-LIB text goes in, and only ``unsat`` counts."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import product

from checks.verifier.errors import Invalid, Unsettled, require
from checks.verifier.solving.second_opinion import ask_cvc5

Options = Mapping[str, int | bool]
UNITS_A_SECOND = 100_000  # z3 is far quicker, but does not count its work on huge numbers
MAX_MILLISECONDS = 2**32 - 1  # z3 reads this as no limit

# A certificate may name these settings of z3's nlsat. They change its speed, never its logic.
# With a random_seed, z3's general search is used, which is better where there are many cases.
# On other values than these, z3 raises an error or ends the process.
HINTS: dict[str, Sequence[int]] = {"variable_ordering_strategy": range(6)}
HINTS |= dict.fromkeys(("seed", "random_seed"), range(2**32))
HINTS |= dict.fromkeys(("shuffle_vars", "reorder", "randomize"), (False, True))

# z3's times are heavy-tailed, so these hints can take turns, each with ever more effort.
TURNS: list[Options] = [{}, {"variable_ordering_strategy": 1}, {"random_seed": 0}]
TURNS += [{"variable_ordering_strategy": each} for each in (5, 4)]
TURN_EFFORTS = [100_000 * 4**n for n in range(8)]


class Disagreement(Exception):
    """One solver closed an obligation and the other did not agree."""


def literal(number: Fraction | int) -> str:
    """A rational as an SMT-LIB term of sort Real."""
    size = f"{abs(number.numerator)}.0"
    size = size if number.denominator == 1 else f"(/ {size} {number.denominator}.0)"
    return f"(- {size})" if number < 0 else size


def _ask_z3(script: str, seconds: float, hints: Options, effort: int) -> str:
    import z3

    context = z3.Context()
    if " Int)" in script:
        # Products stay opaque here: on nonlinear integer problems z3 overruns its limits.
        linear = z3.With(z3.Tactic("smt", context), **{"arith.nl": False})
        tidy = z3.With(z3.Tactic("simplify", context), som=True, arith_lhs=True, gcd_rounding=True)
        whole = z3.With(z3.Tactic("simplify", context), elim_to_real=True)
        solver = z3.Then(tidy, whole, z3.Tactic("solve-eqs", context), linear).solver()
    else:
        tactic = "smt" if "random_seed" in hints else "qfnra-nlsat"
        solver = z3.With(z3.Tactic(tactic, context), **hints).solver()
    solver.set(timeout=int(min(1000 * seconds, MAX_MILLISECONDS)), rlimit=effort)
    solver.from_string(script)
    return str(solver.check())


@dataclass
class Solver:
    """Asks z3, and with ``second_opinion`` seconds to spend, cvc5 about all that z3 closes."""

    seconds: float = 120
    second_opinion: float = 0
    leaves: Counter[str] = field(default_factory=Counter)  # by "multipliers", "z3" and "cvc5"
    obligations: list[str] = field(default_factory=list)

    def ask(self, body: str, hints: Options | None = None, effort: int = 0) -> str:
        """``unsat``, ``sat`` or ``unknown`` for declarations and assertions.

        ``effort`` limits z3's work in its own units, which do not vary with load. 0 is no limit.
        """
        hints = hints or {}
        require("random_seed" not in hints or len(hints) == 1, "random_seed takes no other hint")
        for name, value in hints.items():
            require(name in HINTS, f"the solver hints that a certificate may give are {[*HINTS]}")
            allowed = type(value) is type(HINTS[name][0]) and value in HINTS[name]
            require(allowed, f"the solver hint {name} cannot be {value!r}")
        script = f"(set-logic {'QF_NIRA' if ' Int)' in body else 'QF_NRA'})\n{body}\n"
        seconds = min(self.seconds, 3 + effort / UNITS_A_SECOND) if effort else self.seconds
        answer = _ask_z3(script, seconds, hints, effort)
        if answer == "unsat":
            self.leaves["z3"] += 1
            self.obligations.append(f"{script}(check-sat)\n")
            second = ask_cvc5(script, self.second_opinion) if self.second_opinion else "unknown"
            if second == "sat":
                raise Disagreement(f"z3 says unsat and cvc5 says sat of\n{script}")
            self.leaves["cvc5"] += second == "unsat"
        return answer

    def close(self, body: str, what: str, hints: Options | None = None) -> None:
        """Refuse the certificate unless the assertions have no solution."""
        answer = self.ask(body, hints)
        if answer == "sat":
            raise Invalid(f"{what} has a solution")
        if answer != "unsat":
            raise Unsettled(f"z3 did not settle {what} in {self.seconds:g} s")

    def close_in_turns(self, body: str, what: str) -> None:
        """As ``close``, with whichever of the ``TURNS`` answers first."""
        deadline = time.monotonic() + self.seconds
        for effort, hints in product(TURN_EFFORTS, TURNS):
            answer = self.ask(body, hints, effort)
            require(answer != "sat", f"{what} has a solution")
            if answer == "unsat":
                return
            if time.monotonic() > deadline:
                break
        raise Unsettled(f"z3 did not settle {what} in {self.seconds:g} s")
