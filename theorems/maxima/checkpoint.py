"""The state of a search in a file, from which the same search goes on.

Nothing in it is believed. Witnesses are recounted as they are read, and its proofs reach the user
only inside a certificate that the verifier checks whole.
"""

import itertools
import json
from collections.abc import Sequence
from pathlib import Path

from graphs.disk import write_atomically
from graphs.errors import located
from graphs.formats.fields import check_version
from graphs.rationals import rational
from theorems.maxima.level import Level
from theorems.maxima.problem import Json, digest
from theorems.maxima.tree import Subtree, Tree
from theorems.provers.case_trees.engine import Goal

FORMAT = "depthsep-checkpoint"
VERSION = 1


class Unusable(Exception):
    """A checkpoint that is damaged, or that belongs to another search."""


def save(path: Path, subject: Json, levels: Sequence[Level]) -> None:
    state = {"subject": subject, "levels": [_written(level) for level in levels]}
    header = {"format": FORMAT, "version": VERSION, "sha256": digest(state)}
    write_atomically(path, json.dumps({**header, "state": state}, separators=(",", ":")))


def set_aside(path: Path) -> Path:
    """Move a checkpoint that cannot be used to a new name beside it, so that nothing is lost."""
    names = (path.with_name(f"{path.name}.set-aside-{n}") for n in itertools.count(1))
    return path.rename(next(name for name in names if not name.exists()))


def restore(path: Path, subject: Json, levels: Sequence[Level]) -> None:
    """Fill fresh levels from the file. After ``Unusable`` they may be half filled."""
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
        for level, entry in zip(levels, data["state"]["levels"], strict=True):
            _read(level, entry)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise Unusable("it is damaged") from None


def _written(level: Level) -> Json:
    values = level.values(level.witness)
    return {
        "witness": [str(values[free]) for free in level.problem.network.free_parameters()],
        "bound": [level.upper, level.bound["proof"]],
        "trees": [
            {
                "pieces": tree.goal.pieces,
                "closed": tree.closed,
                "open": tree.open,
            }
            for tree in level.trees
        ],
    }


def _read(level: Level, entry: Json) -> None:
    network = level.problem.network
    level.adopt(dict(zip(network.free_parameters(), map(rational, entry["witness"]), strict=True)))
    pieces, proof = entry["bound"]
    level.tighten(level.problem.theorem("at-most", int(pieces), proof))
    for tree in entry["trees"]:
        goal = Goal(network, int(tree["pieces"]))
        subtrees = {task: Subtree(*map(float, rest)) for task, rest in tree["open"].items()}
        level.trees.append(Tree(goal, dict(tree["closed"]), subtrees))
