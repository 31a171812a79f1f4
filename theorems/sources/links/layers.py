"""The single layers that the paper's constructions are made of, printed beside repaired."""

from fractions import Fraction as F

from graphs.network import Network
from theorems.provers.stacking import Neuron, Number, layer


def pairs(neurons: list[Neuron], bias: Number = 0) -> Network:
    """A layer whose neurons are linked in pairs."""
    return layer("linked", neurons, bias, chain=2)


def linked_zigzag(width: int, *, repaired: bool) -> list[Neuron]:
    """Proposition 1's first layer. Repaired, it crosses every level between -13/2 and -6.

    As printed, neurons 2 and 4 both bend at 0. The repair raises the biases of 3 and 4 from 2.
    """
    third, fourth = (4, 3) if repaired else (2, 2)
    neurons: list[Neuron] = [(F(9, 2), -27, F(-2, 9)), (F(3, 2), 0, -1)]
    neurons += [(-2, third, F(1, 2)), (-1, fourth, 1), (F(-7, 2), F(-7, 4), F(-4, 7)), (-2, 8, -1)]
    for tooth in range(width // 2 - 3):
        a, sign = F(-19, 2) - 9 * tooth, (-1) ** tooth
        neurons += [(-5, 5 * (a - 3), sign * F(2, 5)), (-2, 2 * a, sign)]
    return neurons


def linked_sawtooth(width: int) -> list[Neuron]:
    """Proposition 2's layer, with laps of length 1. Its output bias is -1."""
    neurons: list[Neuron] = [(3, -3, F(1, 3)), (1, 1, 1)]
    for j in range(1, width // 2):
        neurons += [(4, -4 * (3 * j + 1), F((-1) ** j, 2)), (2, -6 * j, (-1) ** j)]
    return neurons


def plain_sawtooth(width: int) -> list[Neuron]:
    """The same shape with one lap for each neuron of a feedforward layer."""
    return [(1, 1, 1), *((1, -j, 2 * (-1) ** j) for j in range(1, width))]


def plain_zigzag(width: int, *, repaired: bool) -> list[Neuron]:
    """Proposition 4's first layer. Repaired, it crosses every level between 3 and 4.

    As printed, the first slope is 3, and the last three pieces all rise. The repair makes it 2.
    """
    neurons: list[Neuron] = [(2 if repaired else 3, 0, 1), (-1, 3, 1), (F(3, 2), F(-3, 2), -1)]
    return neurons + [(-2, -2 * (j - 3), (-1) ** (j - 1)) for j in range(4, width + 1)]


def trapezoid_start() -> list[Network]:
    """Proposition 3's first two layers: a triangle, a trapezoid and a triangle, with c = 1/8."""
    second: list[Neuron] = [(-4, 2, F(1, 4)), (-2, F(3, 2), 1)]
    return [pairs([(2, 0, 0), (1, 1, 1)]), pairs(second, F(-3, 8))]


def trapezoid_step(c: F, *, repaired: bool) -> Network:
    """Proposition 3's step. Repaired, it makes three of that shape from one, with c / 4 for c."""
    if repaired:
        return pairs([(4, 0, F(1, 4)), (2, c, 1)], -3 * c / 4)
    return pairs([(4, 0, F(-1, 4)), (2, -3 * c / 2, 1)], c / 8)


def chain_of_four() -> Network:
    """Theorem 17's layer, which crosses every level between 5/504 and 5/252 nine times."""
    neurons: list[Neuron] = [(2, 0, 0), (1, 1, F(-1, 3)), (F(1, 3), F(2, 3), F(5, 84))]
    return layer("linked", [*neurons, (F(1, 9), F(1, 3), 1)], chain=4)


def chain_of_three(*, repaired: bool) -> Network:
    """Theorem 18's layer. With 1/300 for -1/3 it crosses a level five times, not three."""
    weight = F(1, 300) if repaired else F(-1, 3)
    return layer("linked", [(2, 0, 0), (1, 1, weight), (F(1, 3), F(2, 3), F(1, 100))], chain=3)


def fold(bias: Number = 0) -> Network:
    """Theorem 19's residual block, which folds the stream back at one point."""
    return layer("residual", [(1, bias, -2)])
