import re

from governance.current.models import OwnerRule, Party, Request, System
from tests.support.events import checked, dataset_event, hour, owned_by, run, symlink, table
from tests.support.pages import assign, classify, url_of, visit
from tests.support.pdfs import text_of
from tests.support.users import add_user


def add_party(officer, name, **fields):
    visit(officer, "/admin/people/add/").submit(name=name, reason="New", **fields)
    return Party.objects.get(name=name).id


def test_the_three_owners_are_in_the_report_with_their_details_and_dates(home, officer):
    home.ingest(dataset_event(1, table("clean", ownership=owned_by("bot@example.com"))))
    zoe = add_party(officer, "Zoë Müller", title="Head of CRM", contact="zoe@example.com")
    team = add_party(officer, "Platform", kind="team")
    assign(officer, "clean", zoe, since="2026-03-02")
    assign(officer, "clean", team, role="technical")
    assign(officer, "clean", officer.party, role="steward")

    evidence = home.evidence("clean")
    assert (evidence.owners("clean"), evidence.rows("versions", "clean")[0]["owners"]) == (
        ["Zoë Müller"],
        ["bot@example.com"],
    )
    assert home.evidence("clean", "--at", "2026-03-01").owners("clean") == ["bot@example.com"]
    printed = text_of(home.report("clean"))
    for words in (
        "Owner Zoë Müller (Head of CRM), as assigned by an officer",
        "Head of CRM; zoe@example.com; assigned",
        "Steward: olga",
        "Technical owner: Platform (team)",
        "a producer names bot@example.com",
        "holds from 2026-03-02 00:00:00 UTC",
    ):
        assert words in printed


def test_a_team_and_a_rule_grant_editing_and_a_link_to_a_producers_name_does_not(home, officer):
    user = add_user(home, "dana", "owner")
    home.ingest(dataset_event(1, table("crm", ownership=owned_by("dana@example.com"))))
    visit(officer, f"/admin/people/{user.party}/").submit(known_as="Dana@example.com", reason="The same")
    assert home.show("crm")["owners"][0]["party"]["id"] == user.party
    visit(user, url_of("crm", "labels"), status=403)

    team = add_party(officer, "Sales", kind="team", members=[user.party])
    assert (
        "matches 2 datasets" in visit(officer, "/admin/rules/add/").submit(name="c*", party=team, reason="Sales").text
    )
    assert "Recorded" in classify(user, "crm", id="none").text
    assert len(visit(user, "/admin/datasets/?mine=yes").rows) == 2

    form = visit(user, url_of("crm", "labels"))
    visit(officer, f"/admin/rules/{OwnerRule.objects.get().id}/").submit(party="", reason="No longer")
    form.submit(rest="none", reason="Too late", status=403)
    assert visit(user, "/admin/datasets/?mine=yes").rows == []


def test_a_leavers_datasets_are_handed_over_in_one_step(home, officer, owner):
    successor = add_user(home, "sam", "owner")
    visit(officer, "/admin/rules/add/").submit(name="mart", role="steward", party=owner.party, reason="Hers")
    page = visit(officer, f"/admin/people/{owner.party}/hand-over/").submit(
        successor=successor.party, reason="Dana left"
    )
    assert "Handed over 2 datasets and 1 rule." in page.text
    assert [each["owners"] for each in home.show("crm")["owner_history"]] == [["dana"], ["sam"]]
    assert [each["name"] for each in home.show("mart")["stewards"]] == ["sam"]
    visit(owner, url_of("crm", "labels"), status=403)
    assert len(visit(officer, f"/admin/datasets/?party={successor.party}").rows) == 3


def test_an_officer_assigns_many_at_once(home, officer):
    visit(officer, "/admin/datasets/?needs=owner").act("owners-all").submit(party=officer.party, reason="For now")
    assert home.evidence("mart").raised("no-owner") == set()


