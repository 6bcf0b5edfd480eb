import json
from datetime import timedelta

import pytest
import time_machine
from django.test import Client
from django.utils import timezone

from audits.overview.inspections import inspect_ledger
from audits.overview.models import LedgerInspection
from governance.tasks import send_checkpoints
from tests.support.events import owned_by, run, table
from tests.support.pages import visit
from tests.support.users import add_user

MARKUP = '<img src=x onerror="alert(1)">'


@pytest.fixture
def officer(home):
    return add_user(home, "olga", "officer")


def send(token, event):
    headers = {"Authorization": f"Bearer {token}"}
    return Client().post("/api/v1/lineage", json.dumps(event), "application/json", headers=headers).status_code


def verify(officer):
    visit(officer, "/").submit()
    assert officer.api("POST", "/api/v1/ledger/inspections").status_code == 202
    (job,) = LedgerInspection.objects.filter(finished_at=None)
    assert "A check is under way" in visit(officer, "/").text
    inspect_ledger(str(job.id))
    return visit(officer, "/").text


def test_each_role_sees_only_its_own_panels(home, officer):
    home.ingest(run("load", 1, "crm", "mart"))
    home.report("mart", ending=".json")
    seen = {role: visit(add_user(home, role, role), "/").text for role in ("owner", "auditor", "admin")}
    seen |= {"officer": visit(officer, "/").text, "nobody": Client().get("/").content.decode()}
    assert {role for role, text in seen.items() if "Coverage" in text} == {"owner", "officer"}
    assert {role for role, text in seen.items() if "mart" in text} == {"officer"}
    assert "No report has been released to you" in seen["auditor"]


def test_coverage_counts_owners_and_labels(home, officer):
    home.ingest(run("load", 1, ["crm", "erp"], table("mart", ownership=owned_by("Finance"))))
    text = visit(officer, "/").text
    assert "Datasets with an owner 1 of 3 Datasets with a label 0 of 3" in text
    assert "2 without an owner" in text


def test_a_producer_is_silent_after_two_days_until_it_speaks_or_its_token_is_revoked(home, officer):
    def silent():
        return [each["sender"] for each in officer.api("GET", "/api/v1/overview").json()["producers"]["silent"]]

    tokens = {name: home.token(name=name) for name in ("airflow", "spark", "retired")}
    home.ingest(run("by-file", 1, "a", "b"))
    for name, token in tokens.items():
        assert send(token, run(name, 1, "a", "b")[-1] | {"producer": f"https://example.com/{MARKUP}"}) == 201
    listed = home.run("token", "list").out.splitlines()
    home.run("token", "revoke", next(line.split()[0] for line in listed if "retired" in line))
    with time_machine.travel(timezone.now() + timedelta(hours=47)):
        assert silent() == []
    with time_machine.travel(timezone.now() + timedelta(hours=49)):
        assert (
            send(tokens["spark"], run("again", 2, "a", "b")[-1] | {"producer": f"https://example.com/{MARKUP}"}) == 201
        )
        assert silent() == ["airflow"]
        page = visit(add_user(home, "dana", "owner"), "/")
        assert MARKUP in page.text
        assert MARKUP not in page.html


def test_refused_events_are_counted_with_their_sender_and_reason(home, officer):
    assert send(home.token(name="airflow"), {"eventTime": "soon"}) == 400
    (delivery,) = officer.api("GET", "/api/v1/overview").json()["refused"]["latest"]
    (reason,) = delivery["reasons"]
    text = visit(officer, "/").text
    assert "1 in the last 30 days" in text
    assert "airflow" in text
    assert f"1 × {reason}" in text


def test_an_officer_verifies_the_ledger_and_is_told_of_a_changed_entry(home, officer):
    assert "Not yet from this site" in visit(officer, "/").text
    assert f"Consistent The first {home.size()} entries" in verify(officer)
    home.tamper("UPDATE ledger_entry SET kind = 'x.y' WHERE \"index\" = 1")
    text = verify(officer)
    assert "Failed" in text
    assert "Consistent" not in text


def test_an_officer_with_no_terminal_gets_the_keys_and_hands_a_checkpoint_over(home, officer):
    home.ingest(run("load", 1, "crm", "mart"))
    assert 'href="/ledger/"' in visit(officer, "/").html
    page = visit(officer, "/ledger/")
    assert ("An administrator sets where" in page.text, "/admin/anchor-targets/" in page.html) == (True, False)
    keys = officer.client.get("/ledger/keys.json").text
    assert keys == home.run("key").out
    assert json.loads(keys) == officer.api("GET", "/api/v1/ledger/keys").json()
    held, size = officer.client.post("/ledger/", {"holder": MARKUP}).text, home.size()
    assert f"said to have been given to {MARKUP}" in visit(officer, "/ledger/").text
    assert officer.api("POST", "/api/v1/ledger/checkpoints", {"holder": "a\x00"}).status_code == 400
    plain = officer.api("POST", "/api/v1/ledger/checkpoints").json()["checkpoint"]
    assert (plain, home.size()) == (home.run("ledger", "checkpoint").out, size)
    home.run("ledger", "verify", "--checkpoint", home.file(held, ".txt"))


def test_a_target_that_fails_shows_on_the_home_page_and_leads_an_administrator_to_it(home, tmp_path_factory):
    both = add_user(home, "ada", "officer", "admin")
    home.run("anchor", "add", "vault", "--folder", tmp_path_factory.mktemp("outside") / "gone")
    assert "sending failed" not in visit(both, "/").text
    send_checkpoints()
    assert "The last sending failed for vault" in visit(both, "/").text
    page = visit(both, "/ledger/")
    assert ("Never Failing" in page.text, "/admin/anchor-targets/" in page.html) == (True, True)
