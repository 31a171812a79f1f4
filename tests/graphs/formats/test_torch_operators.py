"""Piecewise-linear PyTorch layers, read directly and through ONNX, against PyTorch itself."""

import warnings
from threading import Lock

import numpy as np
import pytest

import graphs
from graphs.convert import from_graph
from graphs.formats.files import read_network
from graphs.functions.evaluate import evaluate

torch = pytest.importorskip("torch")
nn, F = torch.nn, torch.nn.functional


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
    torch.set_num_threads(1)


class SideBySide(nn.Module):
    """Many functions in one module, since exporting has a high fixed cost."""

    def __init__(self, *parts):
        super().__init__()
        self.parts = parts
        self.layers = nn.ModuleList(part for part in parts if isinstance(part, nn.Module))

    def forward(self, x):
        return torch.cat([part(x).flatten() for part in self.parts])


def assert_same_function(network, module, shape):
    for x in torch.randn(3, 1, *shape):
        found = np.array(evaluate(network, x.flatten().tolist()), float)
        np.testing.assert_allclose(found, module(x).detach().flatten(), rtol=1e-4, atol=1e-5)


def through_onnx(module, shape, folder):
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(module, (torch.zeros(1, *shape),), folder / "m.onnx", dynamo=False)
    return read_network(folder / "m.onnx")


def resized(mode, **settings):
    return lambda x: F.interpolate(x, mode=mode, **settings)


def assigned(x):
    y = x.clone()
    y[:, [2, 0]] = x[:, :2].relu()
    y[y < -0.5] = -0.5
    return y


# shape: (what the ONNX exporter can write, what it cannot)
LAYERS = {
    (2, 7): lambda: (
        [
            nn.MaxPool1d(3, 2, 1, dilation=2, ceil_mode=True),
            nn.AvgPool1d(3, 2, 1, count_include_pad=False),
            nn.ConvTranspose1d(2, 4, 3, 2, 1, 1, groups=2, dilation=2),
            nn.Conv1d(2, 1, 3, padding=2, padding_mode="reflect"),
            resized("linear", size=10, align_corners=True),
            resized("nearest", scale_factor=2.0),
        ],
        [
            nn.AdaptiveAvgPool1d(3),
            nn.AdaptiveMaxPool1d(4),
            resized("linear", scale_factor=1.7),
            resized("linear", scale_factor=1.1),
            resized("nearest-exact", size=10),
            lambda x: x.unfold(2, 3, 2),
        ],
    ),
    (1, 4, 5): lambda: (
        [
            nn.MaxPool2d(2),
            nn.MaxPool2d((3, 2), 2, 1, ceil_mode=True),
            nn.AvgPool2d((3, 2), (2, 1), 1),
            nn.AdaptiveAvgPool2d(1),
            nn.ConvTranspose2d(1, 2, (2, 3), (2, 1), (0, 1)),
            nn.ReplicationPad2d((1, 0, 2, 1)),
            resized("bilinear", scale_factor=2.0),
            resized("bicubic", size=(5, 3)),
        ],
        [
            nn.AvgPool2d(3, 2, 1, ceil_mode=True),
            nn.AvgPool2d(2, ceil_mode=True, divisor_override=3),
            nn.AdaptiveAvgPool2d((3, 7)),
            nn.AdaptiveMaxPool2d((None, 2)),
            resized("nearest", size=(7, 3)),
            resized("area", size=(3, 2)),
            resized("bilinear", scale_factor=(1.1, 0.7)),
            resized("bicubic", scale_factor=(1.1, 1.5)),
        ],
    ),
    (1, 2, 3, 3): lambda: (
        [nn.MaxPool3d(2, 1), nn.AvgPool3d(2, padding=1), nn.ConvTranspose3d(1, 1, 2, 2)],
        [
            nn.AdaptiveAvgPool3d(2),
            nn.AdaptiveMaxPool3d(2),
            resized("trilinear", size=(3, 2, 4)),
            resized("nearest", scale_factor=1.5),
        ],
    ),
    (6,): lambda: (
        [
            lambda x: x.view(1, 2, 3).max(2).values,
            lambda x: x.view(1, 2, 3).amin((0, 1), keepdim=True) + x.max() - x.min(),
            lambda x: x.cumsum(1) + x.mean() + x.sum(1),
            lambda x: x.sort(descending=True).values,
            lambda x: x.topk(2, largest=False).values,
            lambda x: F.hardsigmoid(4 * x),
            lambda x: torch.where(x > 0, x, 0.1 * x),
            lambda x: torch.where(x > 0.5, 0.5, torch.where(x <= -1, -1, x)),
            lambda x: x * (x > 0) + x.masked_fill(~(x >= 0), 0),
            lambda x: x.clamp(torch.linspace(-1, 1, 6), torch.full((6,), 0.5)),
            lambda x: x.clamp(x.flip(1), x + 1),
            nn.Softshrink(),
        ],
        [
            lambda x: x.sum().sum(0),
            lambda x: x.norm(1, dim=1) + x.norm(torch.inf),
            lambda x: x.clamp(torch.tensor([-torch.inf, 0]).repeat(3)),
            nn.Threshold(0.5, 0.5),
            lambda x: torch.where((x > 0) & ~(x >= 2), 1 - (x - 1).abs(), 0),
            lambda x: torch.where(x.abs() < 1, x, x.clamp(-1, 1)) + x * (x != 0),
            lambda x: x.sign() * (x.abs() - 0.5).relu() + x * (1 - (x > 0).float()),
            nn.RReLU(0.1, 0.5).eval(),
            lambda x: F.fold(x.view(1, 2, 3), (1, 4), (1, 2)),
            lambda x: F.lp_pool1d(x[None], 1, 2),
            lambda x: x.median() + x.view(2, 3).median(1).values,
            assigned,
        ],
    ),
}


