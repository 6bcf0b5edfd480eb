import json
import random

import pytest

from governance.lineage.names import source_of
from tests.support.events import NAMESPACE, event, hour, run, table


@pytest.mark.parametrize(
    ("sent", "meant", "assumed"),
    [
        ("2026-03-01T02:30:00Z", "2026-03-01T02:30:00Z", False),
        ("2026-03-01T02:30:00.1+00:00", "2026-03-01T02:30:00.100000Z", False),
        ("2026-03-01T03:30:00.123456789+01:00[Europe/Berlin]", "2026-03-01T02:30:00.123456Z", False),
        ("2026-03-01T03:30[Europe/Berlin]", "2026-03-01T02:30:00Z", False),
        ("2026-03-01 02:30:00 UTC", "2026-03-01T02:30:00Z", False),
        ("2026-02-28T21:30:00-0500", "2026-03-01T02:30:00Z", False),
        ("2016-12-31T23:59:60Z", "2016-12-31T23:59:59.999999Z", False),
        ("2026-03-01T02:30:00", "2026-03-01T02:30:00Z", True),
    ],
)
def test_times_are_read_as_producers_write_them(home, sent, meant, assumed):
    home.ingest(event("load1", "COMPLETE", sent, "raw", "gold"))
    (found,) = home.evidence("gold")["runs"]
    assert (found["ended"], found["zone_assumed"]) == (meant, assumed)


def test_only_a_time_and_a_job_or_dataset_are_required(home):
    bare = {"eventTime": hour(1), "run": {"runId": 7}, "job": {"namespace": "", "name": "j"}, "inputs": None}
    home.ingest(
        bare,
        bare | {"eventType": "complete", "outputs": [table("gold")]},
        {"eventTime": hour(1), "dataset": table("x")},
    )
    assert (home.evidence("gold").runs, home.show("x")["name"]) == (["7"], "x")


def test_names_are_opaque_text(home):
    names = [
        "a+b, c@d",
        "array<struct<id:int>>",
        "Łódź Ελλάδα 売上",
        "=SUM(A1)",
        "x" * 20_000,
        "nul\x00",
        " padded ",
        "Gold",
    ]
    sql = {"sql": {"query": "select '\x00'"}}
    home.ingest(
        event("scheduled__\x00" + "y" * 9000, "COMPLETE", 1, [table(each) for each in names], "gold", job_facets=sql)
    )
    assert home.evidence("gold").names == sorted([*names, "gold"])
    assert home.evidence("nul\x00").names == ["nul\x00"]


def test_namespace_and_name_are_never_joined(home):
    home.ingest(run("a1", 1, "one", table("b/c", "s3://a")), run("b1", 1, "two", table("c", "s3://a/b")))
    assert home.trace("b/c").names == ["b/c", "one"]


def test_nan_and_half_a_surrogate_pair_cost_no_event(home):
    output = table(
        "gold", documentation={"description": "cut \ud83d"}, dataQualityMetrics={"rowCount": 3, "bytes": float("nan")}
    )
    home.ingest(run("load1", 1, "raw", output))
    evidence = home.evidence("gold")
    assert evidence.dataset("gold")["description"] == "cut \ufffd"
    assert [(each["name"], each["value"]) for each in evidence["measurements"]] == [("rowCount", "3")]


def test_what_a_run_says_about_itself_reaches_the_evidence(home):
    facets = {
        "parentRun": {"run": {"runId": "manual__2026"}},
        "nominalTime": {"nominalStartTime": hour(-24), "nominalEndTime": hour(0)},
        "processing_engine": {"name": "spark", "version": "3.5.3"},
        "externalQuery": {"externalQueryId": "job-77", "source": "bigquery"},
        "spark_applicationDetails": {"applicationId": "app-1", "userName": "etl"},
        "errorMessage": {"message": "first line\nsecond line", "stackTrace": "private"},
    }
    job_facets = {
        "sourceCodeLocation": {
            "repoUrl": "https://git.example.com/etl",
            "path": "a.py",
            "version": "abc123",
            "branch": "main",
        },
        "ownership": {"owners": [{"name": "team:data"}]},
        "documentation": {"description": "Loads gold."},
    }
    output = table("gold") | {"outputFacets": {"outputStatistics": {"rowCount": 2**63}}}
    home.ingest(run("load1", 1, "raw", output, facets=facets, job_facets=job_facets))
    evidence = home.evidence("gold")
    found = evidence.run("load1")
    assert (found["parent_run_id"], found["nominal_period"]) == ("manual__2026", [hour(-24), hour(0)])
    assert (found["engine_ids"], found["error"], found["description"]) == (
        ["app-1", "job-77"],
        "first line",
        "Loads gold.",
    )
    assert found["authorship"] == {
        "user": "etl",
        "job_owners": ["team:data"],
        "code_version": "abc123",
        "repository": "https://git.example.com/etl",
        "path": "a.py",
        "branch": "main",
        "engine": "spark 3.5.3",
        "entries": [2, 3],
    }
    assert evidence["versions"][0]["rows"] == "9223372036854775808"
    assert evidence.owners("gold") == [], "a job's owner is not its output's"


