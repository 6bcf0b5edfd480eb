import gzip
import json
import re

import pytest

from tests.support.changes import between, build, changes, day, repeating_join
from tests.support.events import (
    DATA,
    STREAMING,
    checked,
    dataset_event,
    hour,
    lifecycle,
    owned_by,
    renamed,
    run,
    schema,
    table,
    versioned,
)
from tests.support.metadata import commit, import_table, milliseconds
from tests.support.office import caller, tags

EXPORT = "/srv/airflow/export/revenue.csv"
ALL = {"inputs", "versions", "job", "code", "sql", "columns", "labels", "owners", "rows-written", "checks"}


def told_in_full(number, inputs="raw", *, check=("not_null", True), **more):
    facets = {"schema": schema("id", "email"), "ownership": owned_by("team:sales"), "tags": tags("pii", "email")}
    told = {"rows": 10, "commit": "a1a1", "sql": "select 1"} | facets | more
    return build("sum", number, inputs, "gold", **told) + run(f"test{number}", 24 * number - 20, checked("gold", check))


def test_nothing_is_reported_when_nothing_changed(home):
    home.ingest(told_in_full(1), told_in_full(3))
    idle = between(home, "gold", 1, 2)
    assert (idle.differences("gold"), idle.differences("raw"), idle["caveats"]) == ([], [], [])
    assert (idle.unchanged("gold"), idle.unknown("gold")) == (ALL, set())
    text = home.run("changes", "gold", "--from", day(1), "--to", day(2)).out
    assert re.search(r"No difference found\n +Unchanged +gold\n +Unknown +raw\n", text)

    again = between(home, "gold", 1, 3)
    assert [each[:2] for each in again.differences("gold")] == [("versions", "changed")]
    assert again.unchanged("gold") == ALL - {"versions"}


def test_each_kind_of_difference_is_listed_with_its_entries(home):
    columns = {"fields": [{"name": "id", "type": "bigint"}, {"name": "phone", "type": "text"}]}
    later = {"schema": columns, "ownership": owned_by("team:finance"), "tags": tags("pii", "phone")}
    home.ingest(
        told_in_full(1, "raw old"),
        told_in_full(2, "raw new", rows=12, commit="b2b2", sql="select 2", check=("not_null", False), **later),
    )
    found = between(home, "gold", 1, 2)
    assert found.differences("gold", *ALL - {"versions", "sql"}) == [
        ("inputs", "gone", "old", "read", None),
        ("inputs", "added", "new", None, "read"),
        ("code", "changed", None, "a1a1", "b2b2"),
        ("columns", "changed", "id", "text", "bigint"),
        ("columns", "gone", "email", "text", None),
        ("columns", "added", "phone", None, "text"),
        ("labels", "gone", "email", "personal", None),
        ("labels", "added", "phone", None, "personal"),
        ("owners", "changed", None, "team:sales", "team:finance"),
        ("rows-written", "changed", None, "10", "12"),
        ("checks", "changed", "not_null", "pass", "fail"),
    ]
    assert (found.one("gold", "sql")["kind"], found.one("gold", "checks")["stands_out"]) == ("changed", True)
    assert "select" not in json.dumps(found)
    places = {each["name"]: each["found_in"] for each in found["datasets"]}
    assert places == {"raw": "both", "old": "before", "new": "after", "gold": "both"}
    for side, number in (("before", 1), ("after", 2)):
        run_entries = home.evidence("gold", "--at", day(number)).run(f"sum{number}")["entries"]
        assert found.one("gold", "code")[side]["entries"] == run_entries


def test_what_is_not_on_record_is_unknown_and_never_unchanged(home):
    home.ingest(
        dataset_event(0, table("gold", schema=schema("id"))),
        run("sum1", 1, (), "gold"),
        run("sum2", 25, (), "gold"),
        told_in_full(3),
    )
    silent = between(home, "gold", 1, 2)
    assert (silent.unchanged("gold"), silent.unknown("gold")) == (
        {"job"},
        ALL - {"job", "versions", "rows-written"} | {"rows"},
    )

    half = between(home, "gold", 1, 3)
    assert half.differences("gold", "inputs", "code", "owners", "rows-written") == [
        ("inputs", "unknown", None, None, "raw"),
        ("code", "unknown", None, None, "a1a1"),
        ("owners", "unknown", None, None, "team:sales"),
        ("rows-written", "unknown", None, None, "10"),
    ]
    text = home.run("changes", "gold", "--from", day(1), "--to", day(3)).out
    assert "unknown -> a1a1" in text
    assert "first named by run sum3 of 2026-03-03 02:10:00 UTC; 2 runs just before it named none" in text
    assert changes(home, "gold", "--from", "2020-01-01", "--to", "2020-02-01").unchanged("gold") == set()


