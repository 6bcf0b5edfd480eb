import random
from itertools import combinations

import pytest

from audits.render.dividing import MAX_COLUMNS, MAX_FIGURES, MAX_ROWS, figures_of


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
