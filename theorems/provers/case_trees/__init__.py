"""Proofs that no real parameters give more than so many pieces. See docs/case-trees.md."""
