"""The lecture's claims, in its own order and numbering."""

from theorems.sources.lecture import pieces, squares, wedges

CLAIMS = [*wedges.SHAPES, *pieces.CLAIMS, *wedges.SEPARATIONS, *squares.CLAIMS]
