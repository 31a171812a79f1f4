"""All the built-in claims."""

from theorems.sources import growth
from theorems.sources.lecture import catalogue as lecture
from theorems.sources.links import catalogue as links

CLAIMS = [*links.CLAIMS, *lecture.CLAIMS, *growth.CLAIMS]
