"""Inner loops are plain Python that numba can also compile, once that is worth the wait."""

import functools
import inspect
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar

Loop = TypeVar("Loop", bound=Callable[..., Any])


@functools.cache
def _register(module: ModuleType, **options: object) -> None:
    from numba.extending import register_jitable

    for _, function in inspect.getmembers(module, inspect.isfunction):
        if function.__module__ == module.__name__:
            register_jitable(**options)(function)


def compiled(loop: Loop, modules: tuple[ModuleType, ...], inline: bool, **options: object) -> Loop:
    """A loop as machine code, which numba keeps on disk after the first time if it can.

    It may call the functions of the ``modules``.
    """
    import numba

    for module in modules:
        _register(module, forceinline=inline, **options)
    machine_code: Loop
    try:
        machine_code = numba.njit(cache=True, nogil=True, **options)(loop)
    except RuntimeError:  # numba has found no folder that it may write to
        machine_code = numba.njit(nogil=True, **options)(loop)
    return machine_code


def is_on_disk(machine_code: Any) -> bool:
    """Whether numba has kept the loop as its source now stands. It has no public way to ask."""
    try:
        return bool(machine_code._cache._cache_file._load_index())
    except AttributeError:
        return False
