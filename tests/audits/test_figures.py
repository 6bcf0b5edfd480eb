from datetime import UTC, datetime

from tests.governance.connectors.test_dbt import NAMESPACE, ORDERS, REVENUE, imported
from tests.support.events import NAMESPACE as WAREHOUSE
from tests.support.events import VIEW, column_lineage, dataset_event, hour, replacing, run, schema, table
from tests.support.figures import define, pin, summed, three_loads
from tests.support.lakes import Lake, rows
from tests.support.metadata import commit, import_table
from tests.support.pdfs import pages_of, text_of
from tests.support.quarters import set_steps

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
        "declared to come from gold, in its version of 2026-03-01 01:10:00 UTC; the job “sum” reported writing it.",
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
    returns = {"label": "Returns", "amount": "-8000.25"}
    set_steps(
        home,
        {"label": "All orders", "dataset": ORDERS, "amount": "420000.75"},
        {"label": "Revenue", "dataset": REVENUE, "amount": "412000.50", "reasons": [returns]},
        figure="march",
    )
    evidence = home.evidence(FIGURE)
    assert [(each["status"], each["value"]["basis"]) for each in evidence["reconciliation"]["steps"]] == [
        ("start", "declared"),
        ("explained", "declared"),
        ("agrees", "declared"),
    ]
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
        "in its snapshot 2 of 2026-10-01 05:00:00 UTC; no run or person accounts for it.",
        "Reconstructed: the metric's definition, which is on record only from 2026-12-25",
        "Reconstructed from a later declaration",
    ):
        assert told in first


def test_the_command_pins_nothing_unconfirmed_and_an_unknown_version_is_said_to_be_inferred(home):
    three_loads(home)
    define(home)
    assert "'gold': run sum2 of 2026-03-02 06:10:00 UTC\n--confirm takes these" in pin(home, status=2).err
    assert "run sum3" in home.run("figure", "propose", "--metric=revenue", "--published", hour(90)).out
    assert "Unknown; inferred from the date of publication: run sum2" in pin(home, "--unknown").out
    evidence = home.evidence(FIGURE)
    assert (evidence.runs, evidence.raised("inferred-input")) == (["sum2"], {"gold"})
    assert evidence["coverage"]["inputs_pinned"]["part"] == 0
    assert "Which version of gold it came from is unknown, so the one current" in pages_of(home.report(FIGURE))[0]
    cut = (FIGURE, "--at", "2026-04-01", "--ledger-size", home.size())
    before = home.evidence(*cut)
    home.run("figure", "correct", "march", "--pin=gold=sum2", "--value=7", "--reason", "Found the query's log")
    assert home.evidence(FIGURE).raised("inferred-input") == set()
    assert home.run("figure", "list").out.startswith("march\t7 USD\trevenue\t")
    home.run("rebuild")
    assert home.evidence(*cut) == before
    for arguments, cause in (
        (("show", FIGURE, "--at", hour(49)), "was published after that time"),
        (("show", "--figure=marhc"), "Did you mean 'march'?"),
        (("show", "gold", METRIC), "Name one subject"),
        (("trace", METRIC, "--downstream"), "Only a dataset is traced downstream"),
        (("trace", METRIC, "--column=orders"), "It names: total, country"),
        (("metric", "define", "x", "--column=a", "--reason=r"), "write it after the --dataset"),
        (("metric", "assign", "revenue", "--owner=nobody", "--reason=r"), "No person or team is called 'nobody'"),
        (("metric", "withdraw", "revenue", "--since=2026-01-01", "--reason=r"), "must end later than it began"),
        (("figure", "correct", "march", "--period=2026-13", "--reason=r"), "is no period"),
    ):
        assert cause in home.run(*arguments, status=2).err, arguments


def test_a_pin_holds_for_the_table_behind_a_view(home):
    three_loads(home)
    home.ingest(run("view1", 2, "gold", table("board", datasetType=VIEW, columnLineage=column_lineage(a="gold.total"))))
    define(home, "--definition=Shown", "--dataset=board", "--column=a")
    pin(home, "--pin=gold=sum1")
    evidence = home.evidence(FIGURE)
    assert (evidence.runs, [each["match"] for each in evidence.rows("reads", "gold")]) == (
        ["sum1", "view1"],
        ["pinned"],
    )
    assert evidence["coverage"]["inputs_pinned"] == {"part": 1, "whole": 2}


def test_a_metric_on_two_datasets_is_traced_up_and_found_downstream(home):
    three_loads(home)
    home.ingest(run("rates1", 3, "bank", replacing("rates", schema=schema("rate"))))
    define(home, "--definition=In euros", "--dataset=gold", "--column=total", "--dataset=rates", "--column=rate")
    lines = [
        each.replace(" (postgres://warehouse.example.com:5432)", "")
        for each in home.run("trace", METRIC).out.splitlines()
    ]
    assert lines[:5] == ["revenue [metric]", "├── gold", "│   └── raw  via sum", "└── rates", "    └── bank  via rates"]
    assert lines[-1] == "rates / rate  [gap: not traced from here]"
    evidence = home.evidence(METRIC)
    assert (evidence.raised("column-gap"), evidence["coverage"]["columns_traced"]) == (
        {"rates"},
        {"part": 1, "whole": 2},
    )
    assert "The metric is defined on gold and rates." in text_of(home.report(METRIC))

    def metrics(*options):
        return [(each["name"], each["type"]) for each in home.trace("raw", "--downstream", *options)["consumers"]]

    assert metrics() == metrics("--column=amount") == metrics("--column=status") == [("revenue", "metric")]
    assert metrics("--column=id") == []
    assert "gold / total  [metric revenue]" in home.run("trace", "raw", "--downstream", "--column=amount").out
    home.run("metric", "withdraw", "revenue", "--reason=Unused")
    assert (metrics(), metrics("--at=2026-04-01")) == ([], [("revenue", "metric")])


