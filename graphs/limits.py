"""The stated limits. Each is well above real use, and input past one is refused at once."""

from graphs.errors import InputError

MAX_FILE_BYTES = 128 * 2**20
MAX_NEURONS = 200_000  # nodes of every kind
MAX_EDGES = 5_000_000
MAX_RANK = 256  # affine maps in a maxout neuron
MAX_DIGITS = 4_000  # characters in one number
MAX_EXPONENT = 1_000  # the size of N in 1eN
MAX_BOXES = 100_000  # in one .vnnlib file
MAX_NESTING = 32  # lists within lists in a node id
MAX_PIECES = 4_000_000  # held in memory at once, over all the neurons that are still needed
MAX_COMPUTED_BITS = 200_000  # of a number that arises while a network is evaluated
MAX_CASES = 4_096  # branches of a Piecewise in free parameters
MAX_TERMS = 2_000  # in one such branch
MAX_BRANCHES = 100_000  # of the Piecewise of a concrete network
MAX_DRAWN_EDGES = 50_000
MAX_SEARCH_NEURONS = 1_000  # nodes of an architecture that is searched
MAX_SEARCH_EDGES = 50_000
MAX_JOBS = 1_024  # worker processes
MAX_SOLVER_SECONDS = 1e6  # for one question to z3, which counts milliseconds in 32 bits
MAX_REPEATS = 1_000  # layers of the wedge, square and product networks
MAX_FORMULA_LENGTH = 2_000  # characters in a formula, a condition or a family
MAX_FORMULA_DEPTH = 60
MAX_POWER_BITS = 100_000  # of a power in a formula
MAX_SUMMANDS = 10_000  # terms of a sum in a formula
MAX_CONDITION_LENGTH = 20_000  # characters in a side condition
MAX_CONDITION_POWER = 16  # an exponent of a parameter in one
MAX_REQUIREMENTS = 200_000  # its comparisons, with each weight and bias written out
MAX_ENCODED_PIECES = 1_000  # in a term that is handed out for z3
MAX_LETTERS = 6  # in one claim about a family
MAX_BOX_INPUTS = 4_096  # for regions on a box or the whole space; a plane may have any number
MAX_VERTEX_DIMENSIONS = 10  # of a domain whose regions are asked for vertices or volumes
MAX_CARRIED_VALUES = 250_000_000  # by skip connections, summed over the layers, for regions


def check_limit(amount: int, limit: int, what: str) -> None:
    """Refuse ``amount`` of ``what`` (a plural noun) if it is past ``limit``."""
    if amount > limit:
        raise InputError(f"too many {what}: the limit is {limit:,}")


def check_seconds(seconds: float) -> None:
    """Refuse a time limit that is not positive, or is not a number. Infinity means no limit."""
    if not seconds > 0:
        raise InputError(f"the timeout must be a positive number of seconds, not {seconds}")


def check_size(neurons: int, edges: int) -> None:
    """Refuse a network that is too large. Call this before building it."""
    check_limit(neurons, MAX_NEURONS, "neurons")
    check_limit(edges, MAX_EDGES, "edges")
