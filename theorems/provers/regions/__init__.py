"""Regions of networks with several inputs: witnesses from below, and proofs from above."""
