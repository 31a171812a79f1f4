"""From certificates to what Lean says of them."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from checks.lean.declarations import Book, Declaration
from checks.lean.exporting import Exporter
from checks.lean.expressions import Unsupported
from checks.lean.project import write_library, write_parts
from checks.lean.results import Result, Verdict, digest, write_results
from checks.lean.running import build_library, has_lean, verdicts
from checks.verifier import Invalid, read_certificate
from graphs.errors import WorkerError
from theorems.pool import Job, Pool

MIN_FOR_WORKERS = 8  # fewer certificates are not worth the start of a process
NO_LEAN = Verdict("unsupported", "its theorem is written, but Lean is not installed")


def _names(paths: Iterable[Path]) -> dict[Path, str]:
    """A Lean name for each file. Its start keeps it apart from all names of the library."""
    names: dict[str, Path] = {}
    for path in paths:
        name = "claim_" + re.sub(r"[^A-Za-z0-9]+", "_", path.stem)
        while name in names:
            name += f"_{len(names)}"
        names[name] = path
    return {path: name for name, path in names.items()}


def _exported(name: str, certificate: object) -> tuple[Book, Declaration] | Verdict:
    """The theorem, and the book that has its lemmas."""
    try:
        return (exporter := Exporter()).book, exporter.theorem(name, read_certificate(certificate))
    except Unsupported as missing:
        return Verdict("unsupported", f"the exporter lacks {missing}")
    except (RecursionError, OverflowError):
        return Verdict("unsupported", "it is nested too deeply, or is too large")
    except Invalid as error:
        return Verdict("failed", str(error))
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        return Verdict("failed", f"a part of the proof has the wrong shape ({error!r})")


def _all_exported(
    certificates: Mapping[Path, object], book: Book, jobs: int
) -> dict[Path, Declaration | Verdict]:
    """Each theorem, with its lemmas put into the book."""
    tasks = {
        path: partial(_exported, name, certificates[path])
        for path, name in _names(certificates).items()
    }
    if jobs == 1 or len(tasks) < MIN_FOR_WORKERS:
        found = [task() for task in tasks.values()]
    else:
        found = _in_workers([*tasks.values()], jobs)
    for each in found:
        book.declarations |= {} if isinstance(each, Verdict) else each[0].declarations
    return {
        path: each if isinstance(each, Verdict) else each[1]
        for path, each in zip(tasks, found, strict=True)
    }


def _in_workers(tasks: Sequence[Job], jobs: int) -> list[Any]:
    futures: list[Future[Any]] = []
    with closing(Pool(jobs)) as pool:
        for task in tasks:
            if len(running := [each for each in futures if not each.done()]) >= jobs:
                wait(running, return_when=FIRST_COMPLETED)
            futures.append(pool.submit(task))
        try:
            return [each.result() for each in futures]
        except BrokenExecutor:
            raise WorkerError("a process died while it wrote a theorem") from None


def check_in_lean(
    certificates: Mapping[Path, object],
    folder: Path,
    *,
    seconds: float,
    jobs: int,
    tell: Callable[[str], None] = lambda _: None,
) -> list[Result]:
    """Write the project and its results. Lean has so many ``seconds`` for each theorem."""
    write_library(folder)
    exported = _all_exported(certificates, book := Book(), jobs)
    theorems = [each for each in exported.values() if isinstance(each, Declaration)]
    parts = write_parts(folder, book, theorems)
    said: dict[str, Verdict] = {}
    if parts and has_lean():
        tell("Building the library. That takes a few minutes the first time.")
        build_library(folder)
        with ThreadPoolExecutor(jobs) as pool:
            for found in pool.map(lambda part: verdicts(folder, book, part, seconds), parts):
                said |= found
                tell(f"Lean has read {len(said)} of {len(theorems)} theorems.")
    results = []
    for path, each in exported.items():
        verdict, statement = (
            (said.get(each.name, NO_LEAN), each.statement)
            if isinstance(each, Declaration)
            else (each, "")
        )
        results.append(Result(str(path), digest(certificates[path]), *verdict, statement))
    write_results(folder, results)
    return results
