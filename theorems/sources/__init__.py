"""The built-in claims: one catalogue a source, in that source's numbering."""

from theorems.sources import growth, lecture, links

__all__ = ["CLAIMS"]

CLAIMS = [*links.CLAIMS, *lecture.CLAIMS, *growth.CLAIMS]
