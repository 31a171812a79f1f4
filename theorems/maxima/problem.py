"""An architecture as the engines see it and as a certificate names it."""

from __future__ import annotations

import hashlib
import json
import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from graphs.architecture import Architecture
from graphs.disk import PathLike, write_atomically
from graphs.formats.files import names_a_file, read_architecture
from graphs.formats.nodelink import to_node_link
from graphs.limits import MAX_SEARCH_EDGES, MAX_SEARCH_NEURONS, check_limit
from graphs.network import Network
from theorems.provers.annealing.blocks import used_nodes

Json: TypeAlias = Any


class Composed(NamedTuple):
    """A network with too many pieces to count. The ``theorem`` multiplies those of blocks."""

    network: Network
    theorem: Json


@dataclass(frozen=True)
class Problem:
    """A network with free parameters, and its name if it is of one of the named kinds."""

    network: Network
    architecture: Architecture | None = None

    def __post_init__(self) -> None:
        nodes = self.network.nodes
        check_limit(len(nodes), MAX_SEARCH_NEURONS, "neurons for a search")
        check_limit(sum(len(n.sources) for n in nodes), MAX_SEARCH_EDGES, "edges for a search")
        if not self.has_several_inputs:
            used_nodes(self.network)

    @classmethod
    def named(cls, architecture: Architecture) -> Problem:
        return cls(architecture.network(), architecture)

    @classmethod
    def read(cls, text_or_path: PathLike) -> Problem:
        """From an architecture string or a node-link file."""
        text = os.fspath(text_or_path)
        network = read_architecture(text)
        return cls(network, None if names_a_file(text) else Architecture.parse(text))

    @property
    def has_several_inputs(self) -> bool:
        return len(self.network.indices("input")) > 1

    @property
    def unit(self) -> str:
        """What is counted."""
        return "pieces"

    @property
    def stated(self) -> Json:
        """The architecture as a statement holds it."""
        return str(self.architecture) if self.architecture else to_node_link(self.network)

    @property
    def stem(self) -> str:
        """A start for the names of this problem's files."""
        stem = re.sub(r"\W+", "-", str(self.architecture or "network"))
        if self.architecture and len(stem) <= 80:
            return stem
        return f"{stem[:60]}-{digest(self.stated)[:12]}"

    def last_layers(self, most: int) -> list[Problem]:
        """The last two layers, the last three, and so on, short of the whole. Named kinds only."""
        if self.architecture is None:
            return []
        depths = range(2, min(most + 1, len(self.architecture.widths)))
        return [Problem.named(layers_of(self.architecture, slice(-n, None))) for n in depths]

    def short_runs(self, neurons: int) -> list[Problem]:
        """The different runs of two or three layers that have at most so many neurons."""
        if self.architecture is None:
            return []
        depth = len(self.architecture.widths)
        spans = (slice(start, start + n) for n in (2, 3) for start in range(depth - n + 1))
        runs = dict.fromkeys(layers_of(self.architecture, span) for span in spans)
        return [Problem.named(run) for run in runs if sum(run.widths) <= neurons]

    def theorem(self, kind: str, pieces: int, proof: Json) -> Json:
        """A statement about this architecture, with its proof."""
        statement = {"kind": kind, "architecture": self.stated, "pieces": pieces}
        return {"statement": statement, "proof": proof}

    def attains(self, pieces: int, witness: Network) -> Json:
        return self.theorem(
            "attains", pieces, {"rule": "evaluate", "network": to_node_link(witness)}
        )

    def write_certificate(self, theorem: Json, folder: Path) -> Path:
        """Save a theorem about this architecture, under a name that says what it states."""
        claim = "{kind}-{pieces}".format(**theorem["statement"])
        path = folder / f"{self.stem}.{claim[:40]}.json"
        write_atomically(path, json.dumps(certificate(theorem), separators=(",", ":")) + "\n")
        return path


def layers_of(architecture: Architecture, part: slice) -> Architecture:
    """Some consecutive layers as an architecture of their own."""
    return replace(architecture, widths=architecture.widths[part], chains=architecture.chains[part])


def certificate(theorem: Json) -> Json:
    """A theorem as a file holds it."""
    return {"format": "depthsep-certificate", "version": 2, **theorem}


def pieces_of(theorem: Json) -> int:
    """The number in a theorem's statement."""
    return int(theorem["statement"]["pieces"])


def digest(data: Json) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()
