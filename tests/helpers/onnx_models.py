"""Build small ONNX models, and compare what we read from them with what onnxruntime computes."""

import numpy as np
import onnx
import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from graphs.functions.evaluate import evaluate

onnxruntime.set_default_logger_severity(3)


def floats(*shape):
    """Random float32 values, the same for the same shape."""
    return np.asarray(np.random.default_rng([7, *shape]).normal(size=shape), np.float32)


def ints(*values):
    return np.array(values, np.int64)


class Model:
    """``m = Model(["N", 3]); m.Relu(m.MatMul("x", floats(3, 2)))``. Arrays become initializers."""

    def __init__(self, shape, opset=18, element=TensorProto.FLOAT):
        self.inputs = [helper.make_tensor_value_info("x", element, shape)]
        self.opset = opset
        self.nodes = []
        self.initializers = []

    def __getattr__(self, operator):
        def add(*operands, results=1, **attributes):
            names = [f"v{len(self.nodes)}_{k}" for k in range(results)]
            operands = [o if isinstance(o, str) else self.store(o) for o in operands]
            self.nodes.append(helper.make_node(operator, operands, names, **attributes))
            return names[0] if results == 1 else names

        return add

    def store(self, array):
        name = f"c{len(self.initializers)}"
        self.initializers.append(numpy_helper.from_array(np.asarray(array), name))
        return name

    def proto(self, *outputs):
        results = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self.nodes, "test", self.inputs, results, self.initializers)
        opsets = [helper.make_opsetid("", self.opset), helper.make_opsetid("ai.onnx.ml", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8)

    def save(self, folder, *outputs):
        onnx.save(self.proto(*outputs), folder / "model.onnx")
        return folder / "model.onnx"


def assert_agrees_with_runtime(network, path):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(str(path), options)
    random = np.random.default_rng(0)
    for _ in range(6):
        feed = {
            value.name: random.normal(
                size=[side if isinstance(side, int) else 1 for side in value.shape]
            ).astype(np.float64 if value.type == "tensor(double)" else np.float32)
            for value in session.get_inputs()
        }
        expected = np.concatenate([output.ravel() for output in session.run(None, feed)])
        point = np.concatenate([array.ravel() for array in feed.values()]).tolist()
        found = np.array(evaluate(network, point), float)
        assert found.shape == expected.shape
        np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-4)
