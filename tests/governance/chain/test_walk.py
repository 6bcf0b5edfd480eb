import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.support.events import (
    DBT_MODEL,
    DELETED,
    STREAMING,
    VIEW,
    column_lineage,
    dataset_event,
    event,
    hour,
    job_event,
    lifecycle,
    materialized,
    pipeline,
    replacing,
    run,
    table,
    versioned,
)


def test_the_version_that_was_read_is_followed_and_not_the_newest(home):
    home.ingest(pipeline(), run("clean2", 25, "other", "silver"))
    evidence = home.evidence("gold")
    assert (evidence.names, evidence.runs) == (["gold", "raw", "silver"], ["clean1", "sum1"])


def test_a_past_time_gives_that_times_chain(home, settings):
    home.ingest(run("sum1", 2, "old_crm", "gold"), run("sum2", 23, "new_crm", "gold", end=23.5))
    assert home.evidence("gold", "--at", hour(23.4)).runs == ["sum1"]
    assert home.evidence("gold", "--at", hour(23.5)).runs == ["sum2"]
    assert home.evidence("gold", "--at", "2026-03-01").runs == ["sum2"]
    assert home.evidence("gold", "--at", "2026-02-28").runs == []
    settings.TIME_ZONE = "Europe/Berlin"
    evidence = home.evidence("gold", "--at", "2026-03-01")
    assert (evidence.runs, evidence["at"]) == (["sum1"], "2026-03-01T22:59:59.999999Z")


def test_a_version_that_the_reader_names_wins(home):
    home.ingest(
        run("load1", 1, "jan", versioned("rates", "v1")),
        run("load2", 2, "feb", versioned("rates", "v2")),
        run("restate1", 3, versioned("rates", "v1"), "gold"),
    )
    evidence = home.evidence("gold")
    assert (evidence.runs, evidence.raised("inferred-input")) == (["load1", "restate1"], set())
    assert evidence["coverage"]["inputs_pinned"] == {"part": 1, "whole": 2}


def test_a_scan_report_beats_the_version_facet(home):
    def commit(number):
        return table("rates") | {"outputFacets": {"icebergCommitReport": {"snapshotId": number}}}

    scan = versioned("rates", "22") | {"inputFacets": {"icebergScanReport": {"snapshotId": 11}}}
    home.ingest(run("load1", 1, "jan", commit(11)), run("load2", 2, "feb", commit(22)), run("sum1", 3, scan, "gold"))
    assert [(each["snapshot_id"], each["run_id"]) for each in home.evidence("gold").rows("versions", "rates")] == [
        ("11", "load1")
    ]


def test_a_named_version_that_was_never_seen_is_said_and_the_inferred_one_followed(home):
    home.ingest(run("load1", 1, "jan", versioned("rates", "v1")), run("sum1", 3, versioned("rates", "v9"), "gold"))
    evidence = home.evidence("gold")
    assert evidence.runs == ["load1", "sum1"]
    assert "“v9”, of which no write is recorded" in evidence.finding("inferred-input", "rates")["details"][0]


def test_with_no_version_at_its_start_a_run_read_one_from_before_its_end(home):
    home.ingest(
        run("sum1", 1, "silver", "gold", end=3), run("clean1", 1, "a", "silver", end=2), run("clean2", 3, "b", "silver")
    )
    assert home.evidence("gold").runs == ["clean1", "sum1"]


def test_column_lineage_keeps_a_runs_outputs_apart(home):
    outputs = [
        table("a_out", columnLineage=column_lineage(id="a.id")),
        table("b_out", columnLineage=column_lineage(id="b.id")),
        "log",
    ]
    home.ingest(run("copy1", 1, "a b config", outputs))
    assert home.evidence("a_out").names == ["a", "a_out", "config"]
    assert home.evidence("log").names == ["a", "b", "config", "log"]
    assert home.trace("a", "--downstream").names == ["a", "a_out", "log"]


def test_a_single_output_has_all_inputs_and_whatever_its_columns_cite(home):
    home.ingest(run("sum1", 1, "a b", table("gold", columnLineage=column_lineage(id="a.id unlisted.id"))))
    assert home.evidence("gold").names == ["a", "b", "gold", "unlisted"]
    assert home.trace("unlisted", "--downstream").names == ["gold", "unlisted"]


