import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from drf_spectacular.drainage import GENERATOR_STATS

from tests.support.events import NAMESPACE, column_lineage, dataset_event, hour, pipeline, run, schema, table
from tests.support.office import labels, named


def test_a_dataset_and_its_trace_are_what_the_commands_print(home, ana):
    name = "a/b?c=%20 &\0ü"
    home.ingest(run("load1", 1, "raw", table(name, columnLineage=column_lineage(c="raw.d"))), run("b1", 5, [name], "b"))
    shown = ana.get("datasets/show", name=name, namespace=NAMESPACE, at=hour(3))
    assert shown == home.show(name, "--at", hour(3)) | {"at": hour(3), "ledger_size": home.size()}
    assert ana.get("datasets/trace", name=name, column="c") == home.trace(name, "--column=c")
    assert ana.get("datasets/trace", name="raw", downstream="true") == home.trace("raw", "--downstream")
    assert ana.items("datasets", "name", q="A/B") == [name]
    assert "Did you mean" in ana.get("datasets/show", 404, name="RAW")["detail"]
    ana.get("datasets/show", 404, name="raw", ledger_size=1)


def test_the_list_is_paged_searched_and_filtered(home, officer, ana):
    home.ingest(pipeline(), dataset_event(1, table("gold", "s3://lake")))
    officer.assign("silver", ana.party)
    officer.label("raw", None, "special")
    page = ana.get("datasets", limit=2, offset=2)
    assert ([each["name"] for each in page["results"]], page["count"], page["pending"]) == (["raw", "silver"], 4, 0)
    assert ana.items("datasets", "namespace", "name", namespace="s3://lake") == [("s3://lake", "gold")]
    assert ana.items("datasets", "name", "owner", q="ana SILV") == [("silver", "ana")]
    assert ana.items("datasets", "name", level="special") == ["raw"]
    assert ana.get("datasets", level="unclassified")["count"] == 3
    assert "more than one namespace" in ana.get("datasets/show", 400, name="gold")["detail"]


def test_a_bad_request_names_its_fields_and_records_nothing(home, officer):
    home.ingest(dataset_event(1, table("a", schema=schema("email"))))
    size, good = home.size(), {"column": "email", "level": "personal"}
    bad = named("a") | {
        "labels": [good, good | {"column": "emial"}, good | {"category": "health"}, good | {"since": "1900-01-01"}],
        "owners": [{"party": "nobody"}],
        "details": [{"field": "freshness", "text": "soon"}],
        "inputs": {"datasets": [named("a")]},
    }
    assert officer.changes(bad, named("b"), status=400)["fields"].keys() == {
        *(
            f"changes[0].{each}"
            for each in ("labels[1]", "labels[2]", "labels[3]", "owners[0]", "details[0]", "inputs")
        ),
        "changes[1].name",
    }
    for answer, field in (
        (officer.label("a", "email", "high", 400), "changes[0].labels[0].level"),
        (officer.label("a", "email", "none", 400, sinse="2026-01-01"), "changes[0].labels[0].sinse"),
        (officer.change("a", 400, labels=[{"column": "email"}]), "changes[0].labels[0].level"),
        (officer.post("datasets/changes", 400, changes=[named("a")]), "reason"),
        (officer.call("POST", "datasets/changes?dry_run=true", "{}", 400), "dry_run"),
        (officer.call("POST", "datasets/changes", "[]", 400), "body"),
        (officer.get("datasets", 400, mien="true"), "mien"),
        (officer.get("datasets", 400, limit=1001), "limit"),
        (officer.call("GET", "datasets?q=a&q=b", status=400), "q"),
        (officer.get("datasets/show", 400, name="a", at="soon"), "at"),
    ):
        assert list(answer["fields"]) == [field]
    for body in (b"{", b'{"reason": "\xff"}', b'{"reason": "\\ud800"}', b'{"changes": ' + b"[" * 100_000):
        officer.call("POST", "datasets/changes", body, 400)
    officer.call("POST", "datasets/changes", b" " * (9 << 20), 413)
    assert "`seen`" in officer.changes(named("a") | {"labels": [good]}, status=400, seen=size + 1)["detail"]
    assert home.size() == size


