"""Concrete networks and their functions, in exact fractions."""
