"""The library's text: it has the theorems that the docs name, and no way round the kernel."""

import re

from checks.lean.facts import IN_PART, PROVED
from checks.lean.project import LIBRARY

TEXT = "\n".join(path.read_text(encoding="utf-8") for path in LIBRARY.glob("Depthsep/*.lean"))


def test_each_fact_names_a_theorem():
    named = {*PROVED.values(), *(name for name, _ in IN_PART.values())}
    assert named <= set(re.findall(r"^theorem (\S+)", TEXT, re.MULTILINE))
    assert not PROVED.keys() & IN_PART.keys()


def test_nothing_is_assumed():
    assert not re.findall(r"\b(?:sorry|admit|axiom|native_decide|unsafe|set_option)\b", TEXT)
