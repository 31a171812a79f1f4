"""Showing that a condition holds at all values of its letters."""
