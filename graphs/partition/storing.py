"""Regions as a JSON file."""

import json
from collections.abc import Iterable, Sequence
from fractions import Fraction

from gmpy2 import mpq

from graphs.disk import PathLike, write_atomically
from graphs.partition.atlas import Atlas
from graphs.partition.classes import BoundaryPiece
from graphs.partition.region import Region

VERSION = 1
MOST_DIMENSIONS = 6  # past these, vertices and volumes are left out


def write_regions(
    atlas: Atlas, path: PathLike, boundary: Sequence[BoundaryPiece] | None = None
) -> None:
    """Each region, and each piece of a decision boundary, has a line of its own."""
    network, domain = atlas.program.network, atlas.domain
    relus = [network.nodes[index].id for index in network.indices("relu")]
    header = {
        "format": "depthsep-regions",
        "version": VERSION,
        "box": [[None if end is None else str(end) for end in ends] for ends in domain.bounds],
        "through": None if domain.through is None else _rows(domain.through),
        "relus": relus,
    }
    lists = {"regions": (_entry(atlas, number, relus) for number in range(len(atlas)))}
    if boundary is not None:
        lists["boundary"] = (
            {"classes": piece.classes, "vertices": _rows(piece.vertices), "rays": _rows(piece.rays)}
            for piece in boundary
        )
    fields = [f'"{key}": {json.dumps(value, default=str)}' for key, value in header.items()]
    for key, entries in lists.items():
        fields.append(f'"{key}": [\n  ' + ",\n  ".join(map(json.dumps, entries)) + "]")
    write_atomically(path, "{" + ",\n ".join(fields) + "}\n")


def _entry(atlas: Atlas, number: int, relus: Sequence[object]) -> dict[str, object]:
    atlas.budget.check()
    region = Region(atlas, number)
    entry: dict[str, object] = {
        "pattern": "".join("1" if relu in region.active else "0" for relu in relus),
        "linear_region": region.linear_region,
        "facets": _rows(region.facets),
        "affine_map": _rows(region.affine_map),
    }
    if atlas.solid.dimension > MOST_DIMENSIONS:
        return entry
    shape = {"vertices": _rows(region.vertices), "rays": _rows(region.rays)}
    return entry | shape | {"volume": exact_text(region.volume)}


def exact_text(number: Fraction | float) -> str:
    """Such as "-3/4" or "inf". Unlike Python's integers, it has no limit on digits."""
    return str(number if isinstance(number, float) else mpq(number))


def _rows(rows: Iterable[Iterable[Fraction]]) -> list[list[str]]:
    return [list(map(exact_text, row)) for row in rows]
