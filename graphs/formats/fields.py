"""Checks on the parts of a parsed JSON document, shared by both network forms."""

from collections.abc import Collection
from typing import Any

from graphs.errors import InputError, shown
from graphs.rationals import whole


def as_object(value: object, what: str) -> dict[str, Any]:
    """A JSON object, with its keys in lower case."""
    if not isinstance(value, dict):
        raise InputError(f"{what} must be an object {{...}}, not {shown(value)}")
    fields = {str(key).strip().lower(): item for key, item in value.items()}
    if len(fields) < len(value):
        raise InputError(f"{what} has two keys that differ only in letter case or spaces")
    return fields


def as_list(value: object, what: str) -> list[Any]:
    """A JSON list."""
    if value is None:
        raise InputError(f"{what} is missing")
    if not isinstance(value, list):
        raise InputError(f"{what} must be a list [...], not {shown(value)}")
    return value


def refuse_unknown(fields: dict[str, Any], known: Collection[str], what: str) -> None:
    """Refuse a key that would otherwise be ignored, such as an activation."""
    for key in fields:
        if key not in known:
            raise InputError(f"{what} has the key {shown(key)}; it takes {', '.join(known)}")


def check_version(header: dict[str, Any], newest: int) -> None:
    """Refuse a file that a later release wrote."""
    version = whole(header.get("version", 1), "the format version", least=1)
    if version > newest:
        raise InputError(
            f"the file has format version {version}, and this release reads up to {newest}: "
            "upgrade depthsep"
        )
