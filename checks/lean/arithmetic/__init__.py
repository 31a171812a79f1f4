"""A prover for side conditions. It picks facts from which Lean's ``grind`` needs only add up."""
