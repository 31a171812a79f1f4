"""Certificates as Lean theorems.

Lean checks the proofs, so nothing here is trusted with them. A reader trusts only that the theorem
says what the certificate does, and can see that in ``library/Depthsep/Definitions.lean``.
"""
