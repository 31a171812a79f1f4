"""The edge at which typed statements and proofs become the JSON of a certificate."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import Field, dataclass, fields
from fractions import Fraction
from typing import Any, TypeAlias

from gmpy2 import mpq

from graphs.architecture import Architecture
from graphs.formats.nodelink import to_node_link
from graphs.network import Network
from theorems.language.families import Family
from theorems.language.terms import Expression

Json: TypeAlias = Any


@dataclass(frozen=True)
class Record:
    """A value that a certificate holds as an object, with a key for each field.

    A field that has its default is left out. An underscore that ends a name is dropped.
    """

    def json(self) -> Json:
        return {
            field.name.rstrip("_"): to_json(getattr(self, field.name))
            for field in fields(self)
            if not _has_default(self, field)
        }


def _has_default(record: Record, field: Field[object]) -> bool:
    held = getattr(record, field.name)
    return type(held) is type(field.default) and bool(held == field.default)


def to_json(held: object) -> Json:
    """Formulas, architectures and fractions become text, and networks node-link data."""
    match held:
        case None | bool() | int() | str():
            return held
        case Record():
            return held.json()
        case Expression() | Family() | Architecture() | Fraction() | mpq():
            return str(held)
        case Network():
            return to_node_link(held)
        case Mapping():
            return {key: to_json(each) for key, each in held.items()}
        case Sequence():
            return [to_json(each) for each in held]
    raise TypeError(f"a certificate cannot hold {held!r}")
