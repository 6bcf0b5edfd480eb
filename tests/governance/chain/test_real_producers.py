import gzip
import json

import pytest

from tests.support.events import DATA
from tests.support.pdfs import text_of

AT = ("--at", "2026-12-26")
REVENUE = "shop.gold.gold_revenue"
OWNERS = {
    REVENUE: "finance@example.com",
    "shop.silver.silver_customers": "crm@example.com",
    "shop.silver.silver_orders": "data-eng@example.com",
    "shop.bronze.bronze_customers": "data-eng@example.com",
    "shop.bronze.bronze_orders": "data-eng@example.com",
    "shop.bronze.bronze_payments": "data-eng@example.com",
    "shop.raw.customers": "crm@example.com",
    "shop.raw.orders": "ingest@example.com",
    "shop.raw.payments": "ingest@example.com",
}


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("mode", ["default", "structured"])
def test_a_dbt_run_gives_its_whole_chain_with_owners_and_test_results(home, mode, backwards):
    lines = gzip.decompress((DATA / f"dbt-{mode}.jsonl.gz").read_bytes()).splitlines()
    home.run("ingest", home.file(b"\n".join(lines[::-1] + lines if backwards else lines)))
    evidence = home.evidence(REVENUE, *AT)
    assert {name: evidence.owners(name) for name in evidence.names} == {name: [owner] for name, owner in OWNERS.items()}
    assert evidence.results(REVENUE) == [("not_null_gold_revenue_revenue", "pass"), ("revenue_is_not_negative", "pass")]
    severities = {name: evidence.finding("failed-check", name)["severity"] for name in evidence.raised("failed-check")}
    assert severities == {"shop.silver.silver_orders": "high", "shop.silver.silver_customers": "low"}
    assert [each["level"] for each in evidence.dataset("shop.bronze.bronze_customers")["classifications"]] == [
        "personal"
    ]
    assert {each["name"] for each in evidence["datasets"] if each["origin"]} == {
        name for name in OWNERS if ".raw." in name
    }
    assert evidence.raised("unknown-origin") == evidence.raised("partial-history") == set()
    assert home.trace("shop.silver.silver_orders", "--downstream", *AT).names == [REVENUE, "shop.silver.silver_orders"]


def test_the_pdf_of_a_dbt_run_shows_every_dataset_its_owner_and_the_failed_test(home):
    home.run("ingest", DATA / "dbt-default.jsonl.gz")
    text = text_of(home.report(REVENUE, *AT))
    assert all(f"{name} {owner}" in text for name, owner in OWNERS.items())
    assert "F1 High A quality check did not pass: shop.silver.silver_orders" in text
    assert "revenue_dashboard" in text


def test_tests_that_dbt_skipped_are_not_failures_and_replace_nothing(home):
    home.run("ingest", DATA / "dbt-default.jsonl.gz", DATA / "dbt-default-build.jsonl.gz")
    evidence = home.evidence(REVENUE, *AT)
    assert {result for _, result in evidence.results(REVENUE)} == {"pass"}
    assert {result for _, result in evidence.results(REVENUE, "check_log")} == {"pass", "skip"}
    assert REVENUE not in evidence.raised("failed-check") | evidence.raised("no-check")


def test_an_airflow_dag_is_traced_from_its_exported_file(home):
    home.run("ingest", DATA / "airflow.jsonl.gz")
    evidence = home.evidence("/srv/airflow/export/revenue.csv", *AT)
    assert evidence.names[1:] == ["shop.gold.revenue", "shop.raw.customers", "shop.raw.orders", "shop.silver.customers"]
    jobs = {each["job"]["name"].removeprefix("shop_daily.") for each in evidence["runs"]}
    assert jobs == {"mask_customers", "build_revenue", "export_revenue"}
    assert evidence.raised("conflicting-evidence") == {"shop.gold.revenue", "shop.silver.customers"}


def test_every_public_event_is_accepted_and_every_dataset_in_it_has_a_report(home, corpus):
    scenarios = json.loads((corpus / "openlineage" / "expected.json").read_text())["scenarios"]
    result = home.run("ingest", *sorted((corpus / "openlineage").glob("*.jsonl")))
    assert result.out.startswith(f"{sum(each['distinct_events'] for each in scenarios.values())} events stored")
    assert home.run("rebuild").out.endswith(" 0 set aside.\n")
    for namespace, name in (pair for each in scenarios.values() for pair in each["datasets"]):
        evidence = home.evidence(name, "--namespace", namespace)
        assert evidence.dataset(name)["id"] == evidence["subject"]["dataset"]
        assert not any(each["unreadable_facets"] for each in evidence["runs"])


@pytest.mark.parametrize(
    ("scenario", "subject", "sources"),
    [
        ("airflow-bigquery-gcs", "mock-project.test.upload_cp", ["mock-project.test.upload", "copied.csv", "test.csv"]),
        ("flink-kafka", "output_topic", ["input_topic"]),
        ("hive", "mydatabase.target_table", ["mydatabase.source_table"]),
        (
            "marquez-seed",
            "public.orders_7_days",
            ["public.categories", "public.menu_items", "public.menus", "public.orders"],
        ),
        (
            "snaplogic-sqlserver",
            "Virtual_DB.Virtual_Schema.Azure Synapse SQL - Select:2faf1",
            ["snaplogic-test.tonyschema.accounts"],
        ),
        ("spark-bigquery", "/tmp/outputs/1729097570970", ["bigquery-public-data.samples.shakespeare"]),
        ("spark-column-lineage", "/tmp/cll_test/tbl1", ["default.cll_source1", "default.cll_source2"]),
    ],
)
def test_public_events_are_traced(home, corpus, scenario, subject, sources):
    home.run("ingest", corpus / "openlineage" / f"{scenario}.jsonl")
    assert set(sources) <= set(home.trace(subject).names)
