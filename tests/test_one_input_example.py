"""Each claim of examples/one_input.py is settled, as a user's own pytest file would check it."""

import runpy

from places import ROOT

from depthsep import claim_tests

EXAMPLE = ROOT / "examples" / "one_input.py"
FALSE = [claim.id for claim in runpy.run_path(EXAMPLE)["CLAIMS"] if claim.id.endswith(".false")]

test_claim = claim_tests(EXAMPLE, expected=dict.fromkeys(FALSE, "refuted"), timeout=900, jobs=1)
