import re

from governance.current.refreshing import refresh
from tests.support.changes import Changes, changes, day, repeating_join
from tests.support.events import hour
from tests.support.figures import define, pin
from tests.support.office import caller
from tests.support.pages import visit
from tests.support.users import add_user


def figures(home, first, last):
    return changes(home, "--figure", first, "--figure", last)


def two_figures(home):
    """Published on the evenings of days 1 and 5."""
    home.ingest(repeating_join())
    define(home)
    pin(home, "--confirm", "--value", "1000.10", "--published", hour(20), name="early")
    pin(home, "--confirm", "--value", "1750.175", "--published", hour(116), "--period", day(5), name="late")


def test_two_figures_differ_by_their_exact_gap_and_the_commit_that_repeats_rows_through_every_door(home):
    two_figures(home)
    found = figures(home, "early", "late")
    assert [each[0] for each in found.differences(None)] == ["value", "period"]
    assert found.one(None, "value")["note"] == "Up by 750.075 USD (+75.0%)."
    assert (found.unchanged(None), found.unknown(None)) == ({"filters", "definition"}, {"owners"})
    assert [each["value"] for each in found.one("silver", "code")["turns"] if each["stands_out"]] == ["c3c3"]
    assert found.one("gold", "versions")["after"]["basis"] == "declared"
    asked = {"from_figure": "early", "to_figure": "late", "ledger_size": found["ledger_size"]}
    assert caller(home, "olga", "officer").get("changes", **asked) == found
    page = visit(add_user(home, "omar", "owner"), "/admin/changes/?from_figure=early&to_figure=late")
    assert "Up by 750.075 USD" in page.text
    assert "c3c3: first in run join3" in page.text

    backwards = figures(home, "late", "early")
    assert backwards.one(None, "value")["note"].startswith("Down by 750.075 USD")
    assert backwards.one("silver", "code")["turns"] == found.one("silver", "code")["turns"]
    assert not any(each["differences"] for each in figures(home, "late", "late")["datasets"])


def test_a_figure_is_compared_at_its_pin_and_nothing_behind_an_unknown_version_is_unchanged(home):
    two_figures(home)
    pin(home, "--pin", "gold=sum1", "--value", "1000.1", "--published", hour(116), name="stale")
    stale = figures(home, "early", "stale")
    assert (stale.differences(None), stale.differences("gold"), stale.differences("silver")) == ([], [], [])
    assert {"versions", "code", "rows-written"} <= stale.unchanged("silver")

    pin(home, "--unknown", "--unit", "EUR", "--published", hour(21), name="unsure")
    unsure = figures(home, "early", "unsure")
    assert unsure.unchanged("gold") == unsure.unchanged("silver") == set()
    assert unsure["caveats"] == ["The version of gold behind unsure is not known, and is inferred from the date."]
    assert unsure.one(None, "value")["note"] is None


def test_a_metrics_definition_and_owner_are_compared_as_they_stood(home):
    two_figures(home)
    officer = caller(home, "olga", "officer")
    for owner, since in (("Ann Lee", day(1)), ("Bo Chen", day(4))):
        home.run("metric", "assign", "revenue", "--owner", officer.add(owner), "--since", since, "--reason", "Theirs")
    define(home, "--formula", "SUM(total) - SUM(refunds)", since=day(4))
    expected = [
        ("definition", "changed", "formula", "SUM(total)", "SUM(total) - SUM(refunds)"),
        ("owners", "changed", None, "Ann Lee", "Bo Chen"),
    ]
    assert figures(home, "early", "late").differences(None, "definition", "owners") == expected
    found = changes(home, "--metric", "revenue", "--from", day(1), "--to", day(5))
    assert found.differences(None) == expected
    assert found.one("silver", "ratio")["stands_out"]

    def since(start):
        return Changes(officer.get("changes", metric="revenue", to=day(3), **{"from": start}))

    assert since(day(1)).unchanged(None) == {"definition", "owners"}
    assert "definition" in since("2025-06-01").unknown(None)
    assert "No definition of the metric was in force on the first side" in since("2025-06-01")["caveats"][0]


def test_a_metrics_page_and_a_figures_lead_to_the_form_filled_in(home):
    two_figures(home)
    refresh()
    owner = add_user(home, "omar", "owner")
    for listing, name, field in (("metrics", "revenue", "metric"), ("figures", "late", "to_figure")):
        row = re.search(rf'href="(/admin/{listing}/[^"]+)">{name}<', visit(owner, f"/admin/{listing}/").html)[1]
        link = re.search(r'class="button" href="([^"]+)">What changed', visit(owner, row).html)[1]
        form = visit(owner, link)
        assert f'name="{field}" value="{name}"' in form.html
        assert "errornote" not in form.html
