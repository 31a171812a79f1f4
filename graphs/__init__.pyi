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
    as_functions,
    compose,
    count_pieces,
    load,
    outputs_at,
    parameters,
    save,
    substitute,
    where_different,
)
from .partition.api import (
    count_regions,
    decision_boundary,
    draw_regions,
    lipschitz_constant,
    output_range,
    regions,
    save_regions,
)
from .partition.classes import BoundaryPiece
from .partition.counting import RegionCount
from .partition.lipschitz import LipschitzConstant
from .partition.ranges import OutputRange
from .partition.region import Region
from .structure.shape import depth, layer_widths, longest_path, parameter_count, width

__all__ = [
    "BoundaryPiece",
    "InputError",
    "LipschitzConstant",
    "OutputRange",
    "PiecewiseLinear",
    "Region",
    "RegionCount",
    "as_function",
    "as_functions",
    "build",
    "compose",
    "count_pieces",
    "count_regions",
    "decision_boundary",
    "dense",
    "densenet",
    "depth",
    "draw",
    "draw_regions",
    "feedforward",
    "intra_linked",
    "layer_widths",
    "lipschitz_constant",
    "load",
    "longest_path",
    "output_range",
    "outputs_at",
    "parameter_count",
    "parameters",
    "piecewise",
    "regions",
    "residual",
    "save",
    "save_regions",
    "substitute",
    "where_different",
    "width",
]
