"""Queries to z3, each with a time limit that holds.

z3 runs as a child process that reads SMT-LIB, one for each thread, and is kept between queries.
It does not always honour its own time limit, so a query that overruns is ended by killing it.
"""

from __future__ import annotations

import os
import re
import subprocess
import threading
import time
import weakref
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from importlib.metadata import files
from itertools import count
from typing import Literal, NamedTuple, TypeVar

from gmpy2 import mpq

Key = TypeVar("Key")
Status = Literal["sat", "unsat", "unknown"]

DIGITS = 60  # decimal places to which a model is read
GRACE = 0.25  # seconds that z3 may overrun before it is killed
ORDERINGS = (1, 5, 0, 4, 3, 2)  # nlsat's variable orderings, the most often successful first
_END = "end-of-reply"
_VALUE = re.compile(r"\((\|[^|]*\||[^\s()]+)\s+(\(-\s+)?([\d.]+|true|false)")
_local = threading.local()


class Answer(NamedTuple):
    """``values`` is filled for ``sat``: reals to ``DIGITS`` places, and Booleans as 0 or 1."""

    status: Status
    values: Mapping[str, mpq] = {}


@cache
def _program() -> str:
    """The z3 program that comes with the z3-solver distribution."""
    paths = [path for path in files("z3-solver") or () if path.name in ("z3", "z3.exe")]
    if not paths:
        raise RuntimeError("the installed z3-solver has no z3 program")
    return str(paths[0].locate())


def _stop(process: subprocess.Popen[str], owner: int) -> None:
    if os.getpid() == owner:  # a forked worker must leave its parent's z3 alone
        process.kill()
        process.communicate()


class _Z3:
    """One z3 process. It ends with this object, or when its input closes."""

    def __init__(self) -> None:
        self.owner = os.getpid()
        self.process = subprocess.Popen(
            [_program(), "-in"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self.stop = weakref.finalize(self, _stop, self.process, self.owner)

    def usable(self) -> bool:
        return self.owner == os.getpid() and self.process.poll() is None

    def send(self, commands: str, seconds: float) -> str | None:
        """z3's reply, or None if it had to be killed or died."""
        assert self.process.stdin and self.process.stdout
        watchdog = threading.Timer(seconds + GRACE, self.process.kill)
        watchdog.daemon = True
        watchdog.start()
        lines: list[str] = []
        try:
            self.process.stdin.write(f'{commands}\n(echo "{_END}")\n')
            self.process.stdin.flush()
            for line in self.process.stdout:
                if line.strip() == _END:
                    return "".join(lines)
                lines.append(line)
        except BrokenPipeError:
            pass
        except BaseException:  # Ctrl-C: the reply is half read, so this z3 is of no more use
            self.stop()
            raise
        finally:
            watchdog.cancel()
        self.stop()
        return None


class Session:
    """A query that can be tightened and asked again. A thread has one session at a time."""

    def __init__(self, script: str) -> None:
        if not (hasattr(_local, "z3") and _local.z3.usable()):
            _local.z3 = _Z3()
        self._z3: _Z3 = _local.z3
        self._unsent = (
            f"(reset)(set-option :pp.decimal true)(set-option :pp.decimal_precision {DIGITS})\n"
            + script
        )

    def add(self, commands: str) -> None:
        self._unsent += commands

    def check(self, seconds: float, names: Sequence[str] = (), tactic: str = "") -> Answer:
        """Decide what was asserted so far, and read the values of ``names`` if it is sat."""
        if seconds <= 0 or not self._z3.usable():
            return Answer("unknown")
        seconds = min(seconds, 1e6)  # z3 takes 32 bits of milliseconds
        ask = f"(check-sat-using {tactic})" if tactic else "(check-sat)"
        limit = f"(set-option :timeout {int(seconds * 1000) + 1})"
        unsent, self._unsent = self._unsent, ""
        status = (self._z3.send(f"{unsent}\n{limit}{ask}", seconds) or "unknown").strip()
        if status == "unsat":
            return Answer("unsat")
        if status == "sat":
            return self._model(names)
        if "(error" in status and not re.search("canceled|timeout|memory", status):
            raise RuntimeError(f"z3 refused a query: {status}")
        return Answer("unknown")

    def _model(self, names: Sequence[str]) -> Answer:
        if not names:
            return Answer("sat")
        reply = self._z3.send(f"(set-option :timeout 0)(get-value ({' '.join(names)}))", 5)
        found = _VALUE.findall(reply or "")
        if len(found) != len(names) or "(error" in (reply or ""):
            return Answer("unknown")
        numbers = (_number(minus, text) for _, minus, text in found)
        return Answer("sat", dict(zip(names, numbers, strict=True)))


def _number(minus: str, text: str) -> mpq:
    if text in ("true", "false"):
        return mpq(int(text == "true"))
    return mpq(Fraction(text)) * (-1 if minus else 1)


def solve(script: str, seconds: float, names: Sequence[str] = (), tactic: str = "") -> Answer:
    """Decide SMT-LIB declarations and assertions within ``seconds``, or answer ``unknown``.

    >>> solve("(declare-const a Real)(assert (< (* a a) 0))", 10).status
    'unsat'
    """
    return Session(script).check(seconds, names, tactic)


def nlsat(attempt: int) -> str:
    """The tactic of one attempt at a polynomial query."""
    ordering = ORDERINGS[attempt % len(ORDERINGS)]
    return f"(using-params qfnra-nlsat :variable_ordering_strategy {ordering})"


def solve_polynomial(script: str, seconds: float, names: Sequence[str] = ()) -> tuple[Answer, int]:
    """Decide a polynomial query, and say which attempt did.

    nlsat's times are heavy-tailed, so its variable orderings take turns, in ever longer tries.
    """
    deadline = time.monotonic() + seconds
    for attempt in count():
        left = deadline - time.monotonic()
        share = 0.2 * 4 ** (attempt // len(ORDERINGS))
        answer = solve(script, min(share, left), names, nlsat(attempt))
        if answer.status != "unknown" or left <= share:
            break
    return answer, attempt


def roundings(values: Mapping[Key, mpq]) -> Iterator[dict[Key, mpq]]:
    """The values as ever longer fractions. A rational of up to 25 digits comes back exactly."""
    exact = {key: Fraction(int(v.numerator), int(v.denominator)) for key, v in values.items()}
    for limit in (1, 2, 4, *(10**digits for digits in (*range(1, 13), 16, 20, 25, DIGITS))):
        yield {key: mpq(value.limit_denominator(limit)) for key, value in exact.items()}
