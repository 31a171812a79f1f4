import csv
import random
import subprocess
import sys

import numpy as np
import pytest

from checks.experiment.customers import read_customers
from checks.experiment.protocol import Choices, Scaling
from graphs.errors import InputError

LEVELS = {
    "Gender": ["F", "M"],
    "Education_Level": ["Uneducated", "High School", "Post-Graduate", "Doctorate"],
    "Income_Category": ["Less than $40K", "$60K - $80K", "$120K +"],
    "Marital_Status": ["Divorced", "Married", "Single"],
    "Card_Category": ["Blue", "Gold", "Silver"],
}
NUMBERS = """Customer_Age Dependent_count Months_on_book Total_Relationship_Count
Months_Inactive_12_mon Contacts_Count_12_mon Credit_Limit Total_Revolving_Bal Avg_Open_To_Buy
Total_Amt_Chng_Q4_Q1 Total_Trans_Amt Total_Trans_Ct Total_Ct_Chng_Q4_Q1 Avg_Utilization_Ratio"""
HEADER = ["CLIENTNUM", "Attrition_Flag", *LEVELS, *NUMBERS.split(), "Naive_Bayes_1"]


def rows():
    """200 complete rows and 10 others. A customer leaves where one number is low."""
    draw = random.Random(0)
    table = [HEADER]
    for number in range(210):
        values = [draw.randrange(1000) / 1000 for _ in NUMBERS.split()]
        levels = [draw.choice(choices) for choices in LEVELS.values()]
        if number >= 200:
            levels[1] = "Unknown"
        label = "Attrited Customer" if values[0] < 0.3 else "Existing Customer"
        table.append([str(number), label, *levels, *map(str, values), "1e-05"])
    return table


@pytest.fixture
def save(tmp_path):
    def save(table, encoding="utf-8", **dialect):
        with (tmp_path / "table.csv").open("w", newline="", encoding=encoding) as file:
            csv.writer(file, **dialect).writerows(table)
        return tmp_path / "table.csv"

    return save


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_encoding(save):
    table = rows()
    table[1][1:7] = "Attrited Customer", "M", "Post-Graduate", "$60K - $80K", "Single", "Gold"
    customers = read_customers(save(table))
    assert (customers.inputs.shape, customers.dropped, customers.churned[0]) == ((200, 22), 10, 1)
    assert list(customers.inputs[0]) == [1, 4, 2, 0, 1, 1, 0, 0, *map(float, table[1][7:21])]


def each_cell(change):
    return lambda table: [list(map(change, row)) for row in table]


@pytest.mark.parametrize(
    ("change", "options"),
    [
        (list, {"delimiter": ";", "encoding": "utf-8-sig", "quoting": csv.QUOTE_ALL}),
        (list, {"delimiter": "\t", "lineterminator": "\r"}),
        (each_cell(lambda cell: cell.replace(".", ",")), {"delimiter": ";"}),
        (each_cell(lambda cell: f" {cell.upper()} "), {}),
        (lambda table: [row[::-1] for row in table], {}),
        (lambda table: [["Customers"], [], *table[:9], [""] * 22, *table[9:], []], {}),
    ],
)
def test_a_spreadsheets_copy_reads_the_same(save, change, options):
    expected = read_customers(save(rows()))
    np.testing.assert_equal(tuple(read_customers(save(change(rows()), **options))), tuple(expected))


@pytest.mark.parametrize(
    ("line", "cells", "new", "message"),
    [
        (1, slice(2, 3), ["Sex"], "column Gender is missing"),
        (1, slice(0, 1), ["gender"], "column Gender is there twice"),
        (1, slice(None), ["a", "b"], "no header"),
        (3, slice(2, 3), ["X"], "line 3, column Gender: 'X' is none of F, M"),
        (3, slice(13, 14), ["12,691"], "line 3, column Credit_Limit: '12,691'"),
        (3, slice(13, 14), [""], "line 3, column Credit_Limit"),
        (3, slice(13, 14), ["nan"], "line 3, column Credit_Limit"),
        (3, slice(13, 14), ["1e999"], "past the limit"),
        (3, slice(13, 14), ["12", "691"], "line 3 has 23 cells"),
        (211, slice(9, None), [], "line 211 has 9 cells"),
    ],
)
def test_mistakes_are_named(save, line, cells, new, message):
    table = [list(row) for row in rows()]
    table[line - 1][cells] = new
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        read_customers(save(table))


