from checks.testing import claim_tests as claim_tests
from checks.verifier import Invalid as Invalid
from checks.verifier import Unsettled as Unsettled
from graphs import *  # noqa: F403
from graphs import IntraLinked as IntraLinked
from graphs import from_torch as from_torch
from graphs import to_torch as to_torch

# The verified maximum, represent and search have the signatures of those in theorems.
from theorems import *  # noqa: F403

from .judging import audit as audit
from .judging import refute as refute
from .judging import verify as verify
