import gzip
import json

import pytest

from tests.support.events import DATA, DBT_MODEL, DBT_TEST, checked, event, run, table
from tests.support.payloads import entries_in
from tests.support.pdfs import text_of

NAMESPACE = "duckdb:///srv/shop/shop.duckdb"
AT = ("--at", "2026-12-26")
REVENUE, CONTACTS, ORDERS = "shop.gold.gold_revenue", "shop.gold.gold_customer_contacts", "shop.silver.silver_orders"
REVENUE_NODE = "model.shop.gold_revenue"
RELATIONSHIPS = "relationships_silver_orders_customer_id__customer_id__ref_silver_customers_"


def artifact(name):
    return json.loads(gzip.decompress((DATA / "dbt-target" / f"{name}.json.gz").read_bytes()))


def target(home, **changed):
    """A target folder. An artifact that is given as None is left out."""
    (folder := home.path("")).mkdir()
    for name in ("manifest", "catalog", "run_results"):
        if (document := changed.get(name, artifact(name))) is not None:
            (folder / f"{name}.json").write_text(document if isinstance(document, str) else json.dumps(document))
    return folder


def imported(home, **changed):
    return home.run("import", "dbt", target(home, **changed), "--namespace", NAMESPACE)


def edited(time, **fields):
    """The manifest at a later hour, with other fields for gold_revenue."""
    manifest = artifact("manifest")
    manifest["metadata"]["generated_at"] = f"2026-12-25T{time}:00:00Z"
    node = manifest["nodes"][REVENUE_NODE]
    node.update(fields, config=node["config"] | {"meta": {}} | fields.get("config", {}))
    return manifest


def test_a_project_with_no_events_gets_a_declared_chain(home):
    assert imported(home).out.splitlines() == [
        f"11 datasets in {NAMESPACE}: 11 new or changed; 10 new test results.",
        "1 metric: 1 new, changed or ended.",
    ]
    evidence = home.evidence(REVENUE, *AT)
    assert (len(evidence.names), evidence.runs, {each["basis"] for each in evidence["edges"]}) == (9, [], {"declared"})
    assert [(each["name"], each["basis"]) for each in evidence.dataset("shop.raw.orders")["owners"]] == [
        ("ingest@example.com", "declared")
    ]
    assert evidence.dataset("shop.raw.orders")["origin"]["system"] == "dbt source “raw”"
    assert [each["name"] for each in evidence.dataset("shop.raw.orders")["columns"]] == [
        "id",
        "customer_id",
        "ordered_at",
        "status",
    ]
    assert {each["name"] for each in evidence["datasets"] if each["is_view"]} == {
        each for each in evidence.names if "bronze" in each
    }
    assert evidence.dataset(REVENUE)["description"] == "Revenue of completed orders by day and country."
    assert [(each["name"], each["owners"]) for each in evidence["consumers"]] == [
        ("revenue_dashboard", ["finance@example.com"]),
        ("total_revenue", []),
    ]
    assert (RELATIONSHIPS, "fail") in evidence.results(ORDERS)
    assert evidence.raised("unknown-origin") == evidence.raised("no-owner") == set()
    assert home.trace(REVENUE, "--column", "revenue", *AT).columns["shop.raw.orders", "status"] == "indirect"


def test_a_report_on_an_earlier_date_says_what_was_reconstructed(home):
    imported(home)
    text = text_of(home.report(REVENUE, "--at", "2026-09-30"))
    assert "Reconstructed from a later declaration: 8 inputs" in text
    assert "Reconstructed from a later declaration: the origin of 3 datasets" in text


@pytest.mark.parametrize("mode", ["default", "structured"])
def test_column_tags_flow_through_a_hash_and_a_select_star_to_a_finding(home, mode):
    home.run("ingest", DATA / f"dbt-{mode}.jsonl.gz")
    home.run("import", "dbt", target(home))
    evidence = home.evidence(CONTACTS, *AT)
    labels = {
        (each["column"], each["basis"], each["pseudonymised"]) for each in evidence.dataset(CONTACTS)["classifications"]
    }
    assert labels == {("email_masked", "inferred", mode == "structured"), ("phone", "inferred", False)}
    assert evidence.raised("classification-lost") == {CONTACTS, "shop.silver.silver_customers"}
    assert home.evidence(REVENUE, *AT).dataset(REVENUE)["classifications"] == []
    report = home.report(CONTACTS, *AT)
    how = "a pseudonymised form of" if mode == "structured" else "made from"  # dbt's own lineage doesn't tell
    assert f"“email_masked” is {how} “email” in “shop.bronze.bronze_customers”" in text_of(report)
    home.run("verify", report, "--key", home.keys())
    home.run("ledger", "verify", "--facts")


