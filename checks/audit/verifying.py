"""Verifying certificate files, each in a worker with a time limit."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from checks.audit.supervision import Supervisor, importing
from checks.verifier import VERSION, Invalid, Solver, Unsettled, verify
from graphs.disk import read_bytes
from graphs.errors import InputError
from graphs.limits import MAX_SOLVER_SECONDS

SECOND_OPINION_SECONDS = 5


class Outcome(NamedTuple):
    """``result`` is valid, invalid, unreadable or unsettled. ``words`` say what, or why not."""

    result: str
    words: str
    leaves: Counter[str] = Counter()  # noqa: RUF012
    obligations: Sequence[str] = ()


def certificate_files(paths: Sequence[Path]) -> list[Path]:
    """The files themselves, and those in or below the folders that end in .json."""
    files = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        inside = (p for p in path.rglob("*") if p.suffix.lower() == ".json" and p.is_file())
        if not (found := sorted(inside) if path.is_dir() else [path]):
            raise InputError(f"{path}: the folder holds no certificates")
        files += found
    return list(dict.fromkeys(files))


def read_certificate(path: Path) -> object:
    """The data in a certificate file. Messages leave the path to the caller."""
    try:
        data = json.loads(read_bytes(path))
    except (ValueError, OSError, RecursionError) as error:
        raise InputError(f"it cannot be read as JSON: {error}") from None
    if isinstance(data, dict) and type(data.get("version")) is int and data["version"] > VERSION:
        raise InputError(f"format version {data['version']} needs a newer depthsep")
    return data


def _check(path: Path, seconds: float, second_opinion: bool, export: bool) -> Outcome:
    try:
        data = read_certificate(path)
    except InputError as error:
        return Outcome("unreadable", str(error))
    solver = Solver(
        min(seconds, MAX_SOLVER_SECONDS), SECOND_OPINION_SECONDS if second_opinion else 0
    )
    try:
        verified = verify(data, solver)
    except (Invalid, Unsettled) as error:
        return Outcome("invalid" if isinstance(error, Invalid) else "unsettled", str(error))
    return Outcome(
        "valid", verified.sentence(), solver.leaves, solver.obligations if export else ()
    )


def verify_files(
    files: Sequence[Path], jobs: int | None, seconds: float, *, second_opinion: bool, export: bool
) -> Iterator[tuple[Path, Outcome]]:
    """Each file with its outcome, as it is reached."""
    waiting = list(reversed(files))
    with Supervisor(jobs, seconds, [importing(__name__, "z3")]) as supervisor:
        for _ in files:
            while waiting and supervisor.has_room():
                path = waiting.pop()
                supervisor.start(path, partial(_check, path, seconds, second_opinion, export))
            path, outcome = supervisor.next_result()
            if isinstance(outcome, TimeoutError):
                outcome = Outcome("unsettled", str(outcome))
            elif isinstance(outcome, MemoryError):
                raise outcome
            elif isinstance(outcome, BaseException):
                raise RuntimeError(f"{path}: {type(outcome).__name__}: {outcome}")
            yield path, outcome
