"""Runs the inner loops: interpreted at first, and compiled once that is worth the wait."""

from collections.abc import Callable
from functools import cache
from typing import Any

from theorems.provers.case_trees import orders, patterns, walks
from theorems.provers.compiling import Loop, compiled

INTERPRETED_EFFORT = 25_000  # About as long as it takes to load the compiled loops.


@cache
def machine_code(loop: Callable[..., Any]) -> Any:
    return compiled(loop, (orders, patterns, walks), inline=False)


class Loops:
    """Both forms of a loop give the same results. The effort is that of the whole process."""

    _effort = 0

    def __init__(self, may_compile: bool) -> None:
        self.may_compile = may_compile

    @property
    def are_compiled(self) -> bool:
        due = self.may_compile and Loops._effort > INTERPRETED_EFFORT
        return due or machine_code.cache_info().currsize > 0

    def form_of(self, loop: Loop, effort: int = 0) -> Loop:
        """The form of a loop for so much more effort."""
        Loops._effort += effort
        chosen: Loop = machine_code(loop) if self.are_compiled else loop
        return chosen