def test_a_join_that_repeats_rows_stands_out_with_the_commit_that_brought_it(home):
    home.ingest(repeating_join())
    found = between(home, "gold", 1, 5)
    assert found.differences("silver", "code", "rows-written", "ratio") == [
        ("code", "changed", None, "a1a1", "e5e5"),
        ("rows-written", "changed", None, "100", "175"),
        ("ratio", "changed", None, "1", "1.25"),
    ]
    turns = [(each["value"], each["run_id"], each["stands_out"]) for each in found.one("silver", "code")["turns"]]
    assert turns == [
        ("b2b2", "join2", False),
        ("c3c3", "join3", True),
        ("d4d4", "join4", False),
        ("e5e5", "join5", False),
    ]
    assert [each["run_id"] for each in found.one("silver", "sql")["turns"]] == ["join3"]
    assert [each["name"] for each in found["datasets"]] == ["shop", "orders", "silver", "gold"]
    assert {each["name"] for each in found["datasets"] for one in each["differences"] if one["stands_out"]} == {
        "silver"
    }
    text = home.run("changes", "gold", "--from", day(1)).out
    assert (
        "c3c3: first in run join3 of 2026-03-03 02:10:00 UTC. In that run, rows per row of orders rose from 1 to 1.25"
        in text
    )


def test_one_repeated_row_in_a_million_shows_and_so_does_a_commit_that_was_reverted(home):
    for number, (rows, code) in enumerate([(10**6, "a1a1"), (10**6 + 1, "b2b2"), (10**6, "a1a1")], 1):
        loaded = build("load", number, "shop", "orders", at=1, rows=10**6)
        home.ingest(loaded, build("join", number, "orders", "silver", rows=rows, commit=code))
    ratio = between(home, "silver", 1, 2).one("silver", "ratio")
    assert (ratio["after"]["value"], ratio["stands_out"]) == ("1.000001", True)
    code = between(home, "silver", 1, 3).one("silver", "code")
    assert [(each["value"], each["stands_out"]) for each in code["turns"]] == [("b2b2", True), ("a1a1", False)]


def test_what_happens_between_two_writes_is_not_missed(home):
    def check(success, expected):
        return checked("gold", {"assertion": "rows", "success": success, "expected": expected})

    home.ingest(
        build("sum", 1, "raw", "gold", rows=20, schema=schema("id")),
        run("test1", 3, check(True, "> 10")),
        run("test2", 27, check(False, "> 10")),
        run("test3", 51, check(True, "> 0")),
        dataset_event(52, table("gold", schema=schema("id", "net"))),
        dataset_event(75, table("gold", lifecycleStateChange=lifecycle("TRUNCATE"))),
        renamed(100, "gold", "revenue"),
    )
    passed = "pass, expecting > 10"
    assert between(home, "gold", 1, 2).differences("gold") == [
        ("checks", "changed", "rows", passed, "fail, expecting > 10")
    ]
    assert between(home, "gold", 1, 3).differences("gold") == [
        ("columns", "added", "net", None, "text"),
        ("checks", "changed", "rows", passed, "pass, expecting > 0"),
    ]
    emptied = between(home, "gold", 3, 4)
    assert ("versions", "emptied", None, None, "2026-03-04 03:00:00 UTC") in emptied.differences("gold")
    assert "rows-written" in emptied.unknown("gold")
    assert ("name", "changed", None, "gold", "revenue") in between(home, "revenue", 4, 5).differences("revenue")


def test_peoples_decisions_are_compared_as_they_stood_on_each_date(home):
    home.ingest(build("sum", 1, "raw", "gold"))
    officer = caller(home, "olga", "officer")
    first, second, steward = officer.add("Ann Lee"), officer.add("Bo Chen"), officer.add("Cy Diaz")
    officer.assign("gold", first, since=day(1))
    officer.change("gold", details=[{"field": "rules", "text": "Paid orders", "since": day(1)}])
    size = home.size()
    officer.assign("gold", second, since=day(2))
    officer.assign("gold", steward, role="steward", since=day(2))
    officer.change("gold", details=[{"field": "rules", "text": "All orders", "since": day(2)}])
    assert [each[:1] + each[3:] for each in between(home, "gold", 1, 2).differences("gold")] == [
        ("business-rules", "Paid orders", "All orders"),
        ("owners", "Ann Lee", "Bo Chen"),
        ("owners", "nobody", "Cy Diaz"),
    ]
    assert between(home, "gold", 1, 2, "--ledger-size", size).differences("gold") == []


