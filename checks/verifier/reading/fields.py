"""JSON objects, lists and numbers, with a plain message for each way to get them wrong."""

import re
from fractions import Fraction

from checks.verifier.errors import Invalid, require

_RATIONAL = re.compile(r"-?\d+(/\d*[1-9]\d*)?", re.ASCII)
_REQUIRED = object()


class Fields:
    """The keys of one object. Leaving a ``with`` block refuses any key that was not taken."""

    def __init__(self, data: object, what: str) -> None:
        self.what, self.left = what, as_object(data, what).copy()

    def __contains__(self, key: str) -> bool:
        return key in self.left

    def take(self, key: str, default: object = _REQUIRED) -> object:
        require(key in self.left or default is not _REQUIRED, f"{self.what} lacks the key {key!r}")
        return self.left.pop(key, default)

    def __enter__(self) -> "Fields":
        return self

    def __exit__(self, error: object, *_: object) -> None:
        require(error or not self.left, f"{self.what} has unknown keys: {sorted(self.left)}")


def as_object(data: object, what: str) -> dict[str, object]:
    if not isinstance(data, dict):
        raise Invalid(f"{what} must be an object, in braces")
    return data


def as_list(data: object, what: str, length: int | None = None) -> list[object]:
    if not isinstance(data, list | tuple) or length not in (None, len(data)):
        raise Invalid(f"{what} must be a list" + (f" of {length}" if length else ""))
    return list(data)


def as_text(data: object, what: str) -> str:
    if not isinstance(data, str):
        raise Invalid(f"{what} must be text, not {data!r}")
    return data


def rational(data: object) -> Fraction:
    """A number of a certificate: an integer, or text such as ``-7/4``."""
    fits = type(data) in (int, str) and _RATIONAL.fullmatch(str(data))
    require(fits, f'a number is an integer or text such as "-7/4", not {data!r}')
    return Fraction(str(data))
