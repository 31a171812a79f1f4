"""Layers and sizes of a network."""
