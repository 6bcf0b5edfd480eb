import csv
import json
from datetime import timedelta
from io import BytesIO, StringIO
from zipfile import ZipFile

import pytest
import time_machine
from django.utils import timezone

from audits.assembly import support
from audits.export.archive import build_export
from governance.access.actors import command_actor
from governance.access.models import Account
from governance.ledger.format.leaf import Leaf
from governance.ledger.storage import entries_at
from tests.support.events import checked, hour, owned_by, pipeline, run, table
from tests.support.findings import ask, day, listed, waive
from tests.support.metadata import commit, import_table
from tests.support.office import caller
from tests.support.pdfs import attachments_of, pages_of


@pytest.fixture
def unowned(home):
    home.ingest(pipeline())
    home.run("finding", "watch", "gold")
    return listed(home)["no-owner", "silver"]["id"]


def having(user, wanted):
    return [each["id"] for each in user.call("GET", f"findings?status={wanted}")["results"]]


def status(user, finding):
    return user.get(f"findings/{finding}")["status"]


def test_a_lapsed_waiver_reopens_its_finding_with_no_worker_and_a_past_report_stays_waived(home, unowned, olga, omar):
    waiver = ask(olga, unowned, until=day(2))
    assert status(olga, unowned) == home.evidence("gold").finding("no-owner", "silver")["status"] == "open"
    omar.post(f"{waiver}/approve")
    assert having(olga, "waived") == [unowned]
    last_day, after = day(2), day(3)
    with time_machine.travel(f"{last_day}T23:59:00+00:00"):
        assert status(olga, unowned) == "waived"
    with time_machine.travel(f"{after}T00:00:01+00:00"):
        assert status(olga, unowned) == "open"
        assert unowned in having(olga, "open")
        states = [home.evidence("gold", "--at", at).finding("no-owner", "silver") for at in (hour(9), last_day, after)]
    assert [(each["status"], each["waivers"][0]["status"]) for each in states] == [
        ("open", "approved later"),
        ("waived", "in force"),
        ("open", "lapsed"),
    ]


def test_whoever_asked_cannot_approve_by_any_door_or_policy(home, unowned, olga, omar):
    home.run("policy", "set", "--second-person", "off", "--reason", "A small office")
    waiver = ask(olga, unowned)
    assert "someone else must approve" in str(olga.post(f"{waiver}/approve", 403))
    assert "already waits" in ask(omar, unowned, 409)
    assert olga.post(f"{waiver}/decline", reason="Too soon")["waivers"][0]["status"] == "withdrawn"
    omar.post(f"{waiver}/approve", 409)

    asked = home.run("finding", "waive", unowned, "--reason", "Soon retired", "--until", day(5), "--json")
    own = json.loads(asked.out)["waivers"][-1]["id"]
    assert "someone else" in home.run("finding", "approve", unowned, own, status=1).err
    namesake = caller(home, Account.objects.get(actor=command_actor().id).name, "officer")
    namesake.post(f"findings/{unowned}/waivers/{own}/approve", 403)
    assert omar.post(f"findings/{unowned}/waivers/{own}/approve")["status"] == "waived"


def test_a_second_unexplained_write_is_not_covered(home, olga, omar):
    import_table(home, "orders", commit(1, 1))
    home.run("finding", "watch", "orders")
    finding = listed(home)["unexplained-write", "orders"]["id"]
    seen = olga.get(f"findings/{finding}")["cases_digest"]
    waiver = ask(olga, finding, seen=seen)
    import_table(home, "orders", commit(1, 1), commit(2, 2))
    listed(home)
    found = omar.post(f"{waiver}/approve")
    assert found["status"] == "open"
    assert [(each["detail"][:14], bool(each["waived_until"])) for each in found["cases"]] == [
        ("The snapshot 2", False),
        ("The snapshot 1", True),
    ]
    reported = home.evidence("orders").finding("unexplained-write", "orders")
    assert (reported["status"], reported["count"], reported["waived_cases"]) == ("open", 2, 1)
    assert "cases have changed" in ask(olga, finding, 409, seen=seen)
    assert "low severity" in ask(olga, finding, 400, later_cases=True)
    waive(olga, omar, finding)
    assert status(olga, finding) == "waived"


def test_only_a_waiver_that_says_so_covers_later_cases_of_a_low_rule(home, unowned, olga, omar):
    found = listed(home)
    waive(olga, omar, found["no-check", "gold"]["id"], later_cases=True)
    waive(olga, omar, found["no-code-version", "gold"]["id"])
    home.ingest(run("sum2", 5, "silver", "gold"))
    found, evidence = listed(home), home.evidence("gold")
    for rule, expected in (("no-check", "waived"), ("no-code-version", "open")):
        assert found[rule, "gold"]["status"] == evidence.finding(rule, "gold")["status"] == expected


