import json

import pytest

from tests.support.events import NAMESPACE, checked, hour, pipeline, renamed, run, table, versioned
from tests.support.office import Caller, named
from tests.support.pdfs import text_of


@pytest.fixture
def producer(home):
    return Caller(home.token())


def send(sender, name, time, status=201, **parts):
    return sender.post("datasets/quality", status, **named(name), time=hour(time), **parts)


def unique(result):
    return [{"name": "unique", "result": result}]


def results(holder):
    return [(each["result"], each["basis"], each["stands"]) for each in holder["checks"]]


def test_the_history_gives_each_version_its_results_newest_first(home, producer, officer):
    written = versioned("gold", "v1") | {"outputFacets": {"outputStatistics": {"rowCount": 7}}}
    home.ingest(
        run("load1", 1, "raw", written),
        run("test1", 2, checked("gold", ("unique", False))),
        run("load2", 10, "raw", versioned("gold", "v2")),
    )
    for time, result in ((0, "warn"), (3, "pass"), (4, "skip"), (11, "fail")):
        send(producer, "gold", time, checks=unique(result), metrics=[{"name": "total", "value": time}])
    history = officer.get("datasets/quality", name="gold")
    new, old = history["versions"]
    assert [(each["run_id"], each["label"], each["rows"]) for each in (new, old)] == [
        ("load2", "v2", None),
        ("load1", "v1", "7"),
    ]
    assert results(new) == [("fail", "reported", True)]
    assert results(old) == [("skip", "reported", False), ("pass", "reported", True), ("fail", "reported", False)]
    assert [(each["value"], each["stands"]) for each in old["measurements"]] == [("4", True), ("3", False)]
    assert (results(history), history["truncated"]) == ([("warn", "reported", True)], False)
    assert home.evidence("gold", "--at", hour(5)).results("gold") == [("unique", "pass")]
    assert officer.get("datasets/quality", name="gold", at=hour(5))["versions"] == [old]
    short = officer.get("datasets/quality", name="gold", limit=1)
    assert (short["versions"], short["truncated"]) == ([new], True)
    assert home.show("gold")["checks"] == new["checks"]
    assert "unique: fail (reported 2026-03-01 11:00:00 UTC)" in home.run("show", "gold").out


@pytest.mark.parametrize("version", ["v1", "load1", "42"])
def test_a_result_that_names_a_version_belongs_to_it_whichever_came_first(home, producer, version):
    send(producer, "gold", 20, version=version, checks=unique("fail"))
    first = versioned("gold", "v1") | {"outputFacets": {"icebergCommitReport": {"snapshotId": 42}}}
    home.ingest(run("load1", 1, "raw", first), run("load2", 10, "raw", versioned("gold", "v2")))
    assert home.evidence("gold", "--at", hour(5)).raised("failed-check") == {"gold"}
    assert home.evidence("gold").results("gold") == []


def test_a_result_on_an_unknown_version_belongs_to_none(home, producer, officer):
    home.ingest(run("sum1", 1, "silver", "gold"), run("load1", 5, "raw", "silver"))
    send(producer, "silver", 6, version="v9", checks=unique("fail"))
    assert [home.evidence(each).results("silver") for each in ("gold", "silver")] == [[], []]
    history = officer.get("datasets/quality", name="silver")
    assert [each["unknown_version"] for each in history["checks"]] == ["v9"]
    assert history["versions"][0]["checks"] == []


def test_a_persons_result_is_declared_and_stands_beside_a_producers(home, officer):
    metrics = table("gold", dataQualityMetrics={"rowCount": 1200})
    home.ingest(pipeline(), run("test1", 3, checked("gold", ("unique", False))), run("count1", 3, metrics))
    send(officer, "gold", 4, checks=unique("pass"), metrics=[{"name": "rowCount", "value": 5}])
    evidence = home.evidence("gold")
    assert {each["basis"]: each["result"] for each in evidence["checks"]} == {"reported": "fail", "declared": "pass"}
    assert {each["basis"]: each["value"] for each in evidence["measurements"]} == {"reported": "1200", "declared": "5"}
    assert evidence.raised("failed-check") == {"gold"}
    assert "Passed declared by a person" in text_of(home.report("gold"))