def test_what_is_said_about_a_dataset_is_shown(home):
    nested = {"fields": [{"name": "address", "type": "struct", "fields": [{"name": "city", "type": "string"}]}]}
    commit = {"icebergCommitReport": {"snapshotId": 8744736658442914487, "operation": "append"}}
    catalog = {"framework": "iceberg", "type": "rest", "name": "lake"}
    home.ingest(run("load1", 1, "raw", table("gold", schema=nested, catalog=catalog) | {"outputFacets": commit}))
    shown = home.show("gold")
    assert [(each["name"], each["type"]) for each in shown["columns"]] == [
        ("address", "struct"),
        ("address.city", "string"),
    ]
    assert (shown["catalog"], shown["current_snapshot_id"]) == ("iceberg rest lake", "8744736658442914487")
    (snapshot,) = shown["snapshots"]
    assert (snapshot["operation"], snapshot["parent_id"], snapshot["expired"]) == ("append", None, None)


def test_a_malformed_facet_costs_only_itself_and_is_a_finding(home):
    home.ingest(run("load1", 1, "raw", table("gold", schema={"fields": "id"}, ownership={"owners": [{"name": "a"}]})))
    evidence = home.evidence("gold")
    assert evidence.owners("gold") == ["a"]
    assert "malformed facets: schema" in evidence.finding("missing-evidence", "gold")["details"][0]


def test_no_shape_of_any_facet_sets_an_entry_aside(home):
    """Each value in a full event is replaced in turn by something of the wrong type."""
    source = {
        "namespace": NAMESPACE,
        "name": "raw",
        "field": "a",
        "transformations": [{"type": "DIRECT", "subtype": "X"}],
    }
    dataset = {
        "schema": {"fields": [{"name": "a", "type": "int", "fields": [{"name": "b"}]}]},
        "ownership": {"owners": [{"name": "a", "type": "b"}]},
        "tags": {"tags": [{"key": "pii", "value": "true", "field": "a"}]},
        "symlinks": {"identifiers": [{"namespace": "n", "name": "alias", "type": "TABLE"}]},
        "lifecycleStateChange": {"lifecycleStateChange": "CREATE", "previousIdentifier": table("old")},
        "columnLineage": {"fields": {"a": {"inputFields": [source]}}, "dataset": [source]},
        "lineage": {"inputs": [source], "fields": {"a": {"inputs": [source]}}},
        "dataQualityAssertions": {"assertions": [{"assertion": "a", "success": True, "status": "pass", "actual": "1"}]},
        "dataQualityMetrics": {"rowCount": 1, "columnMetrics": {"a": {"nullCount": 0}}},
        "icebergCommitReport": {"snapshotId": 1, "commitMetrics": {"addedRecords": 1}},
        "outputStatistics": {"rowCount": 1},
        "dbt_model": {"config": {"materialized": "table"}},
        "dbt_exposures": {"exposures": [{"name": "board"}]},
    }
    job = {
        "jobType": {"integration": "DBT", "jobType": "MODEL"},
        "lineage": {"entries": [table("gold") | {"inputs": [source]}]},
    }
    own = {
        "parent": {"run": {"runId": "p"}},
        "test": {"tests": [{"name": "t", "status": "pass"}]},
        "tags": {"tags": [{"key": "k"}]},
    }
    rng = random.Random(3)

    def variants(value):
        yield from rng.sample([None, [], {}, "text", 1.5, True, [None], {"name": {}}, -(10**30)], 3)
        if isinstance(value, dict):
            yield from (value | {key: each} for key in value for each in variants(value[key]))
        elif isinstance(value, list):
            yield from ([each] for each in variants(value[0]))

    events = []
    for number, parts in enumerate(each for each in variants([dataset]) if isinstance(each, list) and each):
        events.append(event(f"a{number}", "COMPLETE", number, "gold", table("gold") | {"facets": parts[0]}))
    events += [event(f"b{n}", "COMPLETE", n, "gold", "gold", job_facets=each) for n, each in enumerate(variants(job))]
    for number, each in enumerate(variants(own)):
        events.append(event(f"c{number}", "COMPLETE", number, "gold", "gold", job_facets=job))
        events[-1]["run"]["facets"] = each
    home.ingest(json.loads(json.dumps(events)))
    assert home.run("rebuild").out.endswith(", 0 set aside.\n")
    assert home.run("verify", home.report("gold", "--namespace", NAMESPACE)).out.count("passed") == 3


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (
            "https://example.com/ol/tree/1.2.2/integration/spark",
            "https://example.com/ol/tree/1.35.0-SNAPSHOT/integration/spark",
            True,
        ),
        ("https://example.com/debezium/v3.2.0.CR1", "https://example.com/debezium/v3.3.0", True),
        ("my-loader 1.4", "my-loader 2.0", True),
        (
            "https://example.com/ol/tree/1.2.2/integration/spark",
            "https://example.com/ol/tree/1.2.2/integration/dbt",
            False,
        ),
        ("http://192.0.2.1/tool", "http://192.0.2.2/tool", False),
    ],
)
def test_a_source_is_the_producer_without_its_version(one, other, same):
    assert (source_of(one) == source_of(other)) == same
