import random
import re
from itertools import combinations
from types import SimpleNamespace

import pytest

from audits.render.dividing import MAX_COLUMNS, MAX_FIGURES, MAX_ROWS, figures_of
from audits.render.grouping import grouping
from audits.render.layout import lay_out
from tests.support.events import run
from tests.support.pdfs import text_of


def test_data_flows_from_left_to_right_and_on_to_consumers():
    (figure,) = figures_of(
        "gold", [("silver", "gold"), ("raw", "silver"), ("raw", "gold"), ("gold", "gold")], ["board"]
    )
    assert {node: column for node, (column, _) in figure.places.items()} == {
        "raw": 0,
        "silver": 1,
        "gold": 2,
        "board": 3,
    }
    assert [column for column, _ in figure.routes["raw", "gold"]] == [0, 1, 2]


@pytest.mark.parametrize(
    "links", [[(f"n{n + 1}", f"n{n}") for n in range(20)], [(f"n{n + 1}", "n0") for n in range(40)]]
)
def test_a_deep_or_wide_graph_is_split_and_every_edge_is_drawn_once(links):
    figures = figures_of("n0", links, [])
    assert len(figures) > 1
    assert sorted(link for figure in figures for link in figure.routes) == sorted(links)


@pytest.mark.parametrize("seed", range(30))
def test_any_graph_gives_readable_figures_and_always_the_same(seed):
    rng = random.Random(seed)
    nodes = [f"n{number}" for number in range(rng.choice([3, 10, 80]))]
    links = sorted({(rng.choice(nodes), rng.choice(nodes)) for _ in range(len(nodes) * rng.randint(1, 4))})
    figures = figures_of("n0", links, ["a", "b"])
    assert figures == figures_of("n0", links, ["a", "b"])
    assert 0 < len(figures) <= MAX_FIGURES
    for figure in figures:
        assert figure.columns <= MAX_COLUMNS
        assert figure.rows <= MAX_ROWS
        assert all(a[0] != b[0] or abs(a[1] - b[1]) >= 1 for a, b in combinations(figure.places.values(), 2))
        assert all(
            (route[0], route[-1]) == (figure.places[a], figure.places[b]) for (a, b), route in figure.routes.items()
        )


def test_a_dense_graph_is_stacked_with_every_link_running_forwards():
    links = [(f"n{a}", f"n{b}") for a, b in combinations(range(60), 2) if a // 6 != b // 6]
    figure = lay_out("n59", links)
    assert {node: column for node, (column, _) in figure.places.items()} == {f"n{n}": n // 6 for n in range(60)}
    assert len(set(figure.places.values())) == 60


def test_a_thousand_datasets_in_a_line_are_grouped_by_distance():
    unnamed = SimpleNamespace(namespace="lake", name="table", detail=lambda field: "")
    links = [(f"n{n + 1}", f"n{n}") for n in range(1000)]
    groups = grouping("n0", links, {source: unnamed for source, _ in links})
    assert [len(each) for each in groups.members.values()] == [200] * 5
    assert (groups.figure.places["group 801 to 1,000 steps away"], groups.figure.places["n0"]) == ((0, 0), (5, 0))


def test_a_chain_of_seven_steps_is_one_figure_and_a_large_one_is_summarised_first(home):
    line = [run(f"step{n}x1", n, f"t{n}", f"t{n + 1}") for n in range(6)]
    wide = [run(f"load{n}x1", 1, [f"raw.r{n}", f"raw.s{n}"], f"clean.c{n}") for n in range(12)]
    home.ingest(*line, *wide, run("sum1", 2, [f"clean.c{n}" for n in range(12)], "total"))
    assert re.findall(r"Figure \d+\.", text_of(home.report("t6"))) == ["Figure 1."]
    text = text_of(home.report("total"))
    assert "Figure 1. The whole chain of 37 datasets, grouped by schema." in text
    assert "raw 24 datasets" in text
    assert "Figure 2. Data flows from left to right" in text
