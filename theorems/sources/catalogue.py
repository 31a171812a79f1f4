"""All the built-in claims, and the texts that they come from."""

from theorems.sources import growth
from theorems.sources.lecture import catalogue as lecture
from theorems.sources.links import catalogue as links
from theorems.sources.work import Work

CLAIMS = [*links.CLAIMS, *lecture.CLAIMS, *growth.CLAIMS]

_READING = (
    "One rule of charity holds throughout. Where the words allow several readings, the one most "
    "favourable to the authors is theirs. A range that is left out is taken from the surrounding "
    "text, or is where the formulas have a meaning. Nothing else is supplied: a hypothesis that "
    "only the proof makes is a gap, and a wrong word or symbol is a slip, however plain the "
    "intent.",
    "Our copies are machine-read. Plain damage, such as a lost superscript, is mended with a note, "
    "but a wrong constant may still be the copy's fault.",
    "Weights and proposed changes are editorial and model-labelled. A finding matters if a printed "
    "bound, figure or construction needs other constants. A minor gap needs a hypothesis, a step "
    "or a word of caution. In a slip, the text itself shows what was meant.",
)

SOURCES = {
    "links": Work(
        "Rethink Depth Separation with Intra-layer Links",
        "The anonymous ICLR 2023 submission. The later arXiv 2305.07037 was not checked.",
        _READING,
    ),
    "lecture": Work(
        "Approximation: Benefits of depth", "The slides of lecture 8, without pictures.", _READING
    ),
    "growth": Work(
        "How fast narrow networks grow", "Results of our own, which neither text claims."
    ),
}
