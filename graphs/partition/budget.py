"""The running count of regions, and the limits on it and on time."""

import math
import threading
import time
from collections.abc import Callable

from graphs.errors import InputError

_COUNTING = threading.Lock()


class StoppedError(Exception):
    """The count is past its limit, time is up, or the caller has given up."""


class Budget:
    """Every cell holds a region, so the cells made so far give a lower bound at any moment.

    ``progress`` is told, at each check, what is being done.
    """

    def __init__(
        self,
        max_regions: int | None = None,
        timeout: float | None = None,
        progress: Callable[["Budget"], None] | None = None,
    ) -> None:
        if timeout is not None and math.isnan(timeout):
            raise InputError("the timeout must be a number of seconds, not nan")
        self.cells = 1
        self.copies = 1  # the most cells that one region can be split into
        self.cancelled = False
        self.phase: str | None = None  # None while the regions are being counted
        self._max_regions = max_regions
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self._progress = progress

    @property
    def at_least(self) -> int:
        return -(-self.cells // self.copies)

    def for_phase(self, phase: str) -> "Budget":
        """A budget for later work, with the same deadline and a count of its own."""
        later = Budget(progress=self._progress)
        later.phase, later._deadline = phase, self._deadline
        return later

    def add(self, cells: int) -> None:
        with _COUNTING:
            self.cells += cells
        self.check()

    def check(self) -> None:
        if self._progress is not None:
            self._progress(self)
        too_many = self._max_regions is not None and self.at_least > self._max_regions
        too_late = self._deadline is not None and time.monotonic() > self._deadline
        if too_many or too_late or self.cancelled:
            raise StoppedError
