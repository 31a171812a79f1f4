"""The lecture "Approximation: Benefits of depth"."""
