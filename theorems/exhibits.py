"""What evidence can show beside its words. These are plain data, which the report draws."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from graphs.functions.pwl import PiecewiseLinear
    from graphs.network import Network


class Plot(NamedTuple):
    """Labelled functions with their breakpoints: side by side, or on one pair of axes."""

    caption: str
    functions: Mapping[str, PiecewiseLinear]
    overlaid: bool = False


class Diagram(NamedTuple):
    """A network's graph."""

    caption: str
    network: Network


class Regions(NamedTuple):
    """The activation regions of a network of two inputs. ``joined`` colours its linear regions."""

    caption: str
    network: Network
    joined: bool


class Growth(NamedTuple):
    """Labelled counts against one size, such as pieces and their bound against depth."""

    caption: str
    letter: str
    series: Mapping[str, Mapping[int, float]]


class Table(NamedTuple):
    """Rows of text, with mathematics between dollar signs."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


Exhibit: TypeAlias = Plot | Diagram | Regions | Growth | Table
