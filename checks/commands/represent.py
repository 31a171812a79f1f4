"""``depthsep represent``."""

from __future__ import annotations

import json
import time
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from checks.commands.common.options import GivenOption, LogitsFlag, NnetScalingFlag, OutputOption
from checks.commands.common.searching import TimeoutOption, witness_lines
from checks.commands.common.terminal import Exit, JsonFlag, answer

if TYPE_CHECKING:
    from theorems.provers.representation.answer import Outcome

GRACE = 2  # seconds that the check of a proof may take beyond the limit


def command(
    path: Annotated[Path, typer.Argument(metavar="NET", help="A .json, .onnx or .nnet file.")],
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

    Both have one input.

    \b
    Example:
      depthsep represent pair.json --in linked:2
    """
    from graphs.assign import select_output
    from graphs.disk import write_atomically
    from graphs.errors import located
    from graphs.formats.files import read_network
    from graphs.formats.nodelink import to_node_link
    from graphs.rationals import parse_domain
    from theorems.maxima.problem import certificate, digest
    from theorems.provers.representation.answer import Question, decide

    deadline = time.monotonic() + timeout
    with located("--on"):
        interval = parse_domain(on)
    network = select_output(read_network(path, logits=logits, nnet_scaling=nnet_scaling), output)
    question = Question.read(network, architecture, interval, given)
    outcome = decide(question, timeout)
    if outcome.by_solver:
        outcome = _checked(outcome, max(deadline - time.monotonic(), 0) + GRACE)
    data: dict[str, object] = {"result": outcome.result, "reason": outcome.reason}
    lines, paths = [f"{outcome.result}: {outcome.reason}"], []
    if outcome.network:
        data["network"] = to_node_link(outcome.network)
        lines += witness_lines(outcome.network)
    if out and outcome.theorem:
        name = f"{path.stem[:80]}.{digest(question.statement())[:8]}.{outcome.result}.json"
        write_atomically(out / name, json.dumps(certificate(outcome.theorem)) + "\n")
        paths.append(str(out / name))
        lines.append(f"wrote {out / name}")
    status = {"found": Exit.YES, "impossible": Exit.NO, "unknown": Exit.UNSETTLED}[outcome.result]
    answer(as_json, {**data, "certificates": paths}, "\n".join(lines), status)


def _checked(outcome: Outcome, seconds: float) -> Outcome:
    """What a solver has proved counts once the verifier has done so too."""
    from checks.audit.supervision import Supervisor
    from checks.verifier import Solver, Unsettled, certificate, verify
    from theorems.provers.representation.answer import Outcome

    with Supervisor(1, seconds) as supervisor:
        solver = Solver(min(seconds, 1e6))
        supervisor.start("proof", partial(verify, certificate(outcome.theorem), solver))
        _, checked = supervisor.next_result()
    if isinstance(checked, TimeoutError | Unsettled):
        return Outcome("unknown", "a proof that it is impossible could not be checked in time")
    if isinstance(checked, BaseException):
        raise RuntimeError(f"the verifier refuses the solver's proof: {checked}")
    return outcome
