"""The paper's claims, in its own order."""

from theorems.sources.links import bounds, elementary, function_spaces, separations, tightness

_ORDER = """
    section-1 notation-3 theorem-1 theorem-2 lemma-3 theorem-4 remark-1 lemma-5 theorem-6 theorem-7
    theorem-8 section-4 proposition-1 proposition-2 proposition-3 lemma-9 theorem-10 lemma-11
    theorem-12
    theorem-13 remark-3 lemma-14 proposition-4 proposition-5 table-1 appendix-e theorem-15
    corollary-15 theorem-16 theorem-17 theorem-18 remark-4 proposition-6 one-wide theorem-19
"""
_PARTS = (bounds, tightness, elementary, function_spaces, separations)

CLAIMS = sorted(
    (claim for part in _PARTS for claim in part.CLAIMS),
    key=lambda claim: _ORDER.split().index(claim.id.split(".")[1]),
)
