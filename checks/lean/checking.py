"""From certificates to what Lean says of them."""

import re
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from checks.lean.declarations import Declaration
from checks.lean.exporting import Exporter
from checks.lean.expressions import Unsupported
from checks.lean.project import write_library, write_parts
from checks.lean.results import Result, Verdict, digest, write_results
from checks.lean.running import build_library, has_lean, verdicts
from checks.verifier import Invalid, read_certificate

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


def _exported(exporter: Exporter, name: str, certificate: object) -> Declaration | Verdict:
    try:
        return exporter.theorem(name, read_certificate(certificate))
    except Unsupported as missing:
        return Verdict("unsupported", f"the exporter lacks {missing}")
    except (RecursionError, OverflowError):
        return Verdict("unsupported", "it is nested too deeply, or is too large")
    except Invalid as error:
        return Verdict("failed", str(error))
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        return Verdict("failed", f"a part of the proof has the wrong shape ({error!r})")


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
    exporter, names = Exporter(), _names(certificates)
    exported = {path: _exported(exporter, names[path], data) for path, data in certificates.items()}
    theorems = [each for each in exported.values() if isinstance(each, Declaration)]
    parts = write_parts(folder, exporter.book, theorems)
    said: dict[str, Verdict] = {}
    if parts and has_lean():
        tell("Building the library. That takes a few minutes the first time.")
        build_library(folder)
        with ThreadPoolExecutor(jobs) as pool:
            for found in pool.map(
                lambda part: verdicts(folder, exporter.book, part, seconds), parts
            ):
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
