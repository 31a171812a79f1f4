"""How close networks can come to a polynomial or to an iterated piecewise-linear map."""
