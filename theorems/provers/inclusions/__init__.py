"""Provers of what a whole family computes: all functions of so many pieces, or another family."""