def test_of_two_editors_at_once_the_second_is_told_and_nothing_is_lost(home, officer, second_officer, server):
    names = [f"t{number}" for number in range(4)]
    home.ingest([dataset_event(1, table(each, schema=schema("a", "b"))) for each in names])
    editors, barrier = {"a": officer, "b": second_officer}, Barrier(2)

    def save(name, column, seen):
        change = named(name) | {"labels": [{"column": column, "level": "personal"}]}
        body = {"changes": [change], "reason": "Reviewed", "seen": seen}
        barrier.wait()
        return server.request("POST", "/api/v1/datasets/changes", editors[column].token, json=body)

    with ThreadPoolExecutor(2) as pool:
        for name in names[:3]:
            seen = officer.get("datasets/show", name=name)["ledger_size"]
            answers = dict(zip("ab", pool.map(save, [name] * 2, "ab", [seen] * 2), strict=True))
            first, second = sorted(answers, key=lambda each: answers[each].status_code)
            assert (answers[first].status_code, answers[second].status_code) == (200, 409)
            assert f"Column “{first}”: personal" in answers[second].json()["detail"]
            assert labels(home.show(name)) == {first: "personal"}
        assert [each.status_code for each in pool.map(save, ["t3"] * 2, "ab", [None] * 2)] == [200, 200]
    assert labels(home.show("t3")) == {"a": "personal", "b": "personal"}


def test_later_decisions_leave_an_earlier_cut_alone_and_a_rebuild_changes_nothing(home, officer, ana):
    home.ingest(pipeline(), dataset_event(0, table("raw", schema=schema("email", "notes"))), run("x1", 0, "x", "y"))
    officer.assign("raw", ana.party, since=hour(0))
    ana.label("raw", "notes", "special", since=hour(0))

    def report(size):
        return home.report("gold", "--at", hour(50), "--ledger-size", size, ending=".json").read_bytes()

    def lists():
        paths = ("datasets", "columns", "suggestions", "approvals", "people", "rules", "sources")
        return [officer.get(each)["results"] for each in paths]

    before = report(early := home.size())
    officer.approve(ana.label("raw", "notes", "personal", 202, since=hour(0)))
    officer.patch(f"people/{ana.party}", name="Ana Lima")
    officer.patch("policy", review_days=1, tags={"gold": "special"})
    officer.rule("*", officer.party, since=hour(0))
    officer.alias("silver", "y", True)
    officer.change("gold", inputs={"datasets": [named("x")], "since": hour(0)})
    officer.post("sources", 201, name="CRM", reason="New")
    officer.post("datasets/quality", 201, **named("gold"), time=hour(3), checks=[{"name": "a", "result": "fail"}])
    after, listed = report(late := home.size()), lists()
    assert report(early) == before != after
    assert all(listed)
    home.run("rebuild")
    assert (report(early), report(late), lists()) == (before, after, listed)


def test_the_openapi_document_has_no_warning_and_no_loose_reference(home, client):
    GENERATOR_STATS.reset()
    response = client.get("/api/v1/openapi.json")
    assert not GENERATOR_STATS
    referred = set(re.findall(r'"#/components/schemas/([^"]+)"', response.text))
    assert {"DatasetChanges", "Classification"} <= referred <= response.json()["components"]["schemas"].keys()


@pytest.mark.parametrize("text", ["a\0b\u202e", 'password="x" https://u:p@h/?token=1', "é" * 500])
def test_odd_text_and_far_times_leave_every_entry_readable_and_every_list_whole(home, officer, text):
    home.ingest(pipeline())
    party = officer.add(text, title=text, contact=text, known_as=[text, "--password", "secret"])
    officer.post("sources", 201, name=text, authority=text, reason=text)
    officer.rule(text, party, namespace=text, reason=text)
    officer.patch("policy", tags={text: "special"}, reason=text)
    change = {
        "owners": [{"party": party, "since": "1970-01-03"}],
        "labels": [{"column": each, "level": "special"} for each in (text, "password")],
        "details": [{"field": "description", "text": text}],
    }
    officer.changes(named("gold") | change, reason=text)
    officer.label("gold", "password", "none", 202)
    results = {"checks": [{"name": text, "column": text, "result": "fail"}], "metrics": [{"name": text, "value": 1}]}
    officer.post("datasets/quality", 201, **named("gold"), **results)
    for path in ("datasets", "columns", "people"):
        officer.get(path, q=text[:200])
    assert officer.get("datasets", namespace=text, owner=text)["count"] == 0
    for at in ("0001-01-01", "9999-12-31"):
        for path in ("show", "trace", "history", "quality"):
            officer.get(f"datasets/{path}", name="gold", at=at)
    home.run("rebuild")
    counts = {"datasets": 3, "columns": 2, "approvals": 1, "people": 2, "rules": 1, "sources": 1}
    assert {each: officer.get(each)["count"] for each in counts} == counts
    assert home.evidence("gold").raised("failed-check") == {"gold"}