def test_iceberg_history_gives_totals_renamed_columns_unexplained_writes_and_rollbacks(home):
    def shape(number, *names):
        fields = [{"id": n, "name": name, "type": "long", "required": False} for n, name in enumerate(names, 1)]
        return {"type": "struct", "schema-id": number, "fields": fields}

    home.ingest(run("load1", 1, "shop", "orders"))
    import_table(
        home,
        "orders",
        commit(1, 1.1, added=100, total=100, run="load1") | {"schema-id": 0},
        commit(2, 25, added=7, total=107) | {"schema-id": 1},
        log=[(1.1, 1), (25, 2), (49, 1)],
        updated=73,
        schemas=[shape(0, "id", "net"), shape(1, "id", "amount"), shape(2, "id", "net", "tax")],
        **{"current-schema-id": 2, "last-updated-ms": milliseconds(73)},
    )
    found = between(home, "orders", 1, 2)
    assert found.differences("orders", "columns", "rows") == [
        ("columns", "changed", None, "net", "amount"),
        ("rows", "changed", None, "100", "107"),
    ]
    assert [each[1] for each in found.differences("orders", "versions")] == ["changed", "unexplained"]
    assert [each[1] for each in between(home, "orders", 1, 3).differences("orders")] == ["rolled-back"]
    assert between(home, "orders", 3, 4).differences("orders") == [("columns", "added", "tax", None, "long")]


def test_a_version_that_is_not_on_record_borrows_nothing_from_one_that_is(home):
    home.ingest(
        build(
            "load", 1, "shop", "raw", at=1, rows=5, commit="a1a1", schema=schema("id"), version={"datasetVersion": "7"}
        ),
        build("sum", 1, versioned("raw", "7"), "gold"),
        build("sum", 2, versioned("raw", "8"), "gold"),
    )
    found = between(home, "gold", 1, 2)
    assert "version 8 (named by its reader; not on record)" in found.one("raw", "versions")["after"]["value"]
    assert found.unchanged("raw") == set()


def test_a_stream_that_runs_through_both_dates_is_not_called_unchanged(home):
    counted = table("clicks") | {"outputFacets": {"outputStatistics": {"rowCount": 9}}}
    home.ingest(run("flow1", 1, "topic", counted, end=100, job_facets=STREAMING))
    assert {"versions", "rows"} <= between(home, "clicks", 1, 2).unknown("clicks")


def test_a_chain_that_is_cut_short_says_so_and_calls_no_input_unchanged(home, settings):
    home.ingest(repeating_join())
    settings.CUSTODY_MAX_VERSIONS = 2
    found = between(home, "gold", 1, 2)
    assert ["cut short" in each for each in found["caveats"]] == [True, True]
    assert "inputs" in found.unknown("silver")


def recorded(name, date, *edits):
    """A real run, moved to another day under other run ids."""
    text = gzip.decompress((DATA / f"{name}.jsonl.gz").read_bytes()).decode()
    text = re.sub(r'("eventTime": ?")[\d-]{10}', rf"\g<1>{day(date)}", text)
    text = re.sub(r'("runId": ?")..', rf"\g<1>{date:02}", text)
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return text


@pytest.mark.parametrize(
    ("name", "subject", "edited", "edit"),
    [
        ("dbt-default", "shop.gold.gold_revenue", ["shop.gold.gold_revenue"], ("'completed'", "'returned'")),
        ("dbt-structured", "shop.gold.gold_revenue", ["shop.gold.gold_revenue"], ("'completed'", "'returned'")),
        # Airflow repeats the earlier tasks' SQL under the export's task.
        ("airflow", EXPORT, ["shop.silver.customers", EXPORT], ("md5(", "sha1(")),
    ],
)
def test_real_runs_differ_only_in_the_sql_that_was_edited(home, name, subject, edited, edit):
    def differing(first, last):
        found = between(home, subject, first, last)["datasets"]
        assert {each["found_in"] for each in found} == {"both"}
        return {
            (each["name"], one["aspect"])
            for each in found
            for one in each["differences"]
            if one["aspect"] != "versions"
        }

    home.run("ingest", home.file(recorded(name, 1) + recorded(name, 2) + recorded(name, 3, edit)))
    assert differing(1, 2) == set()
    assert differing(2, 3) == {(each, "sql") for each in edited}


def test_a_question_that_makes_no_sense_is_refused(home):
    home.ingest(build("sum", 1, "raw", "gold"))
    for arguments, message in [
        ((), "Name one subject"),
        (("gold",), "from which time"),
        (("gold", "--from", day(2), "--to", day(2)), "must lie before"),
        (("gold", "--from", "yesterday"), "yesterday"),
        (("glod", "--from", hour(0)), "No dataset is called"),
        (("gold", "--metric", "revenue", "--from", day(1)), "Name one subject"),
        (("--metric", "revenue", "--from", day(1)), "No metric"),
        (("--figure", "q1"), "two figures"),
        (("--figure", "q1", "--figure", "q2", "--from", day(1)), "no times"),
        (("--figure", "q1", "--figure", "q2"), "No figure"),
    ]:
        assert message in home.run("changes", *arguments, status=2).err
