"""Families and statements, what they mean, and the checker that accepts them."""
