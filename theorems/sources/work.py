"""The text that a group of claims comes from."""

from typing import NamedTuple


class Work(NamedTuple):
    """Its ``title``, the ``edition`` that was read, and the rules by which it was read."""

    title: str
    edition: str = ""
    reading: tuple[str, ...] = ()