def test_each_dataset_is_an_entry_of_its_own_and_an_unchanged_one_adds_none(home):
    imported(home)
    described = entries_in(home, "dbt.described")
    assert len({json.loads(each.body)["dataset"] for each in described}) == len(described) == 11
    assert described[0].context == {"v": 1, "via": "file", "arguments": {"namespace": NAMESPACE}}
    assert any(json.loads(each.body)["metrics"] for each in described)
    size, later = home.size(), artifact("manifest")
    later["metadata"]["generated_at"] = "2026-12-25T09:00:00Z"
    later["nodes"][REVENUE_NODE].update(created_at=1.5, compiled_code="select 1")
    assert "0 new or changed; 0 new test results" in imported(home, manifest=later).out
    assert home.size() == size


def test_an_owner_who_returns_is_recorded_and_one_who_is_removed_is_withdrawn(home):
    seen = []
    for time, meta in ((10, {"owner": "a"}), (11, {"owner": ["b", "c"]}), (12, {"owner": "a"}), (13, {})):
        imported(home, manifest=edited(time, meta=meta))
        seen.append([each["name"] for each in home.show(REVENUE, *AT)["owners"]])
    assert seen == [["a"], ["b", "c"], ["a"], []]


def test_a_groups_owner_owns_a_model_that_names_none(home):
    manifest = edited(10, meta={}, group="finance")
    manifest["groups"] = {
        "group.shop.finance": {"name": "finance", "resource_type": "group", "owner": {"name": "Finance"}}
    }
    imported(home, manifest=manifest)
    assert [each["name"] for each in home.show(REVENUE, *AT)["owners"]] == ["Finance"]


def test_a_model_that_loses_its_inputs_loses_their_edges(home):
    imported(home)
    imported(home, manifest=edited(10, depends_on={"nodes": []}, raw_code="select 1 as revenue"))
    assert (home.trace(REVENUE, *AT).names, len(home.trace(REVENUE, "--at", "2026-12-25T09:00").names)) == (
        [REVENUE],
        9,
    )


def test_the_manifest_says_that_a_model_is_incremental_where_old_events_do_not(home):
    output = table(REVENUE, NAMESPACE)
    home.ingest(run("model1", 1, (), output, job_facets=DBT_MODEL), run("model2", 2, (), output, job_facets=DBT_MODEL))
    imported(home, manifest=edited(10, config={"materialized": "incremental"}))
    assert home.evidence(REVENUE, *AT).runs == ["model1", "model2"]


def test_a_test_that_an_event_pinned_on_the_wrong_table_moves_to_the_right_one(home):
    customers = "shop.silver.silver_customers"
    pinned = checked(customers, {"assertion": "relationships", "name": RELATIONSHIPS, "success": False}) | {
        "namespace": NAMESPACE
    }
    writes = [
        event(f"model{n}", "COMPLETE", 1, (), table(name, NAMESPACE)) for n, name in enumerate((ORDERS, customers))
    ]
    home.ingest(writes, event("test1", "FAIL", 2, pinned, job_facets=DBT_TEST))
    assert home.evidence(customers, *AT).raised("failed-check") == {customers}
    imported(home, run_results=None)
    assert home.evidence(REVENUE, *AT).raised("failed-check") == {ORDERS}


def test_only_tests_that_the_manifests_own_command_ran_give_results(home):
    compiled = artifact("run_results") | {"args": {"which": "generate"}}
    assert "0 new test results" in imported(home, run_results=compiled).out
    build = artifact("run_results.build")
    assert "from another dbt command" in imported(home, run_results=build).err
    assert home.evidence(REVENUE, *AT).results(REVENUE) == []
    imported(home, run_results=build | {"metadata": artifact("run_results")["metadata"]})
    assert {result for _, result in home.evidence(REVENUE, *AT).results(REVENUE)} == {"skip"}


