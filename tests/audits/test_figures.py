from tests.governance.connectors.test_dbt import NAMESPACE, ORDERS, REVENUE, imported
from tests.support.figures import define, pin, three_loads
from tests.support.metadata import commit, import_table
from tests.support.pdfs import pages_of

FIGURE, METRIC = "--figure=march", "--metric=revenue"


def rule(evidence, name):
    return next((each["status"], each["reason"]) for each in evidence["rules"] if each["rule"] == name)


def details(evidence, name):
    return [line for each in evidence["findings"] if each["rule"] == name for line in each["details"]]


def test_a_figure_starts_at_its_pin_and_a_metric_at_the_newest_version(home):
    three_loads(home)
    define(home)
    pin(home, "--pin", "gold=sum1", "--filters", "country = <b>DE</b>", "--value", "12345678901234567890.10")
    figure, metric = home.evidence(FIGURE), home.evidence(METRIC)
    assert (figure.runs, metric.runs) == (["sum1"], ["sum3"])
    assert (figure["subject"]["kind"], figure["subject"]["figure"]["value"]) == ("figure", "12345678901234567890.10")
    assert [(each["status"], each["was_current"]) for each in figure["subject"]["figure"]["pins"]] == [
        ("pinned", False)
    ]
    assert figure["coverage"]["inputs_pinned"] == {"part": 1, "whole": 2}
    assert {
        each["column"]: {(source["column"], source["influence"]) for source in each["sources"]}
        for each in metric["subject_columns"]
    } == {
        "total": {("amount", "direct"), ("status", "indirect")},
        "country": {("country", "indirect"), ("status", "indirect")},
    }
    assert [each["name"] for each in metric["consumers"]] == ["march, in Weekly report"]
    assert (rule(figure, "column-gap"), details(figure, "no-owner")) == (
        ("passed", None),
        ["The metric “revenue” has none."],
    )
    first, *rest = pages_of(report := home.report(FIGURE))
    for told in (
        "12,345,678,901,234,567,890.10 USD",
        "2026-03-01 to 2026-03-01; country = <b>DE</b>",
        "2026-03-03 02:00:00 UTC, in Weekly report",
        "It is declared to come from gold, in its version of 2026-03-01 01:10:00 UTC.",
    ):
        assert told in first
    assert all(told in " ".join(rest) for told in ("Paid orders.", "SUM(total)", "It was not the current one."))
    verified = home.run("verify", report, "--key", home.keys()).out
    assert "Subject: the figure march, of the metric revenue\nDeclared value: 12345678901234567890.10 USD" in verified


def test_a_fresh_install_reports_on_last_quarters_figure_and_says_what_was_reconstructed(home):
    imported(home)
    for name, closing in ((REVENUE, 5141), (ORDERS, 5140)):  # the small hours of 1 October
        loads = commit(1, 5000), commit(2, closing, "overwrite", added=2), commit(3, 5400, "overwrite", added=3)
        import_table(home, name, *loads, uuid=name, namespace=NAMESPACE)
    pin(home, "--metric=total_revenue", "--period=2026-Q3", "--published=2026-10-05", "--unit=USD", "--confirm")
    evidence = home.evidence(FIGURE)
    assert {(evidence.name(each["dataset"]), each["snapshot_id"]) for each in evidence["versions"]} >= {
        (REVENUE, "2"),
        (ORDERS, "2"),
    }
    assert "3" not in {each["snapshot_id"] for each in evidence["versions"]}
    assert (len(evidence.names), evidence["subject"]["metric"]["status"]) == (9, "reconstructed")
    assert all(each["reconstructed"] for each in evidence["reads"] if each["match"] != "previous")
    (revenue,) = [each for each in evidence["subject_columns"] if each["column"] == "revenue"]
    assert ("shop.raw.orders", "status") in {(evidence.name(e["dataset"]), e["column"]) for e in revenue["sources"]}
    assert rule(evidence, "schema-drift")[0] == "not evaluated"
    first = pages_of(home.report(FIGURE))[0]
    for told in (
        "412,000.50 USD",
        "2026-07-01 to 2026-09-30",
        "in its snapshot 2 of 2026-10-01 05:00:00 UTC",
        "Reconstructed: the metric's definition, which is on record only from 2026-12-25",
        "Reconstructed from a later declaration",
    ):
        assert told in first
