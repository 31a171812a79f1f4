from xml.etree import ElementTree

import pytest

from graphs import InputError, PiecewiseLinear, build, draw, parameters, substitute
from graphs.drawing.pictures import function_figure, svg_text

TENT = PiecewiseLinear.through([(0, 0), ("1/5", 1), (1, 0)])


def test_a_function_shows_its_exact_breakpoints():
    axes = function_figure(TENT).axes[0]
    assert [label.get_text() for label in axes.get_xticklabels()] == ["0", "1/5", "1"]
    assert axes.lines[1].get_xydata().tolist() == [[0.2, 1]]


def test_svg_is_the_same_each_time_and_escapes_text():
    texts = [svg_text(function_figure(TENT, title=r"--><script>$\x$")) for _ in range(2)]
    assert texts[0] == texts[1]
    assert "<script>" not in texts[0]
    assert ElementTree.fromstring(TENT._repr_svg_()).tag.endswith("svg")


def test_very_many_pieces_become_a_band():
    saw = PiecewiseLinear.through((place, place % 2) for place in range(20_000))
    heights = function_figure(saw).axes[0].collections[0].get_paths()[0].vertices[:, 1]
    assert (len(heights) < 4000, heights.min(), heights.max()) == (True, 0, 1)


def test_values_past_floats_are_refused():
    with pytest.raises(InputError, match="cannot be drawn"):
        function_figure(TENT * "1e400")


@pytest.mark.parametrize(
    ("text", "legend"),
    [("feedforward:2", []), ("dense:3", ["link"]), ("residual:1,1", ["skip"])],
)
def test_a_small_network_shows_its_edges_and_numbers(text, legend):
    graph = build(text)
    figure = draw(substitute(graph, dict.fromkeys(parameters(graph), "7/3")))
    written = [label.get_text().lstrip("+") for label in figure.axes[0].texts]
    assert written.count("7/3") == len(parameters(graph))
    assert len(figure.axes[0].patches) == graph.number_of_edges()
    assert [entry.get_text() for box in figure.legends for entry in box.texts] == legend
    assert figure._repr_svg_().startswith("<svg")


def test_a_large_network_fits_a_page():
    assert max(draw(build("linked:40,layers=4")).get_size_inches()) <= 11