def test_the_lineage_facet_beats_everything_else(home):
    entries = [
        table("x_out") | {"type": "DATASET", "inputs": [table("x")]},
        table("made_up") | {"type": "DATASET", "inputs": []},
        table("all") | {"type": "DATASET", "inputs": [{"type": "JOB"}]},
    ]
    outputs = [table("x_out", columnLineage=column_lineage(id="y.id")), "made_up"]
    home.ingest(run("mirror1", 1, "x y", outputs, job_facets={"lineage": {"entries": entries}}))
    assert [home.evidence(name).names for name in ("x_out", "made_up", "all")] == [
        ["x", "x_out"],
        ["made_up"],
        ["all", "x", "y"],
    ]


def test_a_run_that_reads_its_own_output_keeps_earlier_writes_back_to_the_rebuild(home):
    home.ingest(
        run("merge1", 1, "abandoned", "ledger"),
        run("merge2", 2, "backfill", replacing("ledger")),
        run("merge3", 3, "ledger daily", "ledger"),
        event("merge4", "COMPLETE", 4, "ledger daily", "ledger"),
    )
    evidence = home.evidence("ledger")
    assert (evidence.names, evidence.runs) == (["backfill", "daily", "ledger"], ["merge2", "merge3", "merge4"])
    assert evidence.raised("concurrent-write") == evidence.raised("partial-history") == set()


def test_an_incremental_dbt_model_keeps_earlier_writes_back_to_a_full_refresh(home):
    def build(number, **facets):
        return run(
            f"model{number}",
            number,
            f"source{number}",
            materialized("gold", "incremental"),
            job_facets=DBT_MODEL,
            facets=facets,
        )

    home.ingest(build(1), build(2, dbt_run={"full_refresh": True}), build(3), build(4))
    assert home.evidence("gold").runs == ["model2", "model3", "model4"]


def test_an_iceberg_commit_says_whether_earlier_rows_remain(home):
    def commit(number, operation, added, total):
        report = {
            "snapshotId": number,
            "operation": operation,
            "commitMetrics": {"addedRecords": added, "totalRecords": total},
        }
        return run(f"load{number}", number, "raw", table("gold") | {"outputFacets": {"icebergCommitReport": report}})

    home.ingest(
        commit(1, "append", 5, 5), commit(2, "overwrite", 7, 7), commit(3, "replace", 7, 7), commit(4, "append", 1, 8)
    )
    assert home.evidence("gold").runs == ["load2", "load3", "load4"]


def test_where_nothing_says_what_a_write_did_the_earlier_ones_are_counted(home):
    home.ingest(
        run("load1", 1, "a", "gold"),
        run("load2", 2, "b", replacing("gold")),
        run("load3", 3, "c", "gold"),
        run("load4", 4, "d", "gold"),
    )
    evidence = home.evidence("gold")
    assert (evidence.runs, evidence["versions"][0]["may_remain"]) == (["load4"], 2)
    assert "2 earlier writes may remain" in evidence.finding("partial-history", "gold")["details"][0]
    assert home.evidence("gold", "--at", hour(2.5)).raised("partial-history") == set()


@pytest.fixture
def long_history(home):
    """150 merges, with a failed attempt after the tenth."""
    merges = [event(f"merge{number:03}", "COMPLETE", number, "gold daily", "gold") for number in range(1, 151)]
    home.ingest(merges, event("broken1", "FAIL", 10.5, "daily", "gold"))
    return home


def test_past_100_earlier_writes_the_rest_are_summarised_but_for_those_with_findings(long_history):
    evidence = long_history.evidence("gold")
    assert evidence.runs == ["merge010", *(f"merge{number:03}" for number in range(50, 151))]
    (summary,) = evidence["summaries"]
    assert (summary["job"]["name"], summary["count"], summary["first"], summary["last"]) == (
        "merge",
        48,
        hour(1),
        hour(49),
    )
    assert evidence.finding("no-check", "gold")["count"] == evidence["coverage"]["versions_checked"]["whole"] == 150


def test_full_lists_every_earlier_write_and_since_bounds_them(long_history):
    full, bounded = long_history.evidence("gold", "--full"), long_history.evidence("gold", "--since", hour(148))
    assert (len(full.runs), full["summaries"], full["parameters"]["full"]) == (150, [], True)
    assert (bounded.runs, bounded["parameters"]["since"]) == (["merge148", "merge149", "merge150"], hour(148))
    assert sum(each["before_since"] for each in bounded["reads"]) == 147
    assert bounded.raised("failed-run") == set()


