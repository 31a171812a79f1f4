"""The Lake project: the library, and the theorems in a few files."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from checks.lean.declarations import Book, Declaration
from graphs.disk import write_atomically
from graphs.errors import InputError

LIBRARY = Path(__file__).parent / "library"
THEOREMS_A_FILE = 16  # few, so that all cores stay busy to the end
_SETTINGS = ("lakefile.toml", "lean-toolchain")
_OPENING = """open Depthsep
open scoped Classical
set_option linter.unusedVariables false
set_option maxRecDepth 100000
"""


class Part(NamedTuple):
    """One file. ``owners`` has, for each line, the name of the declaration that it belongs to."""

    path: Path
    theorems: Sequence[Declaration]
    owners: Sequence[str]


def _modules() -> list[Path]:
    return sorted(LIBRARY.glob("Depthsep/*.lean"))


def write_library(folder: Path) -> None:
    """Make the folder a project with the library and no theorems. Another project is refused."""
    lakefile = folder / _SETTINGS[0]
    ours = lakefile.is_file() and lakefile.read_bytes().startswith(b'name = "depthsep"')
    taken = [
        name
        for name in (*_SETTINGS, "lakefile.lean", "Depthsep", "Claims", "results.json")
        if (folder / name).exists()
    ]
    if taken and not ours:
        raise InputError(f"{folder}: its {taken[0]} would be overwritten; choose another folder")
    if folder.resolve() == LIBRARY.resolve():
        raise InputError(f"{folder}: that is the library itself; choose another folder")
    for stale in [*folder.glob("Claims/Part*.lean"), *folder.glob("results.json")]:
        stale.unlink()
    for source in [*(LIBRARY / name for name in _SETTINGS), *_modules()]:
        write_atomically(folder / source.relative_to(LIBRARY), source.read_bytes())
    (folder / "Claims").mkdir(exist_ok=True)


def library_modules() -> list[str]:
    return [f"Depthsep.{path.stem}" for path in _modules()]


def write_part(path: Path, book: Book, theorems: Sequence[Declaration]) -> Part:
    """Write theorems with their lemmas. Each is followed by the question for its axioms."""
    blocks = [("", "".join(f"import {name}\n" for name in library_modules()) + _OPENING)]
    written: set[str] = set()
    for theorem in theorems:
        blocks += [(lemma.name, lemma.text()) for lemma in book.needed_by(theorem, written)]
        blocks.append((theorem.name, f"{theorem.text()}#print axioms {theorem.name}\n"))
    write_atomically(path, "\n".join(text for _, text in blocks))
    return Part(path, theorems, [name for name, text in blocks for _ in text.split("\n")])


def write_parts(folder: Path, book: Book, theorems: Sequence[Declaration]) -> list[Part]:
    starts = enumerate(range(0, len(theorems), THEOREMS_A_FILE), 1)
    return [
        write_part(folder / "Claims" / f"Part{n}.lean", book, theorems[at : at + THEOREMS_A_FILE])
        for n, at in starts
    ]
