"""``depthsep represent``."""

from __future__ import annotations

import json
import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from checks.commands.common.options import (
    FUNCTION_HELP,
    TAKING_FORMULAS,
    GivenOption,
    LogitsFlag,
    NnetScalingFlag,
    OutputOption,
)
from checks.commands.common.searching import TimeoutOption, witness_lines
from checks.commands.common.terminal import Exit, JsonFlag, answer

if TYPE_CHECKING:
    from theorems.provers.representation.question import Outcome

SETTINGS = TAKING_FORMULAS
GRACE = 2  # seconds that the check of a proof may take beyond the limit


def command(
    net: Annotated[str, typer.Argument(metavar="NET", help=FUNCTION_HELP)],
    architecture: Annotated[
        str,
        typer.Option("--in", metavar="ARCH", help="Such as linked:2, or a file with free weights."),
    ],
    on: Annotated[
        str, typer.Option(metavar="LO:HI", help="Only this interval has to match.")
    ] = "-inf:inf",
    given: GivenOption = None,
    timeout: TimeoutOption = 60,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the certificate here.")
    ] = None,
    output: OutputOption = None,
    logits: LogitsFlag = False,
    nnet_scaling: NnetScalingFlag = False,
    as_json: JsonFlag = False,
) -> None:
    """Find a network of ARCH with the same function as NET, or prove that there is none.

    If the width of one hidden layer is a letter, find the least width. --on and --given need a
    function of one input.

    \b
    Examples:
      depthsep represent pair.json --in linked:2
      depthsep represent "max(0, x1, x2)" --in feedforward:3,2,inputs=2
      depthsep represent "abs(x1) + abs(x2)" --in feedforward:w,inputs=2
    """
    from graphs.assign import select_output
    from graphs.disk import write_atomically
    from graphs.errors import located
    from graphs.formats.nodelink import to_node_link
    from graphs.network import Network
    from graphs.rationals import parse_domain
    from theorems.maxima.problem import certificate, digest
    from theorems.provers.representation import answer as deciding
    from theorems.provers.representation.functions import as_network, read_function

    deadline = time.monotonic() + timeout
    with located("--on"):
        interval = parse_domain(on)
    function = read_function(net, logits=logits, nnet_scaling=nnet_scaling)
    stem = Path(net).stem[:80] if isinstance(function, Network) else "formula"
    if isinstance(function, Network) or output:
        function = select_output(as_network(function, 1), output)
    outcome = deciding.answer(function, architecture, interval, given, timeout)
    if outcome.by_solver:
        outcome = _checked(outcome, max(deadline - time.monotonic(), 0) + GRACE)
    data: dict[str, object] = {"result": outcome.result, "reason": outcome.reason}
    lines, paths = [f"{outcome.result}: {outcome.reason}"], []
    if outcome.network:
        data["network"] = to_node_link(outcome.network)
        lines += witness_lines(outcome.network)
    for word, theorem in ((outcome.result, outcome.theorem), ("narrower", outcome.narrower)):
        if out and theorem:
            asked = theorem["statement"].get("of", theorem["statement"])
            path = out / f"{stem}.{digest(asked)[:8]}.{word}.json"
            write_atomically(path, json.dumps(certificate(theorem)) + "\n")
            paths.append(str(path))
            lines.append(f"wrote {path}")
    status = {"found": Exit.YES, "impossible": Exit.NO, "unknown": Exit.UNSETTLED}[outcome.result]
    answer(as_json, {**data, "certificates": paths}, "\n".join(lines), status)


def _checked(outcome: Outcome, seconds: float) -> Outcome:
    """What a solver has proved counts once the verifier has done so too."""
    from checks.audit.supervision import Supervisor
    from checks.verifier import Solver, Unsettled, certificate, verify
    from theorems.provers.representation.question import Outcome

    if (denial := outcome.narrower if outcome.network else outcome.theorem) is None:
        return outcome
    with Supervisor(1, seconds) as supervisor:
        solver = Solver(min(seconds, 1e6))
        supervisor.start("proof", partial(verify, certificate(denial), solver))
        _, checked = supervisor.next_result()
    if isinstance(checked, TimeoutError | Unsettled):
        return Outcome("unknown", "a proof that it is impossible could not be checked in time")
    if isinstance(checked, BaseException):
        raise RuntimeError(f"the verifier refuses the solver's proof: {checked}")
    return outcome
