"""Which of the verifier's trusted facts the library proves, and where the main step of each is."""

from checks.verifier.kernel.facts import Fact

PROVED: dict[Fact, str] = {
    Fact.ONE_ZERO: "HasForms.relu",
    Fact.HYPERPLANES: "zaslavsky",
    Fact.COMPOSITION: "AtMost.append",
    Fact.PERIODICITY: "periodic",
    Fact.CORNERS: "iterate",
    Fact.KNOTS: "Breaks.sweeps",
    Fact.SUBSTITUTION: "Outputs.transport",
    Fact.SLOPES: "HasSlopes.comp",
}

# Facts of which the library proves only a part, and that part.
IN_PART: dict[Fact, tuple[str, str]] = {
    Fact.PATTERNS: ("Neurons.patterns", "for ReLUs, and for single leaky and hardtanh neurons"),
    Fact.GENERICITY: ("exists_generic_mix", "that no kinks cancel in some mix"),
    Fact.SYMMETRY: ("Computes.squeeze", "for shifting and scaling the input"),
    Fact.RANKS: ("Splits.cons_of_rank", "that no layer raises the rank"),
    Fact.INTEGRALS: ("isIntegral_polynomial", "up to degree 5"),
    Fact.POWERS: ("bernoulli", "without logarithms"),
}
