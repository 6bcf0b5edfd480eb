import json

import pytest

from governance.access.actors import command_actor
from governance.lineage.names import Name
from governance.provenance.acts import Label
from governance.stewardship.changes import Change
from governance.stewardship.deciding import decide
from tests.support.events import NAMESPACE, dataset_event, hour, run, schema, symlink, table
from tests.support.office import days_ahead, labels, named
from tests.support.pages import visit
from tests.support.payloads import entries_in
from tests.support.users import Member

SPECIAL = {"notes": "special"}


@pytest.fixture(autouse=True)
def _tables(home, officer, ana):
    home.ingest(run("load1", 1, [], [table(each, schema=schema("notes")) for each in "ab"]))
    officer.rule("*", ana.party)
    ana.post("columns/changes", label={"column": "NOTES", "level": "special", "since": hour(10)}, reason="Health")


def test_a_lowering_waits_for_an_officer_and_the_report_says_who_decided(home, officer, ana):
    asked = ana.label("a", "notes", "personal", 202)
    request = asked["waiting"][0]["request"]
    assert (asked["applied"], labels(home.show("a"))) == ([], SPECIAL)
    assert ana.label("a", "notes", "personal", 202) == asked
    assert ana.get("datasets/history", name="a")["waiting"] == officer.items("approvals", "id") == [request]
    read = officer.get(f"approvals/{request}")
    assert (read["asked_by"], read["changes"][0]["statements"][0]["text"]) == ("ana", "Column “notes”: personal")
    assert officer.approve(asked)["settled"]["by"] == "olga"
    dataset = home.evidence("a").dataset("a")
    assert [(each["level"], each["approval"]) for each in dataset["classifications"]] == [("personal", "approved")]
    assert [(each["by"], each["approved_by"]) for each in dataset["decisions"]] == [("ana", None), ("ana", "olga")]
    assert labels(home.show("a", "--at", hour(11))) == SPECIAL
    assert "already approved by olga" in officer.approve(asked, 409)["detail"]
    assert officer.call("GET", "approvals?status=waiting")["count"] == 0


def test_a_lowering_waits_by_every_route(home, officer, ana):
    none = {"column": "notes", "level": "none"}
    for series in (
        [none | {"level": None}],
        [none | {"column": "Notes"}],
        [none | {"since": hour(5)}],
        [none | {"since": days_ahead(9)}],
        [none | {"since": hour(11)}, none | {"level": "special", "since": hour(12)}],
        [none | {"level": "criminal"}, none | {"level": "special", "since": days_ahead(9)}],
    ):
        assert ana.changes(named("a") | {"labels": series}, status=202, new_columns=True)["applied"] == []
    officer.post("columns/changes", 202, label=none, mine=False, reason="None")
    assert [labels(home.show("a", "--at", each)) for each in (hour(11.5), days_ahead(10))] == [SPECIAL] * 2


def test_a_level_that_is_dated_ahead_is_not_cancelled_alone(home, ana):
    ana.label("a", "notes", "criminal", since=days_ahead(9))
    ana.label("a", "notes", "special", 202)
    assert labels(home.show("a", "--at", days_ahead(10))) == {"notes": "criminal"}


@pytest.mark.parametrize("by_symlink", [True, False])
def test_parting_names_waits_and_joining_them_lowers_nothing(home, officer, ana, by_symlink):
    home.ingest(dataset_event(1, table("copy", schema=schema("notes"))))
    ana.label("copy", "notes", "none")
    if by_symlink:
        home.ingest(dataset_event(2, table("copy", symlinks=symlink("a"))))
    else:
        ana.alias("copy", "a", True)
    asked = ana.alias("copy", "a", False if by_symlink else None, 202)
    assert labels(home.show("copy")) == SPECIAL
    officer.approve(asked)
    assert (labels(home.show("copy")), labels(home.show("a"))) == ({"notes": "none"}, SPECIAL)


def test_a_bulk_lowering_is_one_request_and_the_rest_takes_effect(home, officer, ana):
    said = [{"column": "notes", "level": "none"}, {"column": None, "level": "personal"}]
    asked = ana.changes(*(named(each) | {"labels": said} for each in "ab"), status=202)
    assert asked["summary"] == (
        "Recorded 2 changes to 2 datasets. Waiting for an officer's approval: 2 changes to 2 datasets."
    )
    assert officer.get("approvals")["count"] == 1
    officer.approve(asked)
    assert [labels(home.show(each)) for each in "ab"] == [{None: "personal", "notes": "none"}] * 2


