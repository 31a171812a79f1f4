"""Networks on the same inputs as mixes of shared ReLUs, so that what they share cancels."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction

from checks.verifier.errors import require
from checks.verifier.exact.network import Net, inputs

CONSTANT = -1  # the variable that is always 1. The inputs count from 0, and the hinges follow.
ONE = Fraction(1)

Mix = tuple[tuple[int, Fraction], ...]  # variables in rising order, with factors that are not 0


def mixed(terms: Iterable[tuple[Fraction, Mix]]) -> Mix:
    """A weighted sum."""
    total: defaultdict[int, Fraction] = defaultdict(Fraction)
    for weight, mix in terms:
        for variable, factor in mix:
            total[variable] += weight * factor
    return tuple(sorted(item for item in total.items() if item[1]))


class Hinges:
    """``variables`` names the ReLU of each mix g. No g is a multiple of another."""

    def __init__(self, inputs: int) -> None:
        self.inputs = inputs
        self.variables: dict[Mix, int] = {}

    def output(self, net: Net) -> Mix:
        """The function of a concrete network."""
        require(inputs(net) == self.inputs, "the networks have different numbers of inputs")
        axes, mixes = iter(range(self.inputs)), list[Mix]()
        for node in net:
            terms = [(Fraction(weight), mixes[source]) for source, weight in node.incoming.items()]
            total = mixed([(Fraction(node.bias), ((CONSTANT, ONE),)), *terms])
            if node.kind == "input":
                total = ((next(axes), ONE),)
            mixes.append(self._relu(total) if node.kind == "relu" else total)
        return mixes[[node.kind for node in net].index("output")]

    def _relu(self, mix: Mix) -> Mix:
        """For c > 0, relu(c g) is c relu(g), and also c relu(-g) + c g."""
        variable, c = mix[-1] if mix else (CONSTANT, ONE)
        if variable == CONSTANT:
            return mix if c > 0 else ()
        g, opposite = (mixed([(sign / abs(c), mix)]) for sign in (1, -1))
        if opposite in self.variables:
            return mixed([(abs(c), ((self.variables[opposite], ONE),)), (ONE, mix)])
        return ((self.variables.setdefault(g, self.inputs + len(self.variables)), abs(c)),)
