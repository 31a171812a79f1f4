"""The mathematics that rules take on trust. Each fact has a property test."""

from enum import Enum


class Fact(Enum):
    ONE_ZERO = (
        "An affine function that is not constant has at most one zero, so on one piece each form "
        "of a neuron adds at most one breakpoint."
    )
    HYPERPLANES = (
        r"$m$ hyperplanes cut $\mathbb{R}^n$ into at most $\sum_{j \le n} \binom{m}{j}$ regions "
        "(Zaslavsky)."
    )
    RANKS = (
        "A layer cuts a region on which its input has rank r as it cuts r-space, and passes on no "
        "higher rank than it has values that are not zero. A cut in a hyperplane splits only those "
        "parts that meet the hyperplane."
    )
    FOLDS = (
        r"$m$ generic bundles of $c$ parallel hyperplanes cut $\mathbb{R}^n$ into "
        r"$\sum_{j \le n} \binom{m}{j} c^j$ cells. Each box that folds map onto a cube holds all "
        "cells that meet the cube."
    )
    OPEN_PATTERNS = (
        "Once the biases are lowered a little, each by far more than the one before, every pattern "
        "holds strictly at some point, and so survives a small change of the parameters."
    )
    PATTERNS = (
        "Along a line a layer takes each pattern of its neurons' pieces on one interval. It is "
        "constant where they all are, and where its input is."
    )
    COMPOSITION = (
        "On a piece of the earlier layers, the later ones are a network of one input, so pieces "
        "multiply at most. Sign changes and laps multiply at least, once ranges are scaled to fit."
    )
    GENERICITY = (
        "A kink or a sign change survives a small change of the parameters. So the most are "
        "reached where no polynomial in them vanishes by accident, and no kinks cancel."
    )
    SYMMETRY = (
        "Shifting, scaling or mirroring the input, scaling a group of nodes and swapping two like "
        "blocks keep the pieces, where free parameters absorb the change."
    )
    ORDER = (
        "Between two points a sum does not rise unless one of its terms does, and an affine "
        "function of one value is monotone in it."
    )
    PERIODICITY = (
        "If two more teeth leave the last line as it was, moved along and scaled, they insert one "
        "fixed stretch into the graph."
    )
    CORNERS = "A function acts linearly on the tally of corners, and each turn is a breakpoint."
    KNOTS = (
        "A continuous function of $n$ pieces is a line plus a hinge at each of its knots. It "
        "or its negative does not rise at the far left, and on a bounded interval it is bounded."
    )
    SUBSTITUTION = (
        "Neurons that are affine mixes of new ones can give way to them, since the next layer "
        "takes the mixes into its weights. On a bounded interval a neuron can pass a value on."
    )
    SLOPES = (
        "One-sided slopes are linear and obey the chain rule. A function has a breakpoint where "
        "its two slopes differ."
    )
    CHORDS = (
        "Between two points some slope is at most the chord's, and some at least. Where two chords "
        "in a row bend, some kink between their ends bends the same way."
    )
    OSCILLATION = (
        "Only a function of n pieces or more is within half a band's height H of one that crosses "
        "it n times. A line runs against one of two crossings in a row, and errs there by H**2 / 4 "
        "in L1, and H**3 / 12 in L2 squared, over the steepest slope. A tooth of height 1 is 1/4 "
        "and 1/12 of its width from any line."
    )
    INTEGRALS = (
        "An integral adds over stretches, rises with its integrand, and follows the power rule. "
        "A breakpoint lies inside at most one stretch."
    )
    POWERS = (
        "Powers of a positive base obey the laws of exponents, Bernoulli's inequality and that of "
        "the means, and the logarithm rises strictly."
    )

    @property
    def label(self) -> str:
        """The name by which results list the fact."""
        return self.name.lower().replace("_", "-")