def test_of_two_results_at_one_time_the_failure_stands(home, producer):
    home.ingest(pipeline())
    for result in ("pass", "fail", "warn"):
        send(producer, "gold", 4, checks=unique(result))
    assert home.evidence("gold").results("gold") == [("unique", "fail")]


def test_metrics_of_any_name_stay_exact_in_the_evidence_and_the_pdf(home, producer):
    home.ingest(pipeline())
    metrics = """[{"name": "<b>sum</b>", "column": "net", "value": 12345678901234567890123456789012.10},
        {"name": "password_nulls", "value": "-1e-7"}, {"name": "rowCount", "value": 1.2e3}]"""
    body = json.dumps(named("gold") | {"metrics": "?"}).replace('"?"', metrics)
    producer.call("POST", "datasets/quality", body, 201)
    assert {each["name"]: each["value"] for each in home.evidence("gold")["measurements"]} == {
        "<b>sum</b>": "12345678901234567890123456789012.10",
        "password_nulls": "-0.0000001",
        "rowCount": "1200",
    }
    text = text_of(home.report("gold"))
    assert "<b>sum</b> in net: 12,345,678,901,234,567,890,123,456,789,012.10" in text
    assert "password_nulls: -0.0000001" in text
    assert "1,200 rows" in text


def test_a_repeated_delivery_is_dropped_and_a_password_masked(home, producer):
    checks = [*unique("pass"), {"name": "reach", "result": "error", "actual": "postgres://etl:hunter2@db/x"}]
    first, again = send(producer, "gold", 4, checks=checks), send(producer, "gold", 4, checks=checks[::-1])
    assert (first["duplicate"], again) == (False, {"entry": first["entry"], "duplicate": True})
    shown = home.run("show", "gold", "--json").out
    assert ("hunter2" in shown, "postgres://etl:" in shown) == (False, True)


def test_only_its_producers_and_editors_send_a_datasets_results(home, officer, ana):
    home.ingest(pipeline())
    officer.assign("gold", ana.party)
    limited = Caller(home.run("token", "create", "lab", "--scope=ingest", "--dataset-namespace=s3://lab*").out.strip())
    reader, size = Caller(home.token("report", "reader")), home.size()
    for sender in (ana, limited, reader):
        send(sender, "silver", 4, 403, checks=unique("pass"))
    send(officer, "silvr", 4, 404, checks=unique("pass"))
    limited.get("datasets/quality", 403, name="gold")
    assert home.size() == size
    send(ana, "gold", 4, checks=unique("pass"))
    send(limited, table("notes", "s3://lab-1"), 4, checks=unique("pass"))
    assert [results(home.show(each)) for each in ("gold", "notes")] == [
        [("pass", "declared", True)],
        [("pass", "reported", True)],
    ]


def test_a_backdated_result_cannot_reach_the_table_that_bore_the_name_before(home, officer, ana):
    home.ingest(run("a1", 1, "raw", "gold"), run("b1", 1, "raw", "next"))
    home.ingest(renamed(5, "gold", "old"), renamed(6, "next", "gold"))
    officer.assign("gold", ana.party)
    assert "called 'next'" in send(ana, "gold", 2, 400, checks=unique("pass"))["detail"]


def test_bad_results_are_refused_by_field(home, producer):
    size = home.size()
    for parts, expected in (
        ({}, "`checks`"),
        ({"checks": unique("fine")}, "checks[0].result"),
        ({"checks": [{"name": "a", "result": "pass", "colum": "b"}]}, "checks[0].colum: There is no such field"),
        ({"checks": unique("pass"), "time": "2999-01-01"}, "`time`"),
        ({"checks": unique("pass"), "time": "yesterday"}, "time: 'yesterday' is not an ISO 8601 time"),
        ({"metrics": [{"name": "a", "value": "many"}]}, "metrics[0].value"),
        *(({"metrics": [{"name": "a", "value": each}]}, "`value`") for each in ("NaN", "1e999999999", "0e-99999")),
        ({"metrics": [{"name": "a", "value": 1}, {"name": "a", "value": 2}]}, "more than one value"),
    ):
        assert expected in producer.post("datasets/quality", 400, namespace=NAMESPACE, name="gold", **parts)["detail"]
    assert home.size() == size
