"""The built-in claims: one catalogue a source, in that source's numbering, with its networks."""
