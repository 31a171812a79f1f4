"""The search for witnesses: anneal in floats, round to short rationals, recount exactly."""
