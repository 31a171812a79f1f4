"""Exhaustive splits on the signs of neurons, for one architecture. Start at ``rule.py``."""
