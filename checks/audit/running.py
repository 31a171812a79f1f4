"""The audit: judge claims in worker processes, each after those that it rests on."""

from __future__ import annotations

import hashlib
import json
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

import networkx as nx

from checks.audit.claims_file import claim_graph
from checks.audit.supervision import Supervisor, importing
from checks.audit.verdicts import Finding, judge
from graphs.disk import write_atomically
from theorems.claim import Json, Lemmas, theorem_in

SECONDS_A_CLAIM = 300


def _judge_by_id(source: Path | None, name: str, lemmas: Lemmas) -> Finding:
    with redirect_stdout(sys.stderr):
        return judge(claim_graph(source).nodes[name]["claim"], lemmas)


def needed(source: Path | None, names: Sequence[str]) -> list[str]:
    """The claims, and all that they rest on."""
    graph = claim_graph(source)
    wanted = set(names).union(*(nx.ancestors(graph, name) for name in names))
    return [name for name in graph if name in wanted]


def audit(
    source: Path | None,
    names: Sequence[str],
    jobs: int | None = None,
    seconds: float = SECONDS_A_CLAIM,
) -> Iterator[Finding]:
    """A finding for each needed claim, as it is made. A crash or a hang costs that claim only."""
    graph, waiting = claim_graph(source), needed(source, names)
    done: dict[str, Finding] = {}
    total = len(waiting)
    with Supervisor(jobs, seconds, [importing("checks.audit.running", "z3")]) as supervisor:
        while len(done) < total:
            for name in [name for name in waiting if done.keys() >= set(graph.pred[name])]:
                if supervisor.has_room():
                    waiting.remove(name)
                    lemmas = _theorems([done[other] for other in graph.pred[name]])
                    supervisor.start(name, partial(_judge_by_id, source, name, lemmas))
            name, result = supervisor.next_result()
            if isinstance(result, BaseException):
                error, result = result, Finding.of(graph.nodes[name]["claim"])
                result.fault = not isinstance(error, TimeoutError)
                cause = f"{type(error).__name__}: {error}" if result.fault else str(error)
                result.words = f"Checking it did not finish: {cause}."
            done[name] = result
            yield result


def _theorems(findings: list[Finding]) -> Lemmas:
    return {
        finding.id: theorem_in(finding.certificate)
        for finding in findings
        if finding.statement == "proved"
    }


def store(finding: Finding, folder: Path) -> None:
    """Write a finding's certificates, and note their paths in it."""
    stem = re.sub(r"[^a-z0-9.-]+", "-", finding.id.lower()).strip(".-")[:100]
    if stem != finding.id:
        stem += "_" + hashlib.sha256(finding.id.encode(errors="replace")).hexdigest()[:8]
    files: dict[str, Json] = {f"{stem}.json": finding.certificate} if finding.certificate else {}
    for number, replay in enumerate(finding.replay_certificates, 1):
        files[f"{stem}_replay-{number}.json"] = replay
    for name, content in files.items():
        write_atomically(folder / name, json.dumps(content) + "\n")
        finding.paths.append(str(folder / name))
