import json
from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from audits.register import evaluating, tasks
from audits.register.models import Finding, Sighting
from governance.access.actors import command_actor
from governance.ledger.redaction import redact
from tests.support.events import checked, dataset_event, pipeline, renamed, run, symlink, table
from tests.support.figures import define, pin, three_loads
from tests.support.findings import day, listed, waive
from tests.support.office import caller


@pytest.fixture
def clock():
    with time_machine.travel(timezone.now()) as traveller:
        yield traveller


def work(clock, **later):
    """The worker's turn, once it has rested."""
    clock.shift(timedelta(minutes=5, **later))
    tasks.evaluate_findings()


def test_the_worker_evaluates_metrics_figures_and_reported_datasets_and_writes_no_entry(home, olga, clock):
    three_loads(home)
    home.ingest(run("other1", 1, "crm", "mart"), run("aside1", 1, "x", "y"))
    define(home)
    pin(home, "--confirm")
    home.evidence("mart")
    size = home.size()
    assert olga.get("findings")["evaluated"]["unevaluated"] == 3
    for _ in range(3):
        work(clock)
    assert olga.items("findings/watched", "kind", "name", "is_current") == [
        ("dataset", "mart", True),
        ("figure", "march", True),
        ("metric", "revenue", True),
    ]
    unowned = {each["about"]["name"]: each["id"] for each in olga.get("findings", rule="no-owner")["results"]}
    assert unowned.keys() == {"raw", "gold", "revenue", "crm", "mart"}
    shared = olga.get(f"findings/{unowned['revenue']}")["raised_for"]
    assert [each["subject"]["name"] for each in shared] == ["march", "revenue"]
    page = olga.get("findings", rule="no-owner", limit=2, offset=4)
    assert (page["count"], len(page["results"])) == (5, 1)
    assert olga.get("findings", dataset=home.show("y")["id"])["evaluated"]["subjects"] == 0
    assert home.size() == size


def test_the_worker_rests_gives_way_to_ingest_and_looks_again_each_day(home, olga, clock, monkeypatch):
    def evaluated():
        return olga.items("findings/watched", "evaluated_at")[0]

    home.ingest(pipeline())
    olga.post("findings/watched", name="gold")
    work(clock)
    first = evaluated()
    with CaptureQueriesContext(connection) as idle:
        work(clock)
    assert {each["sql"].split()[0] for each in idle} == {"SELECT"}
    assert evaluated() == first
    work(clock, days=1)
    assert (second := evaluated()) > first
    olga.post("findings/watched", name="silver")
    tasks.evaluate_findings()
    with monkeypatch.context() as patch:
        patch.setattr(tasks, "backlog", lambda: tasks.BATCH_ENTRIES)
        work(clock)
    assert olga.items("findings/watched", "evaluated_at") == [second, None]
    work(clock)
    assert olga.items("findings/watched", "is_current") == [True, True]


def test_a_subject_that_crashes_keeps_its_findings_and_says_so(home, olga, monkeypatch):
    home.ingest(pipeline())
    home.run("finding", "watch", "gold")
    before = listed(home)
    home.ingest(run("sum2", 5, "silver", "gold"))
    monkeypatch.setattr(evaluating, "chain_for", lambda *_, **__: 1 / 0)
    said = home.run("finding", "list", "--json")
    assert "crashed while evaluating it (ZeroDivisionError)" in said.err
    assert json.loads(said.out) == list(before.values())
    assert olga.get("findings")["evaluated"]["failed"] == 1


def test_a_finding_is_new_when_first_raised_raised_again_or_graver(home, olga):
    def check(number, **result):
        home.ingest(run(f"test{number}", 2 + number, checked("gold", {"assertion": "unique"} | result)))
        found = listed(home)["failed-check", "gold"]
        return found["status"], found["severity"], Sighting.objects.get(finding=found["id"]).raised_at

    home.ingest(pipeline())
    home.run("finding", "watch", "gold")
    warned, failed = check(1, success=False, severity="warn"), check(2, success=False)
    still, passed, again = check(3, success=False), check(4, success=True), check(5, success=False)
    assert [each[:2] for each in (warned, failed, passed, again)] == [
        ("open", "low"),
        ("open", "high"),
        ("cleared", "high"),
        ("open", "high"),
    ]
    assert warned[2] < failed[2] == still[2] < again[2]
    caller(home, "dana", "owner").post("findings/watched", 403, name="gold", watched=False)
    home.run("finding", "unwatch", "gold")
    home.evidence("gold")
    assert {each["status"] for each in listed(home).values()} == {"unwatched"}


def test_a_finding_keeps_its_id_and_waiver_through_an_alias_a_rename_and_a_rebuild(home, olga, omar):
    home.ingest(pipeline())
    home.run("finding", "watch", "gold")
    finding = listed(home)["no-owner", "gold"]["id"]
    since = olga.get(f"findings/{finding}")["raised_for"][0]["raised_at"]
    waive(olga, omar, finding)
    home.run("finding", "assign", finding, "--to", "omar", "--due", day(3))
    home.ingest(dataset_event(3, table("gold", symlinks=symlink("a.gold"))), renamed(4, "gold", "platinum"))
    home.ingest(run("reuse1", 6, "raw", "gold"))
    home.run("rebuild")
    home.run("finding", "watch", "gold")
    found = listed(home)
    assert [found["no-owner", "platinum"][key] for key in ("id", "status", "assignee")] == [finding, "waived", "omar"]
    assert [(each["subject"]["name"], each["raised_at"]) for each in olga.get(f"findings/{finding}")["raised_for"]] == [
        ("platinum", since)
    ]
    assert found["no-owner", "gold"]["status"] == "open"
    assert home.evidence("platinum").finding("no-owner", "platinum")["status"] == "waived"
    assert home.evidence("gold").finding("no-owner", "gold")["waivers"] == []


def test_findings_on_two_names_become_one_when_the_names_do(home, olga):
    home.ingest(run("one1", 1, "a", "x"), run("two1", 1, "b", "y"))
    for name in "xy":
        home.run("finding", "watch", name)
    for name in "ab":
        home.run("finding", "comment", listed(home)["no-owner", name]["id"], f"About {name}")
    home.ingest(dataset_event(0, table("b", symlinks=symlink("a"))))
    (joined,) = [each for (rule, name), each in listed(home).items() if rule == "no-owner" and name in "ab"]
    found = olga.get(f"findings/{joined['id']}")
    assert [each["text"] for each in found["history"]] == ["About a", "About b"]
    assert [each["subject"]["name"] for each in found["raised_for"]] == ["x", "y"]


def test_what_is_redacted_leaves_the_register_at_once(home):
    home.ingest(pipeline(), run("test1", 3, checked("gold", ("kim@example.com", False)))[1])
    entry = home.size() - 1
    home.run("finding", "watch", "gold")
    since = Sighting.objects.get(finding=(finding := listed(home)["no-owner", "gold"]["id"])).raised_at
    assert any(b"kim@" in bytes(each.exact) for each in Sighting.objects.all())
    redact(command_actor(), entry, "Asked for", [])
    assert not Finding.objects.exists()
    assert not any(b"kim@" in bytes(each.exact) for each in Sighting.objects.all())
    assert listed(home)["no-owner", "gold"]["status"] == "open"
    assert Sighting.objects.get(finding=finding).raised_at == since
