"""The file that says what a Lean run has checked, so that a report can mark it."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from graphs.disk import parse_json, read_bytes, write_atomically
from graphs.errors import InputError

FORMAT = "depthsep-lean"
VERSION = 1
FILE_NAME = "results.json"

Outcome = Literal["checked", "unsupported", "failed"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)


class Verdict(NamedTuple):
    outcome: Outcome
    reason: str


class Result(NamedTuple):
    """``statement`` is the Lean theorem without its proof. It is empty if none was written."""

    path: str
    digest: str
    outcome: Outcome
    reason: str
    statement: str


def digest(certificate: object) -> str:
    """The SHA-256 of a certificate's data, whatever its file's name and layout."""
    text = json.dumps(certificate, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def write_results(folder: Path, results: Sequence[Result]) -> None:
    data = {"format": FORMAT, "version": VERSION, "certificates": [r._asdict() for r in results]}
    write_atomically(folder / FILE_NAME, json.dumps(data, indent=1) + "\n")


def read_results(path: Path) -> dict[str, Result]:
    """The results of a run, by digest, from its folder or from the file in it."""
    file = path / FILE_NAME if path.is_dir() else path
    try:
        match parse_json(read_bytes(file)):
            case {"format": str(name), "version": int(version), "certificates": list(rows)} if (
                name == FORMAT
            ):
                if version > VERSION:
                    raise InputError(f"format version {version} needs a newer depthsep")
                return {result.digest: result for result in map(_result, rows)}
        raise InputError("it is not the result of depthsep lean")
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def _result(row: object) -> Result:
    if not isinstance(row, dict) or not all(
        isinstance(row.get(key), str) for key in Result._fields
    ):
        raise InputError(f"each certificate needs the texts {', '.join(Result._fields)}")
    if row["outcome"] not in OUTCOMES:
        raise InputError(f"an outcome is one of {', '.join(OUTCOMES)}")
    return Result(*(row[key] for key in Result._fields))
