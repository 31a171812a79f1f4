"""The least sizes of suffixes that earlier runs have found, kept in the user's cache folder.

Most of the time for a lemma goes on attempts at other sizes. A remembered size is only a hint: its
lemma is proved again, and then verified with the rest of the proof.
"""

import contextlib
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path

from graphs.disk import write_atomically
from graphs.errors import InputError
from graphs.network import Network
from theorems.provers.case_trees.counting import Size

RULES = 1  # This changes whenever stronger rules could give lesser sizes.


def _path(suffix: Network, factors: Sequence[Size]) -> Path:
    name = hashlib.sha256(repr((RULES, suffix.nodes, [*map(str, factors)])).encode()).hexdigest()
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    folder = os.environ.get("DEPTHSEP_SUFFIXES") or Path(cache, "depthsep", "suffixes")
    return Path(folder, name[:32])


def recall(suffix: Network, factors: Sequence[Size]) -> Size | None:
    """The size that was found from these sizes of the shorter suffixes, if any."""
    try:
        size = Size.parse(_path(suffix, factors).read_text(encoding="ascii"))
    except (OSError, RuntimeError, ValueError):
        return None
    return size if size.halves >= 2 else None


def remember(suffix: Network, factors: Sequence[Size], size: Size) -> None:
    """Keep a size, if there is a folder that may be written to."""
    with contextlib.suppress(OSError, RuntimeError, InputError):
        path = _path(suffix, factors)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, str(size))
