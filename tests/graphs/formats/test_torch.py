import io
import warnings

import numpy as np
import pytest
from onnx_models import assert_agrees_with_runtime

import graphs
from graphs.architecture import Architecture
from graphs.convert import from_graph
from graphs.functions.evaluate import evaluate

torch = pytest.importorskip("torch")
nn, functional = torch.nn, torch.nn.functional


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
    torch.set_num_threads(1)


def assert_same_function(graph, module, shape):
    network = from_graph(graph)
    for x in torch.randn(5, 1, *shape):
        found = np.array(evaluate(network, x.flatten().tolist()), float)
        np.testing.assert_allclose(found, module(x).detach().flatten(), rtol=1e-4, atol=1e-5)


def layout(network):
    return [(node.id, node.kind, node.layer, node.sources) for node in network.nodes]


class Function(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.linear = nn.Linear(4, 4)
        self.function = function

    def forward(self, x):
        return self.function(self.linear(x), x)


class Assorted(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(2, 4, (2, 3), stride=(1, 2), padding=1, groups=2)
        self.norm = nn.BatchNorm2d(4)
        self.norm.running_var.uniform_(0.5, 2)
        self.norm.running_mean.normal_()
        self.prelu = nn.PReLU(4)
        self.prelu.weight.data.normal_()
        self.linear = nn.Linear(24, 4)
        self.drop = nn.Dropout()

    def forward(self, image):
        x = self.linear(self.prelu(self.norm(self.conv(image))).flatten(1))
        h = functional.relu6(8 * functional.leaky_relu(self.drop(x)), inplace=True)
        h[:, 1] -= h[:, 0].relu()
        out = torch.empty_like(h)
        out[:, :2] = h[:, [1, 0]] + torch.ones_like(h)[:, 2:]
        out[:, 2:] = 1 - x.chunk(2, 1)[0].abs() / 3
        out = torch.add(out, x.double().float(), alpha=2) @ self.linear.weight[:, :4].exp()
        out = torch.cat([torch.max(out, x).clamp(max=0.5), torch.tensor([[2]])], 1)
        out = functional.pad(torch.min(-out, out.mean(1, keepdim=True)), (1, 0), value=3.0)
        return torch.cat([out, out.sum().reshape(1, 1)], 1)


@pytest.mark.parametrize(("width", "chain"), [(4, 1), (4, 2), (5, 2), (8, 3), (3, "all"), (2, 5)])
def test_layer_follows_its_definition(width, chain):
    layer = graphs.IntraLinked(3, width, chain=chain)
    x = torch.randn(7, 2, 3)
    expected = functional.linear(x, layer.weight, layer.bias).detach()
    for j in range(width):
        linked = j % (width if chain == "all" else chain)
        expected[..., j] = (expected[..., j] - (expected[..., j - 1] if linked else 0)).relu()
    assert torch.equal(layer(x), expected)
    assert layer(x[0, 0]).shape == (width,)


def test_layer_has_the_parameters_of_a_linear_layer():
    layer = graphs.IntraLinked(3, 6, chain=3)
    torch.manual_seed(0)
    torch.testing.assert_close(layer.state_dict(), nn.Linear(3, 6).state_dict(), rtol=0, atol=0)
    with pytest.raises(graphs.InputError, match="chain"):
        graphs.IntraLinked(3, 6, chain=0)


def test_gradients():
    layer = graphs.IntraLinked(3, 5, chain=3, dtype=torch.float64)

    def forward(x, weight, bias):
        return torch.func.functional_call(layer, {"weight": weight, "bias": bias}, x)

    x = torch.randn(6, 3, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(forward, (x, layer.weight, layer.bias))


def test_round_trips_keep_the_architecture_and_every_weight(tmp_path):
    module = nn.Sequential(
        graphs.IntraLinked(2, 4), graphs.IntraLinked(4, 5, chain=3), nn.Linear(5, 1)
    )
    graph = graphs.from_torch(module)
    network = from_graph(graph)
    assert layout(network) == layout(Architecture.parse("linked:4,5,chain=2/3,inputs=2").network())
    assert_same_function(graph, module, [2])

    back = graphs.to_torch(graph)
    assert [layer.chain for layer in back[:2]] == [2, 3]
    torch.testing.assert_close(back.state_dict(), module.state_dict(), rtol=0, atol=0)

    graphs.save(graph, tmp_path / "ours.onnx")
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module,
            (torch.zeros(1, 2),),
            theirs := io.BytesIO(),
            dynamo=False,
            input_names=["x"],
            dynamic_axes={"x": {0: "batch"}},
        )
    (tmp_path / "theirs.onnx").write_bytes(theirs.getvalue())
    for path in tmp_path.iterdir():
        assert from_graph(graphs.load(path)) == network
        assert_agrees_with_runtime(network, path)


def test_a_skip_is_an_edge():
    graph = graphs.from_torch(Function(lambda h, x: h.relu() + x))
    assert graph.edges["x2", "y2"]["weight"] == graph.edges["h1_2", "y2"]["weight"] == 1
    assert graph.in_degree("y2") == 2


def test_assorted_layers_are_read_in_evaluation_mode(caplog):
    module = Assorted()
    graph = graphs.from_torch(module, (2, 2, 3))
    assert all(part.training for part in module.modules())
    assert "batch normalisation" in caplog.text
    assert_same_function(graph, module.eval(), (2, 2, 3))


def test_logits():
    module = Function(lambda h, x: h.softmax(1).squeeze(0))
    with pytest.raises(graphs.InputError, match=r"ends in softmax.*logits=True"):
        graphs.from_torch(module)
    assert_same_function(graphs.from_torch(module, logits=True), module.linear, [4])


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda h, x: h.tanh(), "tanh: this operator is not supported"),
        (lambda h, x: h * x, "mul: .* not linear"),
        (lambda h, x: h.long().float(), "int64"),
        (lambda h, x: h + torch.randn(4), "random"),
        (lambda h, x: h if x.sum() > 0 else -h, "cannot be traced"),
        (lambda h, x: h + torch.tensor(x.numpy()), "cannot be traced"),
    ],
)
def test_what_is_not_a_relu_network_is_refused(function, message):
    with pytest.raises(graphs.InputError, match=message):
        graphs.from_torch(Function(function))


def test_the_input_shape_is_asked_for():
    with pytest.raises(graphs.InputError, match="input_shape"):
        graphs.from_torch(nn.Conv1d(1, 1, 2))


def test_to_torch_says_when_it_rounds_and_refuses_skips(caplog):
    def filled(graph):
        return graphs.substitute(graph, dict.fromkeys(graphs.parameters(graph), "1/3"))

    graph = filled(graphs.intra_linked([2]))
    assert_same_function(graph, graphs.to_torch(graph), [1])
    assert "7 weight(s) were rounded to torch.float32" in caplog.text
    with pytest.raises(graphs.InputError, match="does not fit"):
        graphs.to_torch(filled(graphs.residual([1, 1])))
    with pytest.raises(graphs.InputError, match="free parameters"):
        graphs.to_torch(graphs.feedforward([2]))
