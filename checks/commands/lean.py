"""``depthsep lean``."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from checks.commands.common.searching import JobsOption
from checks.commands.common.terminal import Exit, JsonFlag, answer
from graphs.errors import InputError

_HOW_TO_GET_LEAN = (
    "Lean is not installed: there is no lake on PATH. Get it with "
    "`conda install -c conda-forge lean4=4.33`, or with elan from https://lean-lang.org/install. "
    "Then run this command again."
)


def command(
    paths: Annotated[list[Path], typer.Argument(help="Certificate files, or folders of them.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Write the Lake project here.")],
    timeout: Annotated[float, typer.Option(metavar="S", help="Seconds for each theorem.")] = 600,
    jobs: JobsOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Turn certificates into Lean theorems, and have Lean check them.

    Example: depthsep lean report --out proofs
    """
    from checks.audit.verifying import certificate_files, read_certificate
    from checks.lean.checking import check_in_lean
    from checks.lean.results import OUTCOMES
    from checks.lean.running import has_lean
    from theorems.pool import worker_count

    if not 0 < timeout <= 1e6:
        raise InputError("--timeout must be above 0, and at most a million seconds")
    certificates = {}
    for path in certificate_files(paths):
        if path in paths or not _is_of_project(path, out):
            try:
                certificates[path] = read_certificate(path)
            except InputError as error:
                raise InputError(f"{path}: {error}") from None
    tell = partial(typer.echo, err=True)
    results = check_in_lean(certificates, out, seconds=timeout, jobs=worker_count(jobs), tell=tell)
    lists: dict[str, list[str]] = {
        name: [each.path for each in results if each.outcome == name] for name in OUTCOMES
    }
    lines = [
        f"{each.outcome}: {each.path}" + f": {each.reason}" * bool(each.reason) for each in results
    ]
    lines.append(", ".join(f"{len(found)} {name}" for name, found in lists.items()))
    definitions = out / "Depthsep" / "Definitions.lean"
    lines.append(f"The theorems are in {out / 'Claims'}, and their words in {definitions}.")
    if not has_lean():
        tell(_HOW_TO_GET_LEAN)
    reasons = {each.path: each.reason for each in results if each.reason}
    statements = {each.path: each.statement for each in results if each.statement}
    status = Exit.NO if lists["failed"] else Exit.UNSETTLED if lists["unsupported"] else Exit.YES
    answer(
        as_json, {**lists, "reasons": reasons, "statements": statements}, "\n".join(lines), status
    )


def _is_of_project(path: Path, project: Path) -> bool:
    """Whether an earlier run wrote this file, into a folder that is searched for certificates."""
    own = ("results.json", "lake-manifest.json", ".lake")
    return any(path.resolve().is_relative_to(project.resolve() / name) for name in own)
