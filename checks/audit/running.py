"""The audit: judge claims in worker processes, each after those that it rests on.

A claims file runs in the workers alone, so that whatever it does can be stopped.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import networkx as nx

from checks.audit.claims_file import Source, claim_graph, selected
from checks.audit.supervision import Preparation, Supervisor, importing
from checks.audit.verdicts import Finding, Lemmas, judge
from graphs.errors import OUT_OF_MEMORY, InputError
from theorems.pool import START_SECONDS

SECONDS_A_CLAIM = 300
SECONDS_TO_LOAD = 10  # for a claims file, however short the time for each claim

_graph_in_worker: nx.DiGraph[str] = nx.DiGraph()  # the claims of the audit that a worker serves


class Audit:
    """The claims of one source, and workers to judge them. Leaving the ``with`` ends them."""

    def __init__(
        self, source: Source, jobs: int | None = None, seconds: float = SECONDS_A_CLAIM
    ) -> None:
        self._source, self._seconds = source, seconds
        libraries = importing(__name__, "theorems.claims.counts", "z3")
        self._supervisor = Supervisor(jobs, seconds, [libraries, _loading(source, seconds)])
        self._graph: nx.DiGraph[str] = nx.DiGraph()
        self._blank: dict[str, Finding] = {}  # the findings before any evidence

    def __enter__(self) -> Audit:
        return self

    def __exit__(self, *_: object) -> None:
        self._supervisor.close()

    def load(self, only: Sequence[str] = ()) -> list[str]:
        """Read the claims, and give the listed ids that equal or extend those in ``only``."""
        if self._source is None and not only:
            self._supervisor.start_all_workers()
        self._graph, self._blank = self._supervisor.run(_outline, START_SECONDS)
        return selected(self._graph, only)

    def needed(self, names: Sequence[str]) -> list[str]:
        """The claims, and all that they rest on."""
        wanted = set(names).union(*(nx.ancestors(self._graph, name) for name in names))
        return [name for name in self._graph if name in wanted]

    def findings(self, names: Sequence[str]) -> Iterator[Finding]:
        """A finding for each needed claim, as it is made. A crash or a hang costs one claim."""
        supervisor, cited, waiting = self._supervisor, self._graph.pred, self.needed(names)
        done: dict[str, Finding] = {}
        total, works = len(waiting), self._graph.graph["works"]
        left_out = {works.get(name) for name in self._graph.graph["listed"] if name not in names}
        while len(done) < total:
            for name in [name for name in waiting if done.keys() >= set(cited[name])]:
                if supervisor.has_room():
                    waiting.remove(name)
                    lemmas = _theorems([done[other] for other in cited[name]])
                    supervisor.start(name, partial(_judge, name, lemmas, self._seconds))
            name, result = supervisor.next_result()
            if isinstance(result, TimeoutError):
                result = _unfinished(self._blank[name], str(result), fault=False)
            elif isinstance(result, BaseException):
                result = _unfinished(self._blank[name], _named(result), fault=True)
            result.work = works.get(name)
            result.others_left_out = result.work in left_out
            done[name] = result
            yield result


def audit(
    source: Source,
    names: Sequence[str],
    jobs: int | None = None,
    seconds: float = SECONDS_A_CLAIM,
) -> Iterator[Finding]:
    """A finding for each of these claims and for all that they rest on."""
    with Audit(source, jobs, seconds) as run:
        run.load()
        yield from run.findings(names)


def _loading(source: Source, seconds: float) -> Preparation:
    from_file = isinstance(source, Path)
    seconds = max(seconds, SECONDS_TO_LOAD if from_file else START_SECONDS)
    place = source if from_file else "the claims"
    late = InputError(f"{place}: still loading after {seconds:g} s; a longer timeout allows more")
    dead = InputError(f"{place}: the process ended while it was loading")
    return Preparation(partial(_load, source), seconds, late, dead)


def _load(source: Source) -> None:
    global _graph_in_worker
    _graph_in_worker = claim_graph(source)


def _outline() -> tuple[nx.DiGraph[str], dict[str, Finding]]:
    """In a worker: the graph of ids without the user's objects, and the blank findings."""
    graph = _graph_in_worker.copy()
    blank = {name: Finding.of(graph.nodes[name].pop("claim")) for name in graph}
    return graph, blank


def _judge(name: str, lemmas: Lemmas, seconds: float) -> Finding:
    """In a worker: a claim's finding. An exception is worded here, where its class is known."""
    claim = _graph_in_worker.nodes[name]["claim"]
    try:
        return judge(claim, lemmas, time.monotonic() + seconds)
    except BaseException as error:
        return _unfinished(Finding.of(claim), _named(error), fault=True)


def _named(error: BaseException) -> str:
    return f"{type(error).__name__}: {OUT_OF_MEMORY if isinstance(error, MemoryError) else error}"


def _unfinished(finding: Finding, cause: str, *, fault: bool) -> Finding:
    finding.words, finding.fault = f"Checking it did not finish: {cause}.", fault
    finding.tried = "An internal fault ended it." if fault else "More time could help."
    return finding


def _theorems(findings: list[Finding]) -> Lemmas:
    return {
        finding.id: finding.certificate for finding in findings if finding.statement == "proved"
    }
