"""Version 1 certificates, which every later release must accept. Add files, and change none."""

import json

import pytest
from forging import STORED

from checks.verifier import verify
from checks.verifier.rules import KINDS, RULES

FILES = sorted(STORED.glob("*.json"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_stored_certificate_is_accepted(path):
    data = json.loads(path.read_bytes())
    verified = verify(data)
    assert verified.statement == json.loads(path.read_bytes())["statement"]
    assert verified.assumes == data.get("assumes", [])
    assert set(verified.facts) >= set(RULES[data["proof"]["rule"]].facts)


def test_every_rule_and_every_kind_of_statement_is_stored():
    stored = [json.loads(path.read_bytes()) for path in FILES]
    assert {data["proof"]["rule"] for data in stored} == RULES.keys()
    assert {data["statement"]["kind"] for data in stored} == KINDS.keys()
