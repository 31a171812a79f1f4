"""Old proofs in terms of the current rules. Nothing here is trusted: its output is checked."""