@pytest.mark.parametrize("shape", LAYERS, ids=str)
def test_agrees_with_pytorch(shape, tmp_path):
    exportable, others = LAYERS[shape]()
    module = SideBySide(*exportable, *others)
    assert_same_function(from_graph(graphs.from_torch(module, shape)), module, shape)
    module = SideBySide(*exportable)
    assert_same_function(through_onnx(module, shape, tmp_path), module, shape)


def test_a_small_lenet_is_the_same_network_both_ways(tmp_path):
    module = nn.Sequential(
        *(nn.Conv2d(1, 2, 5, padding=2), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(2, 3, 3), nn.ReLU(), nn.AvgPool2d(2), nn.Flatten()),
        *(nn.Linear(12, 5), nn.ReLU(), nn.Linear(5, 3)),
    )
    network = from_graph(graphs.from_torch(module, (1, 12, 12)))
    assert network == through_onnx(module, (1, 12, 12), tmp_path)
    assert_same_function(network, module, (1, 12, 12))


def test_each_output_may_have_limits_of_its_own():
    module = SideBySide(lambda x: x.clamp(torch.tensor([-1.0, 0]), torch.tensor([1.0, 2])))
    assert graphs.count_regions(graphs.from_torch(module, 2)).linear_regions == 9


@pytest.mark.parametrize(
    ("part", "message"),
    [
        (nn.Hardshrink(), "'where' .*only continuous"),
        (lambda x: (x > 0).float(), "used as a number"),
        (lambda x: x.gather(1, x.sort().indices), "int64 is not piecewise linear"),
        (lambda x: x * ~(x > 0).int(), "int32 is not piecewise linear"),
        (lambda x: x**2, "only the power 1"),
        (lambda x: x.norm(), "2-norm"),
        (nn.LazyLinear(3), "lazy layer"),
        (lambda x: x.no_such_method(), "cannot be traced"),
    ],
)
def test_refusals(part, message):
    with pytest.raises(graphs.InputError, match=message):
        graphs.from_torch(SideBySide(part), 3)


class Merging(nn.Linear):
    """Adds an adapter into its weight for evaluation, and takes it out for training."""

    def __init__(self):
        super().__init__(1, 1, bias=False)
        self.weight.data.fill_(2**-30)
        self.merged, self.lock = [], Lock()

    def train(self, mode=True):
        if mode and self.merged:
            self.weight.data -= self.merged.pop()
        elif not mode and not self.merged:
            self.merged.append(3)
            self.weight.data += 3
        return super().train(mode)


def test_the_module_is_left_as_it_was():
    module = nn.Sequential(Merging(), nn.Dropout().eval())
    assert graphs.outputs_at(graphs.from_torch(module), [1]) == [3]
    assert (module[0].weight.item(), module[0].merged) == (2**-30, [])
    assert [part.training for part in module.modules()] == [True, True, False]