def test_a_revoked_waiver_ends_and_an_earlier_cut_is_unchanged(home, unowned, olga, omar):
    waiver = waive(olga, omar, unowned)
    cut = ("--at", timezone.now().isoformat(), "--ledger-size", home.size())
    before = home.evidence("gold", *cut)
    assert olga.post(f"{waiver}/revoke", reason="It feeds the accounts")["status"] == "open"
    assert home.evidence("gold").finding("no-owner", "silver")["waivers"][0]["status"] == "revoked"
    told = home.evidence("gold", *cut[:2]).finding("no-owner", "silver")["waivers"][0]
    assert (told["status"], told["ended"]["reason"]) == ("in force", "It feeds the accounts")
    home.run("rebuild")
    assert home.evidence("gold", *cut) == before
    omar.post(f"{waiver}/revoke", 409, reason="Again")


def test_bad_requests_are_refused_by_name_and_record_nothing(home, unowned, olga, omar):
    waiver, size = ask(olga, unowned, until=day(0)), home.size()
    other = listed(home)["no-owner", "gold"]["id"]
    assert "from today to two years" in ask(olga, other, 400, until=day(-1))
    assert "from today to two years" in ask(olga, other, 400, until="9999-12-31")
    assert "reason is missing" in ask(olga, other, 400, reason=" ")
    assert "no finding" in ask(olga, "nothing%00", 404)
    omar.post(waiver.replace(unowned, other) + "/approve", 404)
    assert "No person or team" in str(olga.post(f"findings/{other}/assignment", 400, assignee="nobody", due=None))
    assert "over 4,000" in str(olga.post(f"findings/{other}/comments", 400, text="x" * 4001))
    assert "not a date" in home.run("finding", "assign", other, "--due", "soon", status=2).err
    with time_machine.travel(timezone.now() + timedelta(days=1)):
        assert "has passed" in str(omar.post(f"{waiver}/approve", 409))
    assert home.size() == size


def test_the_report_prints_a_waived_finding_apart_and_holds_no_comment(home, olga, omar):
    dana = caller(home, "dana", "owner")
    source = table("raw", ownership=owned_by("Sales"))
    home.ingest(run("load1", 1, [], source), run("test1", 2, checked("raw", ("unique_id", False))))
    olga.assign("raw", dana.party)
    home.run("finding", "watch", "raw")
    found = listed(home, "--severity", "high")
    finding = found["failed-check", "raw"]["id"]
    home.run("report", "raw", "-o", home.path(".json"), "--fail-on", "high", status=1)
    dana.post(f"findings/{finding}/response", text="Two <b>test</b> rows,\nsince removed")
    dana.post(f"findings/{finding}/comments", 201, text="Between ourselves")
    olga.post(f"findings/{finding}/assignment", assignee="DANA", due=day(7))
    for each in found.values():
        waive(dana, omar, each["id"], reason="No effect on totals")

    said = home.run("report", "raw", "-o", path := home.path(".pdf"), "--fail-on", "high", "--with-payloads").out
    first, *rest = pages_of(path)
    assert f"{len(found)} waived" in said
    assert f"0 critical, 0 high, 1 medium, 2 low Also {len(found)} waived: {len(found)} high" in first
    for words in (
        "High, waived: A quality check did not pass",
        f"Waived until {day(30)} 23:59:59 UTC Asked for by dana",
        "Reason: “No effect on totals”",
        "Approved by omar",
        "Response by dana, as owner",
        "“Two <b>test</b> rows, since removed”",
        f"Assigned to dana. Due by {day(7)}.",
    ):
        assert words in " ".join(rest)
    files = attachments_of(path)
    kinds = {Leaf.decode(each["leaf"].encode()).kind for each in json.loads(files["proofs.json"])["leaves"]}
    assert {"waiver.requested", "waiver.settled", "finding.responded", "finding.assigned"} <= kinds
    assert "finding.commented" not in kinds
    assert b"ourselves" not in files["evidence.json"]
    verified = home.run("verify", path, "--key", home.keys(), "--replay").out
    assert "same evidence and findings" in verified
    assert "raw (waived)" in verified
    with ZipFile(BytesIO(build_export([path.read_bytes()], lambda text: text))) as export:
        row, waiver = (
            next(csv.DictReader(StringIO(export.read(f"tables/{each}.csv").decode("utf-8-sig"))))
            for each in ("findings", "waivers")
        )
    assert (row["Status"], row["Response"]) == ("waived", "Two <b>test</b> rows,\nsince removed")
    assert row["Response by"] == "dana, as owner"
    assert (waiver["Asked by"], waiver["Approved by"]) == ("dana", "omar")


def test_a_replay_that_discloses_all_that_was_read_still_withholds_comments(home, unowned, olga, monkeypatch):
    for part in ("comments", "response"):
        olga.post(f"findings/{unowned}/{part}", 201 if part == "comments" else 200, text="Between ourselves")
    olga.post(f"findings/{unowned}/response", text="")
    evidence = home.evidence("gold")
    assert evidence.finding("no-owner", "silver")["response"] is None
    monkeypatch.setattr(support, "NARROWING_SECONDS", 0)
    found = support.support_for(dict(evidence), {0})
    assert found.problem is None
    assert {each.kind for each in entries_at(found.entries)} & {"finding.commented", "openlineage.event"} == {
        "openlineage.event"
    }
