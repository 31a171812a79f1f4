"""Where claims come from: the built-in catalogues, a user's Python file, or a list."""

from __future__ import annotations

import os
import runpy
import sys
import traceback
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import TypeAlias

import networkx as nx

from graphs.disk import PathLike
from graphs.errors import InputError, located, shown
from theorems.claim import Claim
from theorems.sources.work import Work

Source: TypeAlias = Path | Sequence[Claim] | None  # None stands for the built-in claims


def as_source(claims: PathLike | Claim | Sequence[Claim] | None) -> Source:
    """A source from what a user may give for one."""
    if isinstance(claims, str | os.PathLike):
        return Path(claims)
    return [claims] if isinstance(claims, Claim) else claims


def _run(path: Path) -> dict[str, object]:
    """Run the file as Python runs a script, and return what it defines."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    sys.path.insert(0, str(path.resolve().parent))
    try:
        with redirect_stdout(sys.stderr):
            return runpy.run_path(str(path))
    except SyntaxError as error:
        place = f"{error.filename}, line {error.lineno}" if error.filename else path
        raise InputError(f"{place}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(path)]
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise InputError(f"{path}{lines[-1] if lines else ''}: {kind}{error}") from None


def _works(sources: object, names: Iterable[str]) -> dict[str, Work]:
    """The text that each claim comes from, by id, for those whose id starts with a key."""
    if not isinstance(sources, dict):
        raise InputError('SOURCES must be a dict, such as {"smith": "Deep networks, version 2"}')
    works: dict[str, Work] = {}
    for prefix, given in sources.items():
        if not isinstance(given, str | Work):
            raise InputError(f"SOURCES gives {shown(given)} for {shown(prefix)}, and not a title")
        work = Work(given) if isinstance(given, str) else given
        if not (own := [name for name in names if _extends(name, str(prefix))]):
            raise InputError(f"SOURCES names {shown(prefix)}, but no id starts with that")
        works |= dict.fromkeys(own, work)
    return works


def _extends(name: str, prefix: str) -> bool:
    """Whether the id equals the prefix, or goes on from it after a dot."""
    return f"{name}.".casefold().startswith(f"{prefix.rstrip('.')}.".casefold())


def _graph(claims: object, sources: object = None) -> nx.DiGraph[str]:
    if not isinstance(claims, list | tuple) or not claims:
        raise InputError("it must define CLAIMS, a list of at least one claim")
    graph: nx.DiGraph[str] = nx.DiGraph()
    waiting = list(claims)
    for claim in waiting:
        if not isinstance(claim, Claim) or not isinstance(claim.id, str) or not claim.id:
            raise InputError(f"{shown(claim)} is not a claim with an id, such as AtMost(...)")
        known = graph.nodes[claim.id].get("claim") if claim.id in graph else None
        if known is not None and known is not claim:
            raise InputError(f"two claims have the id {shown(claim.id)}")
        if known is None:
            graph.add_node(claim.id, claim=claim)
            waiting += claim.rests_on
    graph.add_edges_from((other.id, claim.id) for claim in waiting for other in claim.rests_on)
    graph.graph["listed"] = list(dict.fromkeys(claim.id for claim in claims))
    graph.graph["works"] = {} if sources is None else _works(sources, graph)
    return graph


def claim_graph(source: Source) -> nx.DiGraph[str]:
    """A DAG of ids, each with its ``claim``. An edge runs from a claim to one that rests on it."""
    if source is None:
        from theorems.sources.catalogue import CLAIMS, SOURCES

        return _graph(CLAIMS, SOURCES)
    if not isinstance(source, Path):
        return _graph(source)
    defined = _run(source)
    with located(source):
        return _graph(defined.get("CLAIMS"), defined.get("SOURCES"))


def selected(graph: nx.DiGraph[str], prefixes: Sequence[str]) -> list[str]:
    """The listed ids that equal one of the prefixes, or go on from it after a dot."""
    listed: list[str] = graph.graph["listed"]
    for prefix in prefixes:
        if not any(_extends(name, prefix) for name in listed):
            raise InputError(f"no claim has the id or prefix {shown(prefix)}; one is {listed[0]}")
    return [name for name in listed if not prefixes or any(_extends(name, p) for p in prefixes)]
