"""Replaying a printed construction with several inputs."""

from __future__ import annotations

from graphs.network import Network
from theorems.claim import Evidence
from theorems.exhibits import Exhibit, Regions
from theorems.language.statements import Builds, Denial
from theorems.language.values import values_text
from theorems.provers.counting.pictures import MOST_DRAWN_REGIONS
from theorems.provers.counting.replay import Attempt
from theorems.provers.regions.witness import at_least, exactly, recounted


def _against_promise(attempt: Attempt, network: Network, linear: bool) -> tuple[Evidence, int]:
    """That the network keeps the promise, or that it does not, and its exact count."""
    promised, regions = attempt.promised, recounted(network, linear).regions
    stated = Builds(attempt.member.architecture, network, promised, "linear" if linear else None)
    if regions >= promised:
        return Evidence(stated, at_least(network, linear, promised)), regions
    return Evidence(Denial(stated), exactly(network, linear)), regions


def replays(attempts: list[Attempt], linear: bool) -> list[Evidence]:
    """Each network against its promise. The first in the plane that fails is drawn."""
    found: list[Evidence] = []
    for attempt in attempts:
        (values, architecture), promised, printed, repaired = attempt
        evidence, regions = _against_promise(attempt, printed, linear)
        at = f"At {values_text(values)} the" if values else "The"
        promise = "as promised" if regions == promised else f"where {promised} are promised"
        unit = "linear" if linear else "activation"
        words = f"{at} printed network has {regions} {unit} regions, {promise}"
        repairs, exhibits = [], list[Exhibit]()
        if regions < promised and repaired:
            repair, mended = _against_promise(attempt, repaired, linear)
            repairs, words = [repair], f"{words}. The repaired one has {mended}"
        is_telling = regions < promised or attempt is attempts[-1]
        is_clear = architecture.inputs == 2 and regions <= MOST_DRAWN_REGIONS
        if is_telling and is_clear and not any(each.exhibits for each in found):
            exhibits = [Regions(f"The construction for {architecture}", printed, linear)]
        found += [evidence._replace(words=f"{words}.", exhibits=tuple(exhibits)), *repairs]
    return found
