from .builders import build, dense, densenet, feedforward, intra_linked, residual
from .drawing.diagram import draw
from .errors import InputError
from .formats.torch_io.modules import IntraLinked as IntraLinked
from .formats.torch_io.reader import from_torch as from_torch
from .formats.torch_io.writer import to_torch as to_torch
from .functions.pwl import PiecewiseLinear
from .functions.symbolic import piecewise
from .operations import (
    as_function,
    compose,
    count_pieces,
    load,
    outputs_at,
    parameters,
    save,
    substitute,
    where_different,
)
from .partition.api import count_regions, regions
from .partition.counting import RegionCount
from .partition.region import Region
from .structure.shape import depth, layer_widths, longest_path, parameter_count, width

__all__ = [
    "InputError",
    "PiecewiseLinear",
    "Region",
    "RegionCount",
    "as_function",
    "build",
    "compose",
    "count_pieces",
    "count_regions",
    "dense",
    "densenet",
    "depth",
    "draw",
    "feedforward",
    "intra_linked",
    "layer_widths",
    "load",
    "longest_path",
    "outputs_at",
    "parameter_count",
    "parameters",
    "piecewise",
    "regions",
    "residual",
    "save",
    "substitute",
    "where_different",
    "width",
]
