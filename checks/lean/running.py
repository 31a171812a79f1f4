"""Running Lean. A theorem is checked if it has no error and rests on Lean's three axioms alone."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from threading import Timer
from typing import Any, BinaryIO

import psutil

from checks.lean.declarations import Book, Declaration
from checks.lean.project import LIBRARY, Part, library_modules, write_part
from checks.lean.results import Verdict
from graphs.errors import WorkerError

AXIOMS = frozenset({"propext", "Classical.choice", "Quot.sound"})
MAX_REASON = 200
_LISTED = re.compile(
    r"'(\w+)' (?:does not depend on any axioms|depends on axioms: \[(.*)\])\s*", re.S
)
_GAVE_UP = re.compile(
    r"\(deterministic\) timeout|maximum recursion|deep recursion|excessive memory"
)
# One theorem at a time, so that a crash or a long wait is laid at the right one.
_LEAN = ("lake", "env", "lean", "--json", "--tstack=1000000", "-DElab.async=false")


def has_lean() -> bool:
    return shutil.which("lake") is not None


def toolchain() -> str:
    return (LIBRARY / "lean-toolchain").read_text().strip()


def _environment() -> dict[str, str]:
    """Lake keeps what it builds in a cache, so a machine builds the library only once."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    switches = dict.fromkeys(("LAKE_ARTIFACT_CACHE", "LAKE_RESTORE_ARTIFACTS"), "true")
    return {**switches, "LAKE_CACHE_DIR": str(caches / "depthsep" / "lean"), **os.environ}


def build_library(folder: Path) -> None:
    command = ["lake", "build", "--quiet", *library_modules()]
    done = subprocess.run(command, cwd=folder, env=_environment(), capture_output=True, check=False)
    if done.returncode:
        said = (done.stdout + done.stderr).decode(errors="replace")[-2000:]
        raise WorkerError(f"the library, which is for {toolchain()}, did not build:\n{said}")


def _stop(process: subprocess.Popen[bytes]) -> None:
    with suppress(psutil.NoSuchProcess):
        for child in psutil.Process(process.pid).children(recursive=True):
            child.kill()
    process.kill()


def _line(stream: BinaryIO, process: subprocess.Popen[bytes], seconds: float) -> bytes:
    """The next line, or what there is of it once the process has ended or has been stopped."""
    watch = Timer(seconds, _stop, [process])
    watch.start()
    try:
        return stream.readline()
    except OSError:  # how a terminal ends
        return b""
    finally:
        watch.cancel()


def _messages(folder: Path, path: Path, seconds: float) -> Iterator[Any]:
    """What Lean says of a file, until it ends or is silent for so long.

    Lean writes to a terminal, since into a pipe it would hold its messages back.
    """
    ours, theirs = os.openpty()
    with os.fdopen(ours, "rb") as stream:
        with os.fdopen(theirs, "wb") as terminal:
            process = subprocess.Popen(
                [*_LEAN, str(path.resolve())],
                cwd=folder,
                env=_environment(),
                stdout=terminal,
                stderr=subprocess.DEVNULL,
            )
        try:
            while (line := _line(stream, process, seconds)).endswith(b"\n"):
                if line.startswith(b"{"):
                    yield json.loads(line)
        finally:
            _stop(process)
            process.wait()


def _verdict(
    book: Book, theorem: Declaration, axioms: str | None, errors: Mapping[str, str]
) -> Verdict:
    for part in [*book.needed_by(theorem, set()), theorem]:
        if (error := errors.get(part.name)) is not None:
            reason = f"Lean, at {part.name}: {' '.join(error.split())[:MAX_REASON]}"
            return Verdict("unsupported" if _GAVE_UP.search(error) else "failed", reason)
    if axioms is None:
        return Verdict("failed", "Lean did not list the theorem's axioms")
    if others := sorted(set(axioms.replace(",", " ").split()) - AXIOMS):
        return Verdict("failed", f"the proof rests on {', '.join(others)}")
    return Verdict("checked", "")


def _one_run(folder: Path, book: Book, part: Part, seconds: float) -> dict[str, Verdict]:
    """The verdicts on the theorems that Lean came to."""
    theorems = {theorem.name: theorem for theorem in part.theorems}
    errors: dict[str, str] = {}
    found: dict[str, Verdict] = {}
    for message in _messages(folder, part.path, seconds):
        owner = part.owners[min(message["pos"]["line"], len(part.owners)) - 1]
        listed = _LISTED.fullmatch(message["data"])
        if message["severity"] == "error":
            if not owner:
                raise WorkerError(f"Lean cannot load the library: {message['data']}")
            errors.setdefault(owner, message["data"])
        if owner in theorems and (owner in errors or (listed and listed[1] == owner)):
            axioms = (listed[2] or "") if listed else None
            found[owner] = _verdict(book, theorems[owner], axioms, errors)
    return found


def verdicts(folder: Path, book: Book, part: Part, seconds: float) -> dict[str, Verdict]:
    """The verdict on each theorem. If Lean stops at one, it starts again with those after it."""
    found = _one_run(folder, book, part, seconds)
    with tempfile.TemporaryDirectory() as scratch:
        while left := [theorem for theorem in part.theorems if theorem.name not in found]:
            stuck, *later = left
            found[stuck.name] = Verdict("unsupported", f"Lean stopped, or took over {seconds:g} s")
            if later:
                rest = write_part(Path(scratch) / "Rest.lean", book, later)
                found |= _one_run(folder, book, rest, seconds)
    return found
