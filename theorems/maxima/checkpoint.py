"""The state of a search in a file, from which the same search goes on.

Nothing in it is believed. Witnesses are recounted as they are read, and its proofs reach the user
only inside a certificate that the verifier checks whole.
"""

import itertools
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from graphs.disk import write_atomically
from graphs.errors import located
from graphs.formats.fields import check_version
from graphs.rationals import rational
from theorems.maxima.bracket import Bracket
from theorems.maxima.problem import Json, digest
from theorems.maxima.tree import Subtree, Tree
from theorems.provers.case_trees.engine import Goal

FORMAT = "depthsep-checkpoint"
VERSION = 1


class Unusable(Exception):
    """A checkpoint that is damaged, or that belongs to another search."""


def save(path: Path, subject: Json, brackets: Sequence[Bracket]) -> None:
    write_state(path, subject, {"levels": [_written(bracket) for bracket in brackets]})


def write_state(path: Path, subject: Json, parts: Json) -> None:
    """Store the parts of any search's state, with what it is a search for."""
    state = {"subject": subject, **parts}
    header = {"format": FORMAT, "version": VERSION, "sha256": digest(state)}
    write_atomically(path, json.dumps({**header, "state": state}, separators=(",", ":")))


def set_aside(path: Path) -> Path:
    """Move a checkpoint that cannot be used to a new name beside it, so that nothing is lost."""
    names = (path.with_name(f"{path.name}.set-aside-{n}") for n in itertools.count(1))
    return path.rename(next(name for name in names if not name.exists()))


def restore(path: Path, subject: Json, brackets: Sequence[Bracket]) -> None:
    """Fill fresh brackets from the file. After ``Unusable`` they may be half filled."""
    with read_state(path, subject) as state:
        for bracket, entry in zip(brackets, state["levels"], strict=True):
            _read(bracket, entry)


@contextmanager
def read_state(path: Path, subject: Json) -> Iterator[Json]:
    """The stored parts. If the block stumbles over their shape, the file is ``Unusable``."""
    try:
        data = json.loads(path.read_bytes())
        ours = data["format"] == FORMAT and type(data["version"]) is int
    except (ValueError, LookupError, TypeError, RecursionError):
        ours = False
    if not ours:
        raise Unusable("it is damaged")
    with located(path):
        check_version(data, VERSION)
    if data.get("sha256") != digest(data.get("state")):
        raise Unusable("it is damaged")
    try:
        if data["state"]["subject"] != subject:
            raise Unusable("it belongs to another search")
        yield {key: part for key, part in data["state"].items() if key != "subject"}
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Unusable("it is damaged") from None


def _written(bracket: Bracket) -> Json:
    """A composed witness is left out. It is made again, and could not be recounted."""
    values = {} if bracket.attained else bracket.values(bracket.witness)
    return {
        "witness": [str(values.get(free, 0)) for free in bracket.problem.network.free_parameters()],
        "bound": [bracket.upper, bracket.bound["proof"]],
        "trees": [
            {
                "pieces": tree.goal.pieces,
                "closed": tree.closed,
                "open": tree.open,
            }
            for tree in bracket.trees
        ],
    }


def _read(bracket: Bracket, entry: Json) -> None:
    network = bracket.problem.network
    bracket.adopt(
        dict(zip(network.free_parameters(), map(rational, entry["witness"]), strict=True))
    )
    pieces, proof = entry["bound"]
    if proof["rule"] not in ("product", "live-pieces"):  # old rules, whose bounds follow again
        bracket.tighten(bracket.problem.theorem("at-most", int(pieces), proof))
    for tree in entry["trees"]:
        goal = Goal(network, int(tree["pieces"]))
        subtrees = {task: Subtree(*map(float, rest)) for task, rest in tree["open"].items()}
        bracket.trees.append(Tree(goal, dict(tree["closed"]), subtrees))
