"""``depthsep verify``."""

from collections import Counter
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from checks.commands.common.searching import JobsOption
from checks.commands.common.terminal import Exit, JsonFlag, answer, progress_bar
from graphs.errors import InputError

_STATUS = {"unreadable": Exit.BAD_INPUT, "invalid": Exit.NO, "unsettled": Exit.UNSETTLED}


class SolverName(StrEnum):
    Z3 = "z3"
    CVC5 = "cvc5"


def command(
    paths: Annotated[list[Path], typer.Argument(help="Certificate files, or folders of them.")],
    solver: Annotated[
        SolverName,
        typer.Option(case_sensitive=False, help="cvc5: replay each leaf with cvc5 as well as z3."),
    ] = SolverName.Z3,
    export: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each obligation here as SMT-LIB.")
    ] = None,
    timeout: Annotated[float, typer.Option(metavar="S", help="Seconds for each file.")] = 600,
    jobs: JobsOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Check certificates with the stand-alone verifier, and say what each one shows.

    Example: depthsep verify report --solver cvc5
    """
    from checks.audit.verifying import certificate_files, verify_files
    from graphs.disk import write_atomically

    both = solver is SolverName.CVC5
    if both and not find_spec("cvc5"):
        raise InputError(
            "--solver cvc5 needs the extra cvc5: pip install '.[cvc5]' in the checkout"
        )
    files, outcomes = certificate_files(paths), {}
    if export:
        export.mkdir(parents=True, exist_ok=True)
    with progress_bar("verifying", len(files)) as advance:
        for path, outcome in verify_files(
            files, jobs, timeout, second_opinion=both, export=bool(export)
        ):
            outcomes[path] = outcome
            advance("")
    for number, path in enumerate(files, 1):
        for leaf, script in enumerate(dict.fromkeys(outcomes[path].obligations), 1):
            assert export
            write_atomically(export / f"{number}_{path.stem}_{leaf}.smt2", script)

    def having(*results: str) -> list[str]:
        return [str(path) for path in files if outcomes[path].result in results]

    leaves = sum((outcome.leaves for outcome in outcomes.values()), Counter())
    data = {"valid": having("valid"), "invalid": having("invalid", "unreadable")}
    data["unsettled"] = having("unsettled")
    lines = [f"{outcomes[path].result}: {path}: {outcomes[path].words}" for path in files]
    lines.append(", ".join(f"{len(names)} {result}" for result, names in data.items()))
    lines.append(
        f"Leaves: {leaves['multipliers']} closed by exact multipliers, {leaves['z3']} by z3"
        + f", and {leaves['cvc5']} of those by cvc5 too" * both
    )
    if as_json:
        for name in having("unreadable"):
            typer.echo(f"error: {name}: {outcomes[Path(name)].words}", err=True)
    reasons = {str(path): outcomes[path].words for path in files}
    status = next((_STATUS[result] for result in _STATUS if having(result)), Exit.YES)
    answer(as_json, {**data, "reasons": reasons, "leaves": leaves}, "\n".join(lines), status)
