"""Runs the inner loops: interpreted at first, and compiled once that is worth the wait."""

from collections.abc import Callable
from functools import cache
from typing import Any

from theorems.provers.case_trees import orders, patterns, walks
from theorems.provers.compiling import Loop, compiled, is_on_disk

INTERPRETED_EFFORT = 25_000  # About as long as it takes to load the compiled loops.


@cache
def machine_code(loop: Callable[..., Any]) -> Any:
    return compiled(loop, (orders, patterns, walks), inline=False)


@cache
def _load_quickly() -> bool:
    loops = orders.find_worlds, patterns.list_patterns, patterns.needed_points
    return all(is_on_disk(machine_code(loop)) for loop in loops)


class Loops:
    """Both forms of a loop give the same results. Effort is counted over the whole process."""

    _effort = 0
    are_compiled = False

    def __init__(self, may_compile: bool) -> None:
        self._may_compile = may_compile

    def compile(self) -> bool:
        """Go over to machine code, if it is on disk or there is time to make it."""
        Loops.are_compiled = Loops.are_compiled or self._may_compile or _load_quickly()
        return Loops.are_compiled

    def form_of(self, loop: Loop, effort: int = 0) -> Loop:
        """The form of a loop for so much more effort."""
        Loops._effort += effort
        if Loops._effort > INTERPRETED_EFFORT:
            self.compile()
        chosen: Loop = machine_code(loop) if Loops.are_compiled else loop
        return chosen
