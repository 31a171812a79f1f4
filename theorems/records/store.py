"""The stored certificates, by architecture."""

import json
from collections.abc import Iterator
from pathlib import Path

from graphs.architecture import Architecture
from theorems.language.encoding import Json

FOLDER = Path(__file__).parent / "certificates"


def stored(kind: str, folder: Path = FOLDER) -> dict[Architecture, Json]:
    """The stored theorems of one kind of statement, by architecture."""
    return {
        Architecture.parse(theorem["statement"]["architecture"]): theorem
        for theorem in _theorems(folder, kind)
    }


def _theorems(folder: Path, kind: str) -> Iterator[Json]:
    for path in folder.glob(f"*.{kind}-*.json"):
        data = json.loads(path.read_bytes())
        yield {"statement": data["statement"], "proof": data["proof"]}
