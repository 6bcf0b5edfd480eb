from datetime import UTC, datetime, timedelta

import pytest

from tests.support.events import (
    MINUTE,
    VIEW,
    checked,
    dataset_event,
    event,
    hour,
    job_event,
    lifecycle,
    materialized,
    owned_by,
    pipeline,
    run,
    schema,
    table,
)

DESIGNED = """unknown-origin unexplained-write failed-run history-rewritten chain-truncated concurrent-write
conflicting-evidence missing-evidence snapshot-expired stale-input schema-drift column-gap manual-step inferred-input
partial-history no-code-version no-owner failed-check unreconciled no-check special-category transfer-uncovered
classification-lost no-lawful-basis retention-exceeded erasure-incomplete unclassified review-overdue unanchored"""
NOT_PERSONAL = {"tags": [{"key": "pii", "value": "false"}]}


def test_a_bare_chain_raises_exactly_these(home):
    home.ingest(pipeline())
    evidence = home.evidence("gold")
    everything, written = {"raw", "silver", "gold"}, {"silver", "gold"}
    assert {(each["rule"], each["severity"]): evidence.raised(each["rule"]) for each in evidence["findings"]} == {
        ("no-owner", "high"): everything,
        ("unknown-origin", "high"): {"raw"},
        ("unclassified", "medium"): everything,
        ("inferred-input", "low"): {"silver"},
        ("no-check", "low"): written,
        ("no-code-version", "low"): written,
        ("unanchored", "low"): {None},
    }
    assert all(each["entries"] for each in evidence["findings"] if each["dataset"])
    assert all(each["advice"] and each["relates_to"] for each in evidence["rules"] if each["status"] == "raised")


def test_a_well_kept_chain_raises_nothing_and_every_rule_says_how_it_ended(home):
    kept = {"ownership": owned_by("a"), "tags": NOT_PERSONAL, "version": {"datasetVersion": "1"}}
    code = {"sourceCodeLocation": {"version": "abc123"}}
    home.ingest(
        run("sum1", 1, materialized("seed", "seed", **kept), table("gold", **kept), job_facets=code),
        run("test1", 2, checked("gold", ("a", True))),
    )
    home.run("ledger", "checkpoint", "--held-by", "the auditor")
    evidence = home.evidence("gold")
    statuses = {each["rule"]: each["status"] for each in evidence["rules"]}
    assert (evidence["findings"], sorted(statuses)) == ([], sorted(DESIGNED.split()))
    assert [statuses[each] for each in ("no-owner", "unreconciled", "no-lawful-basis")] == [
        "passed",
        "not applicable",
        "not evaluated",
    ]


def test_an_anchoring_counts_for_31_days(home):
    home.ingest(pipeline())
    home.run("ledger", "checkpoint", "--held-by", "the auditor")
    later = [(datetime.now(UTC) + timedelta(days=days)).isoformat() for days in (30, 32)]
    assert [home.evidence("gold", "--at", at).raised("unanchored") for at in later] == [set(), {None}]


@pytest.mark.parametrize(("start", "raised"), [(0.2, set()), (1.5, {"silver"}), (2.5, set())])
def test_a_failed_attempt_counts_only_between_the_version_and_its_read(home, start, raised):
    home.ingest(pipeline(), run("clean2", start, "raw", "silver", state="FAIL"))
    assert home.evidence("gold").raised("failed-run") == raised


def test_for_the_subject_the_read_is_the_cut(home):
    home.ingest(
        pipeline(), run("sum2", 5, "silver", "gold", state="ABORT"), run("sum3", 6, "silver", "gold", state="FAIL")
    )
    assert home.evidence("gold", "--at", hour(4)).raised("failed-run") == set()
    assert home.evidence("gold").finding("failed-run", "gold")["count"] == 2


@pytest.mark.parametrize(
    ("minutes", "parent", "raised"),
    [
        (5, None, True),
        (10.9, None, True),
        (11.1, None, False),
        (5, "sum1", False),
        (5, "dag", True),
        (10.9, "dag", False),
    ],
)
def test_a_write_during_a_read_or_in_the_minute_after_is_concurrent_unless_it_is_related(home, minutes, parent, raised):
    home.ingest(
        run("clean1", 1, "raw", "silver"),
        run("sum1", 2, "silver", "gold", parent="dag"),
        event("clean2", "COMPLETE", 2 + minutes * MINUTE, "raw", "silver", parent=parent),
    )
    evidence = home.evidence("gold")
    assert (evidence.runs, evidence.raised("concurrent-write")) == (["clean1", "sum1"], {"silver"} if raised else set())