def test_what_is_missing_is_said(home):
    result = imported(home, catalog=None, manifest=edited(10, raw_code="select {{ a_macro() }}"))
    assert "no catalog.json" in result.err
    assert f"no compiled SQL for 1 model, such as {REVENUE}" in result.err
    assert home.show(REVENUE, *AT)["columns"] == []


def test_a_credential_in_a_model_is_masked(home):
    imported(home, manifest=edited(10, raw_code="select * from dblink('host=db password=hunter2', 'x')"))
    assert not any(b"hunter2" in each.body for each in entries_in(home))


def test_the_namespace_must_be_given_unless_exactly_one_is_known(home):
    assert "are not known yet" in home.run("import", "dbt", target(home), status=2).err
    home.ingest(run("a1", 1, (), [table(REVENUE, "one"), table(ORDERS, "two")]))
    assert "several namespaces: 'one', 'two'" in home.run("import", "dbt", target(home), status=2).err
    assert "no manifest.json" in home.run("import", "dbt", home.scratch, status=2).err


@pytest.mark.parametrize(
    ("name", "content", "problem"),
    [
        ("manifest", '{"metadata": ', "not valid JSON"),
        ("manifest", {"nodes": {}}, "`metadata`"),
        ("manifest", artifact("manifest") | {"metadata": {"generated_at": "noon"}}, "no ISO 8601 time"),
        ("catalog", {"nodes": []}, "$.nodes"),
        ("run_results", "[" * 9999, "nested more than"),
    ],
    ids=range(5),
)
def test_a_bad_artifact_is_named_and_nothing_is_imported(home, name, content, problem):
    message = home.run("import", "dbt", target(home, **{name: content}), "--namespace", NAMESPACE, status=1).err
    assert f"{name}.json" in message
    assert problem in message
    assert home.size() == 1


def with_sources(**identifiers):
    """The manifest with more sources that are all called `people`, the first of which gold_revenue reads."""
    manifest = edited(10, depends_on={"nodes": [f"source.shop.{next(iter(identifiers))}.people"]})
    for system, identifier in identifiers.items():
        source = manifest["sources"]["source.shop.raw.orders"] | {
            "source_name": system,
            "name": "people",
            "identifier": identifier,
        }
        manifest["sources"][f"source.shop.{system}.people"] = source
    return manifest


def test_a_source_is_the_table_of_its_identifier_and_its_name_finds_it_unless_ambiguous(homes):
    imported(home := homes(), manifest=with_sources(hr="staff"))
    assert home.show("shop.raw.people", *AT)["name"] == "shop.raw.staff"
    imported(home := homes(), manifest=with_sources(hr="staff", crm="contacts"))
    assert home.trace(REVENUE, *AT).names == [REVENUE, "shop.raw.staff"]
    home.run("show", "shop.raw.people", status=2)


def test_an_ephemeral_model_is_one_dataset_with_the_cte_that_events_cite(home):
    imported(home, manifest=edited(10, config={"materialized": "ephemeral"}))
    assert home.show("__dbt__cte__gold_revenue", *AT)["name"] == REVENUE


def test_sql_is_taken_from_plain_code_and_kept_when_a_later_manifest_is_not_compiled(home):
    def sources():
        return {column for name, column in home.trace(REVENUE, "--column", "revenue", *AT).columns if name == ORDERS}

    imported(
        home,
        manifest=edited(
            10, raw_code="{{ config(meta={'a': 1}) }} select status as revenue from {{ ref('silver_orders') }}"
        ),
    )
    assert sources() == {"status"}
    imported(
        home, manifest=edited(11, raw_code="{{ a_macro() }}", compiled_code=f"select amount as revenue from {ORDERS}")
    )
    imported(home, manifest=edited(12, raw_code="{{ a_macro() }}"))
    assert sources() == {"amount"}


def test_a_test_that_is_attached_to_nothing_is_about_all_that_it_reads(home):
    manifest = artifact("manifest")
    manifest["nodes"]["test.shop.revenue_is_not_negative"]["depends_on"]["nodes"].append("model.shop.silver_orders")
    imported(home, manifest=manifest)
    evidence = home.evidence(REVENUE, *AT)
    assert all(("revenue_is_not_negative", "pass") in evidence.results(name) for name in (REVENUE, ORDERS))
