"""Ways to find evidence. None is trusted: the verifier checks all that they propose."""
