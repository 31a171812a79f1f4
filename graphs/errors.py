"""The errors that a user can do something about."""

import reprlib
from collections.abc import Iterator
from contextlib import contextmanager

OUT_OF_MEMORY = "memory ran out: try fewer --jobs, a smaller problem, or a machine with more memory"


class InputError(ValueError):
    """A file, argument or graph that cannot be used. The message names the cause and the place."""


class WorkerError(RuntimeError):
    """Workers cannot be had, so there is no answer. The message names the cause."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put ``place`` in front of the message of any InputError that is raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def shown(value: object) -> str:
    """A user's value as a message quotes it: escaped, and cut short if it is long."""
    brief = reprlib.Repr()
    brief.maxstring = brief.maxother = 60
    return brief.repr(value)