def test_drift_is_raised_only_for_the_figures_columns_in_its_period(home):
    three_loads(home)
    define(home)
    pin(home, "--period=2026-03-02", "--confirm")
    assert rule(home.evidence(FIGURE), "schema-drift") == ("passed", None)
    assert rule(home.evidence(METRIC), "schema-drift")[0] == "not evaluated"
    retyped = {"fields": [{"name": "amount", "type": "float"}, *schema("country", "status")["fields"]]}
    home.ingest(dataset_event(29, table("raw", schema=retyped)), summed("sum4", 100, gold=("total", "orders")))
    define(home, "--formula=SUM(total) - 1", since=hour(40))
    define(home, "--formula=SUM(total) - 2", since=hour(60))
    figure, metric = home.evidence(FIGURE), home.evidence(METRIC, "--since", hour(70))
    assert details(figure, "schema-drift") == [
        "The definition changed at 2026-03-02 16:00:00 UTC: formula.",
        "The column “amount” was retyped from “text” to “float” by 2026-03-02 05:00:00 UTC.",
    ]
    assert figure["subject"]["metric"]["definition"]["formula"] == "SUM(total) - 1"
    assert details(metric, "schema-drift") == [
        "The column “country” was dropped or renamed by 2026-03-05 04:00:00 UTC."
    ]
    assert details(metric, "column-gap") == ["The definition names “country”, which its schema lacks."]
    assert details(figure, "column-gap") == []


def test_a_definition_that_is_backdated_over_another_hides_neither(home):
    three_loads(home)
    define(home)
    pin(home, "--confirm")
    define(home, "--definition=All orders.")
    first, *rest = pages_of(home.report(FIGURE))
    assert "Overridden by a backdated entry: 1 definition." in first
    assert "Overridden by a backdated entry Paid orders." in " ".join(rest)


def test_a_column_that_leaves_an_iceberg_table_is_drift_and_the_earlier_figure_keeps_it(home):
    orders = Lake(home.path("")).register(home).create("sales.orders", rows(1))
    home.run("sync")
    define(home, "--definition=Sold", "--dataset=sales.orders", "--column=amount")
    pinned, published = orders.current_snapshot().snapshot_id, datetime.now(UTC).isoformat()
    pin(home, "--published", published, "--confirm")
    with orders.update_schema() as change:
        change.delete_column("amount")
    orders.append(rows(2).select(["id"]))
    home.run("sync")
    figure, metric = home.evidence(FIGURE), home.evidence(METRIC, "--since", published)
    assert [each["snapshot_id"] for each in figure["versions"]] == [str(pinned)]
    assert (figure["subject_columns"][0]["missing"], figure.raised("schema-drift")) == (False, set())
    assert (metric["subject_columns"][0]["missing"], metric.raised("schema-drift")) == (True, {"sales.orders"})


def test_namesakes_are_pinned_apart_and_a_version_of_that_morning_counts_as_current(home):
    three_loads(home)
    home.ingest(run("copy1", 1, "raw", table("gold", "s3://copy")))
    sources = ("--dataset=gold", "--namespace", WAREHOUSE, "--dataset=gold", "--namespace=s3://copy")
    define(home, "--definition=Both", *sources)
    assert "Write NAMESPACE/NAME" in pin(home, "--pin=gold=sum2", status=2).err
    pin(home, f"--pin={WAREHOUSE}/gold=sum2", "--published=2026-03-04", "--unknown")
    assert [(each["status"], each["was_current"], each["ambiguous"]) for each in home.show(FIGURE)["pins"]] == [
        ("pinned", True, True),
        ("unknown", True, False),
    ]


def test_values_periods_and_days_mean_what_was_typed(home, settings):
    settings.TIME_ZONE = "Pacific/Auckland"  # 13 hours ahead, so its 1 March ends before the second load
    three_loads(home)
    define(home)
    typed = {
        ("1 234 567,80", "2025"): ("1234567.80", "2025-01-01", "2025-12-31"),
        ("-1,234,567", "2025-Q4"): ("-1234567", "2025-10-01", "2025-12-31"),
        ("0,125", "2024-02"): ("0.125", "2024-02-01", "2024-02-29"),
        ("0.000010", "2026-01-05 .. 2026-01-11"): ("0.000010", "2026-01-05", "2026-01-11"),
    }
    for number, ((value, period), meant) in enumerate(typed.items()):
        pin(home, f"--value={value}", f"--period={period}", "--published=2026-03-01", "--confirm", name=f"f{number}")
        figure = home.show(f"--figure=f{number}")
        assert (figure["value"], figure["period_start"], figure["period_end"]) == meant
        assert (figure["published"], figure["pins"][0]["version"]["run_id"]) == (
            "2026-03-01T23:59:59.999999+13:00",
            "sum1",
        )