def test_nobody_approves_their_own(home, officer, second_officer):
    asked = officer.label("a", "notes", "none", 202)
    assert "someone else" in officer.approve(asked, 403)["detail"]
    second_officer.approve(asked)


def test_an_overtaken_request_cannot_be_approved_and_can_be_made_again(home, officer, ana):
    asked = ana.post("columns/changes", 202, label={"column": "notes", "level": "none"}, reason="None")
    ana.label("b", "notes", "criminal")
    assert "'b' has changed" in officer.approve(asked, 409)["detail"]
    assert labels(home.show("a")) == SPECIAL
    officer.approve(ana.label("a", "notes", "none", 202))
    assert (labels(home.show("a")), labels(home.show("b"))) == ({"notes": "none"}, {"notes": "criminal"})


def test_a_request_is_declined_or_withdrawn_with_a_reason(home, officer, ana):
    for who, status in ((officer, "declined"), (ana, "withdrawn")):
        asked = ana.label("a", "notes", "none", 202)
        path = f"approvals/{asked['waiting'][0]['request']}/decline"
        who.post(path, 400)
        settled = who.post(path, reason="Still health data")
        assert (settled["status"], settled["settled"]["reason"]) == (status, "Still health data")
        officer.approve(asked, 409)
    officer.get("approvals/0123", 404)
    assert labels(home.show("a")) == SPECIAL


def test_with_the_switch_off_a_lowering_is_self_approved(home, officer, ana):
    officer.patch("policy", second_person=False)
    assert entries_in(home)[-1].kind == "policy.changed"
    ana.label("a", "notes", "none")
    officer.patch("policy", second_person=True)
    dataset = home.evidence("a").dataset("a")
    assert (dataset["classifications"][0]["approval"], dataset["decisions"][-1]["self_approved"]) == (
        "self-approved",
        True,
    )
    ana.label("b", "notes", "none", 202)


def test_the_command_settles_others_requests_and_its_own_only_by_policy(home, ana):
    theirs = ana.label("a", "notes", "none", 202)["waiting"][0]["request"]
    change = Change(Name(NAMESPACE, "b"), [Label(column="notes", level="none")])
    own = decide(command_actor(), [change], reason="Clear\x1b[2J").waiting[0].request
    listed = home.run("approval", "list").out
    assert all(each in listed for each in (theirs, own, "asked by ana", "Column “notes”: not personal", "[U+001B]"))
    assert "someone else" in home.run("approval", "approve", own, status=1).err
    home.run("approval", "approve", "nothing", status=2)
    assert "approved" in home.run("approval", "approve", theirs).out
    home.run("policy", "set", "--second-person=off", "--reason=A team of one")
    home.run("approval", "approve", own)
    assert [home.show(each)["classifications"][0]["approval"] for each in "ab"] == ["approved", "self-approved"]
    assert json.loads(home.run("approval", "list", "--json").out) == []


def test_the_command_declines(home, ana):
    request = ana.label("a", "notes", "none", 202)["waiting"][0]["request"]
    home.run("approval", "decline", request, status=2)
    home.run("approval", "decline", request, "--reason=Still health data")
    assert (ana.items("approvals", "status"), labels(home.show("a"))) == (["declined"], SPECIAL)


def test_a_label_stays_with_a_column_whose_case_changes(home, officer, ana):
    home.ingest(dataset_event(2, table("a", schema=schema("NOTES"))))
    page = Member(home, "ana").client.get(f"/admin/datasets/{officer.items('datasets', 'id')[0]}/labels/").text
    assert ("level of notes" in page, "level of NOTES" in page, '"special" selected' in page) == (False, True, True)
    officer.approve(ana.label("a", "NOTES", "none", 202))
    assert labels(home.show("a")) == {"notes": "none"}


def test_an_officer_is_shown_each_level_that_a_request_would_replace(home, ana):
    ana.label("a", "notes", "criminal", since=days_ahead(9))
    request = ana.label("a", "notes", "special", 202)["waiting"][0]["request"]
    assert "special, then criminal" in visit(Member(home, "olga"), f"/admin/approvals/{request}/").text
