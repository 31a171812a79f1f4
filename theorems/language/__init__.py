"""What claims and provers say: formulas, families, statements and proofs."""
