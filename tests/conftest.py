import json
import sys
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

from checks.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _own_cache_of_suffixes(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DEPTHSEP_SUFFIXES", str(tmp_path_factory.mktemp("suffixes")))
        yield


@pytest.fixture(autouse=True)
def _own_limit_on_digits():
    """Some commands lift Python's limit for their process, which here is shared."""
    limit = sys.get_int_max_str_digits()
    yield
    sys.set_int_max_str_digits(limit)


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def depthsep(capfd):
    """Run the command line in this process: ``depthsep("bound", "dense:3", "--json").json``."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Run(stop.value.code or 0, *capfd.readouterr())

    return run
