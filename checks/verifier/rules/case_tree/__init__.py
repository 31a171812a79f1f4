"""Exhaustive splits on the signs of neurons, for one architecture."""