def test_a_walk_that_reaches_its_limit_says_so(long_history, settings):
    settings.CUSTODY_MAX_VERSIONS = 10
    evidence = long_history.evidence("gold")
    assert (evidence["truncated"], evidence.raised("chain-truncated"), len(evidence.runs)) == (True, {"gold"}, 9)
    assert long_history.trace("gold")["truncated"]
    assert "cut short" in long_history.run("trace", "gold").out


@pytest.mark.parametrize(
    "view", [table("staged", datasetType=VIEW), materialized("staged", "view"), materialized("staged", "ephemeral")]
)
def test_a_view_shows_each_reader_the_data_of_its_time(home, view):
    home.ingest(
        run("load1", 1, "crm", "raw"),
        run("define1", 2, "raw", view),
        run("early1", 3, "staged", "early"),
        run("load2", 25, "crm", "raw"),
        run("sum1", 26, "staged", "gold"),
        run("load3", 49, "crm", "raw"),
        run("both1", 50, "early gold", "both"),
    )
    assert home.evidence("gold").runs == ["define1", "load2", "sum1"]
    assert home.evidence("staged").runs == ["define1", "load3"]
    assert home.evidence("both").runs == ["both1", "define1", "early1", "load1", "load2", "sum1"]


def test_a_materialized_view_holds_data(home):
    kind = VIEW | {"subType": "MATERIALIZED"}
    home.ingest(
        run("load1", 1, "crm", "raw"),
        run("refresh1", 2, "raw", table("mv", datasetType=kind)),
        run("load2", 3, "crm", "raw"),
    )
    assert home.evidence("mv").runs == ["load1", "refresh1"]


def test_a_streaming_run_reads_every_version_up_to_its_own_readers_time(home):
    loads = [each for number in (1, 3, 9) for each in run(f"load{number}", number, "raw", replacing("rates"))]
    home.ingest(
        loads, event("enrich1", "START", 2, "rates", "events", job_facets=STREAMING), run("sum1", 5, "events", "gold")
    )
    assert home.evidence("gold").runs == ["enrich1", "load1", "load3", "sum1"]
    assert home.evidence("events").runs == ["enrich1", "load1", "load3", "load9"]


def test_a_stream_that_goes_on_writing_stays_in_the_chain_after_a_batch_write(home):
    home.ingest(
        event("enrich1", "START", 1, "clicks", "events", job_facets=STREAMING),
        run("backfill1", 2, "archive", replacing("events")),
    )
    assert home.evidence("events").runs == ["backfill1", "enrich1"]


def test_a_job_event_declares_edges_whose_inputs_resolve_at_the_readers_time(home):
    home.ingest(
        job_event("export", 0, "erp", "landing"),
        run("fill1", 1, "forms", "erp"),
        run("sum1", 2, "landing", "gold"),
        run("fill2", 3, "forms", "erp"),
    )
    evidence = home.evidence("gold")
    (read,) = evidence.rows("reads", "erp")
    assert (evidence.runs, evidence.raised("unknown-origin")) == (["fill1", "sum1"], {"forms"})
    assert (read["basis"], read["reconstructed"], read["declared_by"]["name"]) == ("declared", False, "export")


def test_declared_edges_join_reported_ones_at_the_time_of_the_write(home):
    home.ingest(
        job_event("manifest", 0, "raw seed", "silver"),
        run("seed1", 0.5, (), "seed"),
        pipeline(),
        run("seed2", 1.5, (), "seed"),
    )
    evidence = home.evidence("gold")
    assert evidence.runs == ["clean1", "seed1", "sum1"]
    assert [each["basis"] for name in ("raw", "seed") for each in evidence.rows("reads", name)] == [
        "reported",
        "declared",
    ]


def test_the_declaration_in_force_is_used_and_else_the_first_after_it(home):
    home.ingest(
        job_event("export", 10, "first", "landing"),
        job_event("export", 20, "second", "landing"),
        job_event("export", 25, job_facets={"documentation": {"description": "says nothing about edges"}}),
        job_event("export", 40, "second", "elsewhere"),
    )

    def inputs(time):
        evidence = home.evidence("landing", "--at", hour(time))
        return [(evidence.name(each["dataset"]), each["reconstructed"]) for each in evidence["reads"]]

    assert [inputs(time) for time in (5, 15, 30, 45)] == [
        [("first", True)],
        [("first", False)],
        [("second", False)],
        [],
    ]


