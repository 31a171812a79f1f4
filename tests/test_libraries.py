"""What is known to differ between versions of our libraries. .ci/run tries the lowest as well."""

import pkgutil

import pytest
from onnx import TensorProto, helper, save

from checks import commands

COMMANDS = [module.name for module in pkgutil.iter_modules(commands.__path__) if not module.ispkg]


@pytest.mark.parametrize("name", COMMANDS)
def test_typer_gives_help_and_refuses_an_unknown_option(depthsep, name):
    run = depthsep(name, "--help")
    assert (run.status, "--json" in run.out) == (0, True)
    assert depthsep(name, "--nonsense").status == 2


def test_typer_refuses_a_missing_argument(depthsep):
    assert depthsep("search", "linked:2").status == depthsep("max").status == 2


def test_onnx_reads_bfloat16(depthsep, tmp_path):
    kind = TensorProto.BFLOAT16
    constants = {"w": ([1, 2], [2, 1]), "b": ([2], [-1, -2]), "v": ([2, 1], [1, 1])}
    graph = helper.make_graph(
        [
            helper.make_node("Gemm", ["x", "w", "b"], ["g"]),
            helper.make_node("Relu", ["g"], ["h"]),
            helper.make_node("MatMul", ["h", "v"], ["y"]),
        ],
        "two hinges",
        [helper.make_tensor_value_info("x", kind, [1, 1])],
        [helper.make_tensor_value_info("y", kind, [1, 1])],
        [helper.make_tensor(name, kind, *constant) for name, constant in constants.items()],
    )
    save(helper.make_model(graph), tmp_path / "net.onnx")
    assert depthsep("pieces", tmp_path / "net.onnx", "--json").json["breakpoints"] == ["1/2", "2"]


def test_z3_and_numba_find_a_maximum(depthsep):
    run = depthsep("max", "feedforward:2,2,2", "--jobs", 1, "--timeout", 600, "--json")
    assert (run.status, run.json["lower"], run.json["upper"]) == (0, 19, 19)


def test_an_audit_is_reported_and_verified(depthsep, tmp_path):
    run = depthsep("audit", "--only", "links.theorem-19", "--out", tmp_path, "--jobs", 1, "--json")
    verdicts = [claim["statement"] for claim in run.json["claims"]]
    assert verdicts == ["refuted", "proved", "proved"]
    assert list(tmp_path.glob("figures/*.svg"))
    assert depthsep("verify", tmp_path, "--jobs", 1).status == 0