def test_a_table_that_was_dropped_and_made_again_has_a_rewritten_history(home):
    home.ingest(
        pipeline(),
        dataset_event(5, table("silver", lifecycleStateChange=lifecycle("DROP"))),
        run("clean2", 7, "raw", "silver"),
    )
    assert [home.evidence("gold", "--at", hour(time)).raised("history-rewritten") for time in (4, 6, 8)] == [
        set(),
        set(),
        {"silver"},
    ]
    assert (
        home.evidence("silver").raised("history-rewritten")
        == home.evidence("silver").raised("partial-history")
        == set()
    )


@pytest.mark.parametrize(("parent", "raised"), [("dag", {"gold"}), ("another", set())])
def test_two_jobs_with_the_same_sql_and_output_conflict_under_one_root(home, parent, raised):
    home.ingest(
        run("task1", 1, "raw", "gold", parent="dag", job_facets={"sql": {"query": "insert into gold\n  select 1;"}}),
        run("echo1", 2, "raw", "gold", parent=parent, job_facets={"sql": {"query": "insert into gold select 1"}}),
    )
    assert home.evidence("gold").raised("conflicting-evidence") == raised


def test_an_extraction_error_is_missing_evidence(home):
    def extraction(failed):
        return {
            "extractionError": {
                "totalTasks": 2,
                "failedTasks": failed,
                "errors": [{"errorMessage": "no parse"}] * failed,
            }
        }

    home.ingest(
        run("clean1", 1, "raw", "silver", facets=extraction(0)), run("sum1", 2, "silver", "gold", facets=extraction(1))
    )
    assert home.evidence("gold").raised("missing-evidence") == {"gold"}


def test_a_refused_event_is_missing_evidence_about_what_it_wrote(home):
    home.ingest(pipeline(), event("clean2", "COMPLETE", "yesterday", "raw", "silver"), {"about": "nothing"}, status=1)
    evidence = home.evidence("gold")
    assert (evidence.raised("missing-evidence"), evidence["refused_events"]) == ({"silver"}, 2)


def test_a_new_column_reopens_a_classification(home):
    home.ingest(
        dataset_event(1, table("gold", tags=NOT_PERSONAL, schema=schema("id"))),
        dataset_event(3, table("gold", schema=schema("id", "email"))),
    )
    assert home.evidence("gold", "--at", hour(2)).raised("unclassified") == set()
    assert home.evidence("gold").finding("unclassified", "gold")["details"] == [
        "The column “email” was added since it was classified."
    ]


def test_a_first_merge_into_an_existing_table_is_a_partial_history_and_no_unknown_origin(home):
    home.ingest(run("merge1", 1, "gold daily", "gold"))
    evidence = home.evidence("gold")
    assert (evidence.raised("partial-history"), evidence.raised("unknown-origin")) == ({"gold"}, {"daily"})


@pytest.mark.parametrize(("time", "raised"), [(1.5, {"silver"}), (2.5, set())])
def test_emptying_a_table_counts_only_between_the_version_and_its_read(home, time, raised):
    home.ingest(pipeline(), dataset_event(time, table("silver", lifecycleStateChange=lifecycle("TRUNCATE"))))
    assert home.evidence("gold").raised("history-rewritten") == raised


def test_declarations_that_lead_only_to_each_other_are_no_origin(home):
    home.ingest(job_event("one", 0, "a", "b"), job_event("two", 0, "b", "a"), run("sum1", 1, "b", "gold"))
    assert home.evidence("gold").raised("unknown-origin") == {"a", "b"}


def test_a_write_behind_a_declared_view_can_be_concurrent(home):
    home.ingest(
        job_event("define", 0, "silver", table("view", datasetType=VIEW)),
        run("clean1", 1, "raw", "silver"),
        run("sum1", 2, "view", "gold", end=4),
        run("clean2", 3, "raw", "silver"),
    )
    assert home.evidence("gold").raised("concurrent-write") == {"silver"}