def test_a_dataset_event_declares_and_withdraws_its_lineage(home):
    home.ingest(
        dataset_event(1, table("gold", lineage={"inputs": [table("raw")]})),
        dataset_event(3, table("gold", lineage=DELETED)),
    )
    assert [home.trace("gold", "--at", hour(time)).names for time in (2, 4)] == [["gold", "raw"], ["gold"]]
    assert [home.trace("raw", "--downstream", "--at", hour(time)).names for time in (2, 4)] == [
        ["gold", "raw"],
        ["raw"],
    ]


def test_cycles_end(home):
    home.ingest(
        event("there1", "COMPLETE", 1, "a", "b"),
        event("back1", "COMPLETE", 1, "b", "a"),
        job_event("one", 0, "c", "d"),
        job_event("two", 0, "d", "c"),
        event("up1", "START", 1, "e", "f", job_facets=STREAMING),
        event("down1", "START", 2, "f", "e", job_facets=STREAMING),
    )
    for one, other in ("ab", "cd", "ef"):
        assert home.evidence(one).edges == home.trace(one, "--downstream").edges == {(one, other), (other, one)}
    assert home.run("trace", "a").out.count("(see above)") == 1


def test_a_chain_may_be_deeper_than_pythons_stack(home):
    home.ingest([event(f"step{number}", "COMPLETE", number, f"t{number}", f"t{number + 1}") for number in range(1100)])
    assert len(home.run("trace", "t1100").out.splitlines()) == 1101


def test_queries_grow_with_depth_and_not_with_width(home):
    def queries(width):
        middles = [f"middle{width}_{number}" for number in range(width)]
        home.ingest(
            [event(f"{each}x", "COMPLETE", 1, f"raw_{each}", each) for each in middles],
            run(f"sum{width}", 2, middles, f"gold{width}"),
        )
        with CaptureQueriesContext(connection) as captured:
            assert len(home.evidence(f"gold{width}").names) == 2 * width + 1
        return len(captured)

    assert queries(150) < queries(2) + 10


@pytest.mark.parametrize("ending", [{"lifecycleStateChange": lifecycle("DROP")}, {"datasetType": DELETED}])
def test_a_table_that_takes_a_views_place_is_no_view(home, ending):
    home.ingest(
        run("load1", 1, "crm", "raw"),
        run("define1", 2, "raw", table("gold", datasetType=VIEW)),
        dataset_event(3, table("gold", **ending)),
        run("copy1", 4, "raw", "gold"),
        run("load2", 5, "crm", "raw"),
    )
    assert home.evidence("gold").runs == ["copy1", "load1"]


def test_a_named_version_is_never_one_whose_run_began_after_the_read(home):
    home.ingest(run("sum1", 1, versioned("rates", "1"), "gold"), run("load1", 5, "raw", versioned("rates", "1")))
    assert home.evidence("gold").runs == ["sum1"]


def test_merges_of_one_instant_read_each_other_in_the_order_of_their_ids(home):
    home.ingest([event(f"merge{number}", "COMPLETE", 1, "gold", "gold") for number in (1, 2, 3)])
    evidence = home.evidence("gold")
    runs = {each["id"]: each["run_id"] for each in evidence["versions"]}
    read = {runs[each["into_version"]]: [runs[version] for version in each["versions"]] for each in evidence["reads"]}
    assert read == {"merge3": ["merge2"], "merge2": ["merge1"], "merge1": []}


def test_a_run_with_several_outputs_keeps_the_one_that_it_also_reads(home):
    outputs = [
        table("a", columnLineage=column_lineage(id="raw.id")),
        table("b", columnLineage=column_lineage(id="a.id")),
    ]
    home.ingest(run("first1", 1, "old", "a"), run("both1", 2, "raw a", outputs))
    assert home.evidence("a").runs == ["both1", "first1"]


def test_an_edge_is_reconstructed_from_the_first_declaration_that_names_it(home):
    home.ingest(job_event("export", 8, "raw", "other"), job_event("export", 10, "raw", "other gold"))
    assert [each["reconstructed"] for each in home.evidence("gold", "--at", hour(2))["reads"]] == [True]


def test_an_old_version_that_the_subject_names_is_never_summarised(home):
    loads = [event(f"load{n:03}", "COMPLETE", n, "rates", versioned("rates", str(n))) for n in range(120)]
    home.ingest(loads, run("old1", 200, versioned("rates", "1"), "then"), run("sum1", 201, "then rates", "gold"))
    evidence = home.evidence("gold")
    assert ("load001" in evidence.runs, "load002" in evidence.runs) == (True, False)
