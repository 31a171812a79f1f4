"""The random networks that the benchmarks of regions run on. Each is the same in every run."""

import json

import numpy as np


def dense(path, inputs, width, depth, outputs=1, decimals=3):
    """Write layered JSON: weights with He's variance, and biases with deviation 0.3."""
    generator, fan_in, layers = np.random.default_rng([0, inputs, width, depth]), inputs, []
    for size in [*[width] * depth, outputs]:
        weights = generator.normal(0, (2 / fan_in) ** 0.5, (size, fan_in)).round(decimals)
        biases = generator.normal(0, 0.3, size).round(decimals)
        layers.append({"weights": weights.tolist(), "biases": biases.tolist()})
        fan_in = size
    path.write_text(json.dumps({"layers": layers[:-1], "output": layers[-1]}))
    return path


def staircase(path, width):
    """Write one layer with one input, whose kinks are evenly spaced and in order."""
    layer = {"weights": [[1]] * width, "biases": list(range(width))}
    path.write_text(json.dumps({"layers": [layer], "output": {"weights": [1] * width}}))
    return path


def convolutional(path):
    """Write ONNX for 12 x 12 images: convolutions of 600 and 160 ReLUs, 16 more, and 10 outputs."""
    from onnx import TensorProto, helper, numpy_helper, save

    generator, nodes, constants, value = np.random.default_rng(0), [], [], "image"

    def add(operator, shape=None, **attributes):
        nonlocal value
        operands = []
        if shape is not None:
            weights = generator.normal(0, (2 / np.prod(shape[1:])) ** 0.5, shape)
            for array in (weights, generator.normal(-0.5, 0.3, shape[0])):
                operands.append(f"constant{len(constants)}")
                constants.append(numpy_helper.from_array(array.astype(np.float32), operands[-1]))
        result = f"value{len(nodes)}"
        nodes.append(helper.make_node(operator, [value, *operands], [result], **attributes))
        value = result

    add("Conv", (6, 1, 3, 3))
    add("Relu")
    add("Conv", (10, 6, 3, 3), strides=[2, 2])
    add("Relu")
    add("Flatten")
    add("Gemm", (16, 160), transB=1)
    add("Relu")
    add("Gemm", (10, 16), transB=1)
    image = helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 1, 12, 12])
    scores = helper.make_tensor_value_info(value, TensorProto.FLOAT, [1, 10])
    save(helper.make_model(helper.make_graph(nodes, "net", [image], [scores], constants)), path)
    return path


def points(count, inputs):
    """Random points to two decimal places, as text."""
    rows = np.random.default_rng(inputs).normal(0, 1, (count, inputs))
    return [[f"{value:.2f}" for value in row] for row in rows]
