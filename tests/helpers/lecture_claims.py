"""The lecture's claims and the paper's elementary ones, each judged once for all tests."""

from functools import cache

from checks.audit.verdicts import judge
from theorems.sources.lecture import catalogue as lecture
from theorems.sources.links import elementary

CLAIMS = {claim.id: claim for claim in [*lecture.CLAIMS, *elementary.CLAIMS]}


@cache
def finding(name):
    return judge(CLAIMS[name], lemmas_for(CLAIMS[name]))


def theorem(name):
    return {key: finding(name).certificate[key] for key in ("statement", "proof")}


def lemmas_for(claim):
    return {other.id: theorem(other.id) for other in claim.rests_on}