def test_a_source_system_layer_rules_and_freshness_reach_the_report(home, officer, owner):
    fields = {
        "api_version": "v59",
        "method": "REST pull",
        "frequency": "hourly",
        "authority": "DPA of 2025",
        "country": "Ireland",
    }
    visit(owner, "/admin/sources/add/").submit(name="Example CRM", reason="Ours", **fields)
    assert home.evidence("mart").raised("unknown-origin") == {"crm"}
    visit(owner, url_of("crm", "describe")).submit(
        source_system=System.objects.get().id, layer="source", reason="Known"
    )
    page = visit(owner, url_of("clean", "describe")).submit(
        freshness="soon", reason="Known", deduplication="Latest row for each id"
    )
    assert "'soon' is no freshness limit" in page.text
    page.submit(freshness="50 minutes", layer="silver")

    evidence = home.evidence("mart")  # clean was 50 minutes old when it was read
    assert (evidence.raised("unknown-origin"), evidence.raised("stale-input")) == (set(), set())
    assert {each["rule"]: each["status"] for each in evidence["rules"]}["stale-input"] == "passed"
    visit(owner, url_of("clean", "describe")).submit(freshness="49 min", reason="Tighter")
    assert home.evidence("mart").raised("stale-input") == {"clean"}
    printed = text_of(home.report("mart"))
    for words in (
        "Example CRM API version v59 country: Ireland crm REST pull hourly DPA of 2025",
        "clean Deduplication Latest row for each id",
        "Silver layer",
    ):
        assert words in printed
    assert home.evidence("mart", "--at", hour(3)).dataset("crm")["origin"]["reconstructed"] is True


def test_a_limit_on_data_of_unknown_age_is_not_evaluated(home, owner):
    visit(owner, url_of("crm", "describe")).submit(freshness="1 day", reason="Daily")
    assert {each["rule"]: each["status"] for each in home.evidence("mart")["rules"]}["stale-input"] == "not evaluated"


def test_an_upload_and_a_dashboard_are_entered_by_hand(home, officer, owner):
    add = visit(officer, "/admin/datasets/add/")
    add.submit(name="targets.xlsx", kind="upload", reason="Mailed monthly")
    assert "Did you mean" in add.submit(name="Board", inputs="marts", reason="Typo").text
    visit(officer, "/admin/datasets/add/").submit(
        name="Board", kind="dashboard", inputs="mart", owner=owner.party, reason="Weekly"
    )
    visit(officer, url_of("mart", "inputs")).submit(inputs="targets.xlsx", reason="Pasted in")
    classify(officer, "targets.xlsx", {"more": "rep\nquota", "rest": "personal"})

    evidence = home.evidence("mart")
    assert (evidence.raised("manual-step"), evidence.labels("targets.xlsx")) == (
        {"targets.xlsx"},
        {"rep": "personal", "quota": "personal"},
    )
    assert [(each["name"], each["kind"], each["owners"]) for each in evidence["readers"]] == [
        ("Board", "dashboard", ["dana"])
    ]
    assert "already known" in visit(officer, "/admin/datasets/add/").submit(name="Board", reason="Again").text

    form = visit(officer, url_of("mart", "inputs"))
    (listed,) = re.findall(r'name="remove" value="(\w+)"', form.html)
    form.submit(remove=listed, reason="A mistake")
    assert home.evidence("Board").names == ["Board", "clean", "crm", "mart"]


def test_an_owners_new_dataset_waits_for_an_officer_to_grant_it(home, officer, owner):
    page = visit(owner, "/admin/datasets/add/").submit(
        name="Q3 slide", kind="slide", inputs="clean", reason="For the board"
    )
    assert "Waiting for an officer's approval" in page.text
    home.run("show", "Q3 slide", status=2)
    visit(officer, f"/admin/approvals/{Request.objects.get().id}/").submit(approve="yes")
    assert home.evidence("Q3 slide").owners("Q3 slide") == ["dana"]
    visit(owner, url_of("Q3 slide", "labels"))


def test_an_alias_is_confirmed_and_undone(home, officer):
    home.ingest(run("load1", 0, "landing", "CRM"))
    assert "Perhaps the same: spelling" in visit(officer, url_of("crm")).text
    page = visit(officer, url_of("crm", "aliases")).submit(other="CRM", verdict="same", reason="One table")
    assert "The same, by a person's decision" in page.text
    assert "landing" in home.evidence("mart").names
    other = ({"crm", "CRM"} - {home.show("crm")["name"]}).pop()
    visit(officer, page.url + "aliases/").submit(other=other, verdict="undo", reason="Two after all")
    assert "landing" not in home.evidence("mart").names

    home.ingest(dataset_event(1, table("mart", symlinks=symlink("old_mart", "LOCATION"))))
    visit(officer, url_of("mart", "aliases")).submit(other="old_mart", verdict="distinct", reason="A wrong link")
    assert home.show("mart")["aliases"] == []


def test_a_datasets_page_shows_its_checks_version_by_version(home, officer):
    home.ingest(run("test1", 1.5, checked("clean", ("unique", False))), run("clean2", 5, "crm", "clean"))
    home.ingest(run("test2", 6, checked("clean", ("unique", True))))
    assert "2026-03-01 05:10 UTC pass: unique 2026-03-01 01:10 UTC fail: unique" in visit(officer, url_of("clean")).text
