import pytest

from tests.support.events import (
    NAMESPACE,
    column_lineage,
    event,
    hour,
    job_event,
    pipeline,
    replacing,
    run,
    schema,
    symlink,
    table,
)


def test_upstream_prints_as_a_tree(home):
    home.ingest(pipeline(), job_event("upload", 0, "rates", "gold"))
    assert home.run("trace", "gold").out.replace(f" ({NAMESPACE})", "").splitlines() == [
        "gold",
        "├── rates  via upload [declared]",
        "└── silver  via sum",
        "    └── raw  via clean",
    ]


def test_downstream_follows_each_jobs_latest_run_and_declared_edges_to_dashboards(home):
    exposures = {"exposures": [{"name": "board", "type": "dashboard"}]}
    home.ingest(
        run("sum1", 1, "raw", "retired"),
        run("sum2", 2, "raw", table("gold", dbt_exposures=exposures)),
        event("sum3", "FAIL", 3, "raw"),
        run("copy1", 1, "raw", "moved"),
        run("copy2", 2, "elsewhere", "moved"),
        job_event("export", 0, "gold", "file"),
    )
    now = home.trace("raw", "--downstream")
    assert (now.edges, [each["name"] for each in now["consumers"]]) == ({("raw", "gold"), ("gold", "file")}, ["board"])
    assert home.trace("raw", "--downstream", "--at", hour(1.5)).names == ["moved", "raw", "retired"]
    assert "board [dashboard]" in home.run("trace", "raw", "--downstream").out


@pytest.fixture
def columns(home):
    silver = column_lineage(["~raw.deleted"], amount="raw.cents", key="raw.id ~raw.health_flag", note="raw.note")
    gold = column_lineage(["~silver.key"], total="silver.AMOUNT", note="silver.note")
    home.ingest(
        run("clean1", 1, "raw", table("silver", columnLineage=silver)),
        run("sum1", 2, "silver", table("gold", columnLineage=gold, schema=schema("total", "note", "count"))),
    )
    return home


def test_a_column_is_traced_to_what_gave_its_value_and_to_what_shaped_its_rows(columns):
    trace = columns.trace("gold", "--column", "total")
    assert trace.columns == {
        ("gold", "total"): "direct",
        ("silver", "AMOUNT"): "direct",
        ("raw", "cents"): "direct",
        ("silver", "key"): "indirect",
        ("raw", "id"): "indirect",
        ("raw", "health_flag"): "indirect",
        ("raw", "deleted"): "indirect",
    }
    assert trace["column_gaps"] == []
    assert "raw / health_flag  (indirect, filter)" in columns.run("trace", "gold", "--column", "TOTAL").out


def test_a_column_is_traced_downstream(columns):
    assert columns.trace("raw", "--downstream", "--column", "cents").columns == {
        ("raw", "cents"): "direct",
        ("silver", "amount"): "direct",
        ("gold", "total"): "direct",
    }
    assert columns.trace("raw", "--downstream", "--column", "health_flag").columns[("gold", "total")] == "indirect"


def test_a_hop_that_was_not_reported_is_named_and_not_guessed(home):
    home.ingest(
        run("clean1", 1, "raw", "silver"),
        run("sum1", 2, "silver", table("gold", columnLineage=column_lineage(id="silver.id"))),
    )
    trace = home.trace("gold", "--column", "id")
    assert set(trace.columns) == {("gold", "id"), ("silver", "id")}
    assert [(trace.name(each["dataset"]), each["column"]) for each in trace["column_gaps"]] == [("silver", "id")]
    assert "silver / id  [gap" in home.run("trace", "gold", "--column", "id").out


def test_coverage_counts_the_columns_that_reach_a_source(columns):
    assert columns.evidence("gold")["coverage"]["columns_traced"] == {"part": 2, "whole": 3}


def test_an_unknown_column_is_wrong_usage(columns):
    assert "Its columns are: total, note, count" in columns.run("trace", "gold", "--column", "sum", status=2).err


def test_column_lineage_may_cite_another_name_of_an_input(home):
    output = table("gold", columnLineage=column_lineage(id="alias.id"))
    home.ingest(run("sum1", 1, table("silver", symlinks=symlink("alias")), output))
    trace = home.trace("gold", "--column", "id")
    assert (len(trace.names), len(trace.columns), trace["column_gaps"]) == (2, 2, [])


def test_names_cannot_move_a_terminals_cursor(home):
    home.ingest(
        run("load1", 1, [table("raw\x1b[2J\u202e\n")], table("gold", ownership={"owners": [{"name": "a\x07"}]}))
    )
    assert "raw[U+001B][2J[U+202E][U+000A] (" in home.run("trace", "gold").out
    assert "a[U+0007] (reported since 2026-03-01 01:00:00 UTC)" in home.run("show", "gold").out


def test_a_jobs_latest_run_is_the_one_that_started_last_and_named_both_sides(home):
    heartbeats = [event("copy1", "RUNNING", 3 + number, "raw", "old") for number in range(60)]
    home.ingest(
        event("copy1", "START", 1), heartbeats, run("copy2", 2, "raw", "new"), event("copy3", "START", 99, (), "new")
    )
    assert home.trace("raw", "--downstream").names == ["new", "raw"]


def test_a_column_is_carried_over_by_a_merge_but_not_by_a_rebuild_from_another(home):
    home.ingest(
        run("load1", 1, "raw", table("gold", columnLineage=column_lineage(a="raw.a", b="raw.b"))),
        run("merge1", 2, "gold daily", table("gold", columnLineage=column_lineage(a="daily.a", b="daily.b"))),
        run("swap1", 3, "gold", replacing("gold", columnLineage=column_lineage(a="gold.b"))),
    )
    assert set(home.trace("gold", "--column", "a").columns) == {
        ("gold", "a"),
        ("gold", "b"),
        ("daily", "b"),
        ("raw", "b"),
    }


def test_columns_that_differ_only_in_case_are_kept_apart_where_both_exist(home):
    home.ingest(run("sum1", 1, "raw", table("gold", columnLineage=column_lineage(a="raw.id", b="raw.ID"))))
    assert set(home.trace("raw", "--downstream", "--column", "id").columns) == {("raw", "id"), ("gold", "a")}


def test_a_terminal_without_unicode_gets_a_plain_tree(home):
    home.ingest(pipeline())
    assert "\n`-- silver" in home.spawn("trace", "gold", PYTHONIOENCODING="ascii").out
