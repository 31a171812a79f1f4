"""Certificates for tests, made by the product's own claims."""

import copy
from functools import cache

from checks.audit.claims_file import claim_graph
from checks.audit.verdicts import judge
from checks.verifier import Invalid, Unsettled, certificate, verify


def theorem_in(data):
    return {"statement": data["statement"], "proof": data["proof"]}


def built_in(name):
    return claim_graph(None).nodes[name]["claim"]


@cache
def finding_of(name):
    claim = built_in(name)
    lemmas = {other.id: theorem_in(finding_of(other.id).certificate) for other in claim.rests_on}
    return judge(claim, lemmas)


def certificate_of(name):
    """A copy that a test may change."""
    return copy.deepcopy(finding_of(name).certificate)


def accepts(data):
    try:
        verify(certificate(data))
    except (Invalid, Unsettled):
        return False
    return True
