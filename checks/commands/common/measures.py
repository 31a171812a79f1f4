"""What ``depthsep regions`` measures, writes and draws once its count is done."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from graphs.errors import InputError, located
from graphs.limits import MAX_VERTEX_DIMENSIONS, check_limit
from graphs.partition.budget import Budget, StoppedError

if TYPE_CHECKING:
    from fractions import Fraction

    from graphs.partition.atlas import Atlas
    from graphs.partition.classes import Decisions
    from graphs.partition.counting import RegionCount
    from graphs.partition.domain import Domain
    from graphs.partition.program import Program

_LONGEST_SHOWN = 24  # characters of an exact number in the text; the JSON has them all


class Wanted(NamedTuple):
    """The command's options."""

    ranges: bool
    lipschitz: bool
    norm: str | None
    classes: bool
    out: Path | None
    plot: Path | None

    def check(self, domain: Domain, net: Path) -> None:
        """Refuse, before any long work, what could not be done after it."""
        if self.norm is not None:
            from graphs.partition.lipschitz import norm_name

            with located("--norm"):
                norm_name(self.norm)
                if not self.lipschitz:
                    raise InputError("it is the norm of --lipschitz, which was not given")
        if self.out is not None:
            with located("--out"):
                if self.out.suffix.lower() != ".json":
                    raise InputError(f"{self.out}: the name must end in .json")
                if self.out.exists() and self.out.samefile(net):
                    raise InputError(f"{self.out} is the network itself")
                if self.classes:
                    what = "dimensions for the vertices of a decision boundary"
                    check_limit(len(domain.free_axes()), MAX_VERTEX_DIMENSIONS, what)
        if self.plot is not None:
            from graphs.drawing.pictures import picture_format
            from graphs.partition.picture import require_plane

            with located("--plot"):
                picture_format(self.plot)
                require_plane(domain)


class Measures:
    """Each is taken whole or not at all. Those that finish in time are kept."""

    def __init__(self, program: Program, domain: Domain, budget: Budget, jobs: int | None) -> None:
        self._program, self._domain, self._jobs = program, domain, jobs
        self._budget = budget.for_phase("measuring")
        self.lines: list[str] = []
        self.data: dict[str, object] = {}
        self.unfinished: list[str] = []

    def take(self, wanted: Wanted, found: RegionCount, title: str) -> None:
        phases: dict[str, tuple[str, Callable[[], None]]] = {}  # by option
        if wanted.ranges:
            phases["range"] = "finding the range", self._ranges
        if wanted.lipschitz:
            work = partial(self._lipschitz, wanted.norm or "2")
            phases["lipschitz"] = "finding the Lipschitz constant", work
        if wanted.classes:
            phases["classes"] = "finding the decision boundary", self._classes
        if wanted.plot is not None:
            joined = found.linear_regions is not None
            work = partial(self._draw, wanted.plot, title, classes=wanted.classes, joined=joined)
            phases["plot"] = "drawing the plane", work
        if wanted.out is not None:
            work = partial(self._write, wanted.out, classes=wanted.classes)
            phases["out"] = "writing the regions", work
        self.unfinished = list(phases)
        with suppress(StoppedError):
            for option, (phase, measure) in phases.items() if found.exact else ():
                self._budget.phase = phase
                self._budget.check()
                measure()
                self.unfinished.remove(option)
        if self.unfinished:
            self.data["unfinished"] = self.unfinished
            self.lines.append("stopped before " + ", ".join(phases[o][0] for o in self.unfinished))

    @cached_property
    def _atlas(self) -> Atlas:
        from graphs.partition.atlas import Atlas

        return Atlas(self._program, self._domain, self._budget, self._jobs)

    @cached_property
    def _decisions(self) -> Decisions:
        from graphs.partition.classes import Decisions

        return Decisions(self._program.network, self._domain, self._budget, self._jobs)

    def _ranges(self) -> None:
        from graphs.partition.ranges import output_ranges

        found = output_ranges(self._atlas)
        self.data["range"] = [
            {"low": _text(low), "high": _text(high), "low_at": _row(at), "high_at": _row(high_at)}
            for low, high, at, high_at in found
        ]
        for number, ends in enumerate(found):
            name = "range" if len(found) == 1 else f"range of output {number}"
            self.lines.append(f"{name}: from {_brief(ends.low)} to {_brief(ends.high)}")

    def _lipschitz(self, norm: str) -> None:
        from graphs.partition.lipschitz import lipschitz, norm_name

        norm = norm_name(norm)
        found = lipschitz(self._atlas, norm)
        self.data["lipschitz"] = {
            "norm": norm,
            "low": _text(found.low),
            "high": _text(found.high),
            "polynomial": _row(found.polynomial),
            "point": _row(found.point),
        }
        value = _brief(found.low) if found.low == found.high else _rounded(found.high)
        if found.low != found.high and len(found.polynomial) == 2:
            square = _text(-found.polynomial[1])
            value = f"sqrt({square}), {value}" if len(square) <= _LONGEST_SHOWN else value
        self.lines.append(f"Lipschitz constant in the {norm}-norm: {value}")

    def _classes(self) -> None:
        classes, pieces = self._decisions.classes, self._decisions.boundary_pieces
        self.data |= {"classes": classes, "boundary_pieces": pieces}
        self.lines.append("classes that occur: " + ", ".join(map(str, classes)))
        self.lines.append(f"flat pieces of the decision boundary: {pieces}")

    def _draw(self, path: Path, title: str, *, classes: bool, joined: bool) -> None:
        from graphs.drawing.pictures import save_figure
        from graphs.partition.picture import class_figure, partition_figure

        program, domain, budget = self._program, self._domain, self._budget
        if classes:
            figure = class_figure(program.network, domain, budget, title)
        else:
            figure = partition_figure(program, domain, budget, title, joined=joined)
        budget.check()
        save_figure(figure, path)

    def _write(self, path: Path, *, classes: bool) -> None:
        from graphs.partition.storing import write_regions

        write_regions(self._atlas, path, self._decisions.boundary() if classes else None)


def _text(number: Fraction | float) -> str:
    from graphs.partition.storing import exact_text

    return exact_text(number)


def _row(numbers: Sequence[Fraction] | None) -> list[str] | None:
    return None if numbers is None else list(map(_text, numbers))


def _brief(number: Fraction | float) -> str:
    return text if len(text := _text(number)) <= _LONGEST_SHOWN else _rounded(number)


def _rounded(number: Fraction | float) -> str:
    from gmpy2 import mpfr, mpq

    return f"about {mpfr(mpq(number)):.10g}"
