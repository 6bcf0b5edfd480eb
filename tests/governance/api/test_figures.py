import json

import pytest

from audits.reports.models import Report
from audits.reports.tasks import see_through
from tests.support.answers import Answer
from tests.support.events import hour
from tests.support.figures import define, three_loads

GOLD = {"name": "gold", "columns": ["TOTAL"], "row_columns": ["country"]}
REVENUE = {"name": "revenue", "definition": "Paid orders.", "unit": "USD", "sources": [GOLD], "reason": "Agreed"}
MARCH = {
    "name": "march",
    "metric": "revenue",
    "value": "90071992547409931.10",
    "period_start": "2026-03-01",
    "period_end": "2026-03-01",
    "published_in": "Weekly report",
    "published": hour(50),
}


@pytest.fixture(autouse=True)
def loads(home):
    three_loads(home)


def test_a_metric_is_defined_assigned_redefined_and_read_as_it_was(home, officer, ana):
    first = officer.post("metrics", 201, **REVENUE, since="2026-01-01")
    assert first["definition"]["sources"][0]["columns"] == ["total"]
    officer.post("metrics", 400, **REVENUE)
    ana.patch("metrics/revenue", 403, formula="SUM(total)")
    officer.patch("metrics/revenue", party=ana.party, critical=True)
    ana.patch("metrics/revenue", 403, critical=False)
    second = ana.patch("metrics/revenue", formula="SUM(total)", since="2026-04-01")
    assert [each["changes"] for each in second["history"]] == [[], ["formula"]]
    assert (second["critical"], second["owners"][0]["name"], second["definition"]["unit"]) == (True, "ana", "USD")
    officer.patch("metrics/revenue", 409, unit="EUR", seen=first["ledger_size"])
    assert ana.get("metrics/REVENUE", at="2026-03-31")["definition"]["formula"] == ""
    assert ana.items("metrics", "name", "status") == [("revenue", "in force")]
    assert Answer(ana.get("metrics/revenue/trace", column="total")).columns == {
        ("gold", "total"): "direct",
        ("raw", "amount"): "direct",
        ("raw", "status"): "indirect",
    }
    assert ana.post("metrics/revenue/withdraw", reason="Unused")["status"] == "ended"
    assert "Did you mean 'revenue'?" in str(ana.get("metrics/revenu", 404))


def test_a_figure_is_proposed_pinned_corrected_and_reported_on(home, officer):
    define(home)
    (table,) = officer.get("metrics/revenue/proposals", published=hour(50))["results"]
    assert (table["proposed"]["run_id"], [each["run_id"] for each in table["earlier"]]) == ("sum2", ["sum1"])
    figure = officer.post("figures", 201, **MARCH, pins=[{"name": "gold", "version": "sum1"}])
    assert (figure["value"], figure["unit"], figure["pins"][0]["status"]) == (MARCH["value"], "USD", "pinned")
    corrected = officer.patch(f"figures/{figure['id']}", value="1.125")
    assert (corrected["pins"], [each["value"] for each in corrected["history"]]) == (
        figure["pins"],
        [MARCH["value"], "1.125"],
    )
    assert officer.get("figures/march", ledger_size=figure["ledger_size"]) == figure
    assert "Confirm each version" in str(officer.patch("figures/march", 400, published=hour(90)))
    assert officer.items("figures", "name", "value") == [("march", "1.125")]
    assert Answer(officer.get("figures/march/trace")).names == ["gold", "raw"]
    for kind, name, writer in (("figure", "march", "sum1"), ("metric", "revenue", "sum3")):
        report = officer.post("reports", 202, format="json", **{kind: name})
        assert (report["kind"], report["subject"]) == (kind, name)
        see_through(Report.objects.get(id=report["id"]))
        file = home.folder / "reports" / f"{report['id']}.json"
        assert Answer(json.loads(file.read_bytes())).runs == [writer]
    officer.post("reports", 400, subject="gold", figure="march")
    officer.post("reports", 404, figure="april")


def test_a_figure_that_cannot_be_right_is_refused_with_its_cause(home, officer):
    define(home)
    size = home.size()
    for wrong, cause in (
        ({"value": 0.1}, "value: Expected `str`"),
        ({"value": "1e9"}, "is no number"),
        ({"value": "NaN"}, "is no number"),
        ({"value": "9" * 39}, "at most 38 digits"),
        ({"name": "a/b"}, "can't be a figure's name"),
        ({"published": "2999-01-01"}, "not in the future"),
        ({"published": "0001-01-01"}, "publication"),
        ({"period_end": "2026-02-01"}, "ends before it starts"),
        ({"period_start": "2026-04-01", "period_end": "2026-04-30"}, "no later than the day of publication"),
        ({}, "run sum2 of 2026-03-02 06:10:00 UTC"),
        ({"pins": [{"name": "gold", "version": "sum3"}]}, "which is after publication"),
        ({"pins": [{"name": "gold", "version": "sum9"}]}, "No version 'sum9'"),
        ({"pins": [{"name": "raw", "version": None}]}, "is no table that the metric read"),
        ({"pins": [{"name": "gold", "version": None}] * 2}, "pinned twice"),
    ):
        assert cause in str(officer.post("figures", 400, **MARCH | wrong)), wrong
    assert home.size() == size


def test_a_tiny_value_is_given_as_it_can_be_sent_back(home, officer):
    define(home)
    tiny = MARCH | {"value": "0.000000010"}
    figure = officer.post("figures", 201, **tiny, pins=[{"name": "gold", "version": "sum1"}])
    assert figure["value"] == figure["history"][0]["value"] == tiny["value"]
    assert officer.patch("figures/march", value=figure["value"], title="Rate")["value"] == tiny["value"]
    assert home.evidence("--figure=march")["subject"]["figure"]["value"] == tiny["value"]