def test_a_table_with_nothing_to_learn_is_refused(save):
    with pytest.raises(InputError, match="0 complete rows"):
        read_customers(save([HEADER]))
    with pytest.raises(InputError, match="same Attrition_Flag"):
        read_customers(save([row for row in rows() if row[1] != "Existing Customer"]))


@pytest.mark.parametrize("scaling", [Scaling.STANDARD, Scaling.MINMAX])
def test_scaling_sees_the_training_rows_only(torch, save, scaling):
    from checks.experiment.training import split

    customers = read_customers(save(rows()))
    customers.inputs[:, 0] = range(200)
    training, test = split(customers, [3], Scaling.NONE)
    seen, held_out = (part.inputs[0, :, 0].long().tolist() for part in (training, test))
    assert (len(held_out), sorted(seen + held_out)) == (40, list(range(200)))
    before = split(customers, [3], scaling)[0].inputs
    customers.inputs[held_out] += 1000
    assert torch.equal(split(customers, [3], scaling)[0].inputs, before)
    assert before.isfinite().all()
    assert before.abs().max() < 4


@pytest.mark.parametrize("batch_size", [None, 64])
def test_stacked_training_equals_training_each_module(torch, save, batch_size):
    from checks.experiment.training import Rows, build, split, train

    seeds, choices = [4, 5], Choices(epochs=4, batch_size=batch_size)
    inputs, labels = split(read_customers(save(rows())), seeds, choices.scaling)[0]
    inputs = inputs.double()
    models = [build("22-8-8-2", 2, seed).double() for seed in seeds]
    stacked = train(models, seeds, Rows(inputs, labels), choices)(inputs)
    for seed, model, x, y, logits in zip(seeds, models, inputs, labels, stacked, strict=True):
        optimiser = torch.optim.Adam(model.parameters(), lr=0.1)
        shuffler = torch.Generator().manual_seed(seed)
        for _ in range(4):
            for batch in torch.randperm(160, generator=shuffler).split(batch_size or 160):
                optimiser.zero_grad()
                torch.nn.functional.cross_entropy(model(x[batch]), y[batch]).backward()
                optimiser.step()
        torch.testing.assert_close(logits, model(x).detach(), rtol=1e-6, atol=1e-6)


def test_a_pair_starts_from_the_same_weights(torch):
    from checks.experiment.training import build

    plain, linked, other = (build("22-8-2", *pair) for pair in [(1, 0), (2, 0), (2, 1)])
    torch.testing.assert_close(plain.state_dict(), linked.state_dict(), rtol=0, atol=0)
    assert not torch.equal(linked[0].weight, other[0].weight)


def test_scores_and_intervals_by_hand(torch):
    from checks.experiment.comparison import confidence_interval
    from checks.experiment.training import score

    guesses, labels = torch.tensor([[[1, 1, 0, 0, 0], [0] * 5], [[1, 0, 1, 1, 0], [0] * 5]])
    assert score(torch.nn.functional.one_hot(guesses), labels) == [(0.4, 0.4), (1, 0)]
    assert confidence_interval([1, 2, 3]) == pytest.approx((-0.484, 4.484), abs=1e-3)
    assert confidence_interval([1]) is None


def test_command(torch, depthsep, save, tmp_path):
    path, plot = save(rows()), tmp_path / "table.svg"
    common = ["replicate", path, "--only", "22-8-2", "--epochs", 20]
    run = depthsep(*common, "--only", "22-16-16-2", "--seeds", 3, "--json", "--plot", plot)
    assert (run.status, run.json["rows"]) == (0, 200)
    assert run.json["majority"] == sum("Existing Customer" in row for row in rows()[:201]) / 200
    first, second = run.json["results"]
    assert (first["shape"], first["parameters"], second["parameters"]) == ("22-8-2", 202, 674)
    assert np.mean(first["linked"] + first["feedforward"]) > run.json["majority"] + 0.1
    assert first["linked"] != first["feedforward"]
    assert first["gain"] == pytest.approx(np.mean(first["linked"]) - np.mean(first["feedforward"]))
    assert "<svg" in plot.read_text()

    alone = depthsep(*common, "--seeds", 1)
    assert f"{100 * first['feedforward'][0]:.2f}" in alone.out
    assert "+1.89" in alone.out
    assert depthsep("replicate", path, "--only", "22-7-2").status == 2


def test_without_torch_the_rest_works_and_the_command_says_what_to_install():
    script = """
import sys
sys.modules["torch"] = None
from graphs import *
from checks.cli import main
main(["replicate", "table.csv"])
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert run.returncode == 2
    assert ".[train]" in run.stderr
