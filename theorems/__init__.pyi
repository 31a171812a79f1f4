from .claims.approximation import Approximates, CannotApproximate
from .claims.counts import AtMost, Attains
from .claims.holds import Holds
from .claims.includes import Includes, Universal
from .claims.represents import CannotRepresent, Represents
from .claims.separation import Separates, Use
from .maxima.answers import Maximum, Search, maximum, search
from .provers.approximation.targets import distance
from .provers.bounds import bound
from .provers.conditions.encoding import encode
from .provers.representation.answer import represent
from .provers.representation.equality import equal
from .sources.lecture.networks import product_network, square_network, wedge_network
from .sources.links.networks import (
    proposition_1,
    proposition_2,
    proposition_3,
    proposition_4,
    proposition_5,
    sawtooth,
    theorem_16,
    theorem_17,
    theorem_18,
    theorem_19,
)

__all__ = [
    "Approximates",
    "AtMost",
    "Attains",
    "CannotApproximate",
    "CannotRepresent",
    "Holds",
    "Includes",
    "Maximum",
    "Represents",
    "Search",
    "Separates",
    "Universal",
    "Use",
    "bound",
    "distance",
    "encode",
    "equal",
    "maximum",
    "product_network",
    "proposition_1",
    "proposition_2",
    "proposition_3",
    "proposition_4",
    "proposition_5",
    "represent",
    "sawtooth",
    "search",
    "square_network",
    "theorem_16",
    "theorem_17",
    "theorem_18",
    "theorem_19",
    "wedge_network",
]
