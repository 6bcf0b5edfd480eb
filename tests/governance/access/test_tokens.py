import json
import re

import pytest
from django.test import Client

from tests.support.events import event
from tests.support.payloads import entries_in, events_in
from tests.support.users import add_user


def call(token, method, path, body=""):
    return Client().generic(method, path, json.dumps(body), headers={"Authorization": f"Bearer {token}"})


def send(token):
    return call(token, "POST", "/api/v1/lineage", event("load1", "START", 1))


def shown(response):
    return re.search(r"custody_\w+", response.text)[0]


def test_a_personal_token_has_its_users_current_roles_and_dies_with_them_for_good(home):
    ada = add_user(home, "ada", "admin")
    assert ada.api("GET", "/api/v1/users").status_code == 200
    home.run("user", "change", "ada", "--role", "auditor")
    assert ada.api("GET", "/api/v1/users").status_code == 403
    assert ada.api("GET", "/api/v1/me").json()["roles"] == ["auditor"]
    home.run("user", "change", "ada", "--deactivate")
    home.run("user", "change", "ada", "--activate")
    assert ada.api("GET", "/api/v1/me").status_code == 401
    assert len(entries_in(home, "token.revoked")) == 1


def test_a_user_makes_sees_and_revokes_only_their_own_tokens(home):
    ada, ben = add_user(home, "ada", "owner"), add_user(home, "ben", "admin")
    token, bens = shown(ada.client.post("/admin/tokens/personal/")), ben.token.split("_")[1]
    assert call(token, "GET", "/api/v1/me").json()["name"] == "ada"
    listing = ada.client.get("/admin/tokens/").text
    assert (token.split("_")[1] in listing, token in listing, bens in listing) == (True, False, False)
    assert {each["name"] for each in ada.api("GET", "/api/v1/tokens").json()["results"]} == {"ada"}
    assert ada.client.post(f"/admin/tokens/{bens}/revoke/").status_code == 404
    assert ada.api("DELETE", f"/api/v1/tokens/{bens}").status_code == 404
    assert ada.api("POST", "/api/v1/tokens", {"name": "dbt", "scopes": ["report"]}).status_code == 403
    assert ben.api("POST", "/api/v1/tokens", {"name": "ada", "scopes": ["user"]}).status_code == 403
    ada.client.post(f"/admin/tokens/{token.split('_')[1]}/revoke/")
    assert call(token, "GET", "/api/v1/me").status_code == 401
    assert ben.api("DELETE", f"/api/v1/tokens/{ada.token.split('_')[1]}").status_code == 204
    assert ada.api("GET", "/api/v1/me").status_code == 401


@pytest.mark.parametrize("door", ["command", "admin", "api"])
def test_a_producers_limits_are_masked_recorded_and_sent_with_its_events(home, door):
    ben, jobs, datasets = (
        add_user(home, "ben", "admin"),
        ["nightly etl", "team-*"],
        ["postgres://etl:hunter2@db.example"],
    )
    if door == "command":
        limits = [f"--job-namespace={each}" for each in jobs] + [f"--dataset-namespace={datasets[0]}"]
        token = home.run("token", "create", "dbt", "--scope=ingest", *limits).out.strip()
    elif door == "admin":
        form = {"name": "dbt", "scopes": "ingest", "job_namespaces": "\r\n".join(jobs), "dataset_namespaces": datasets}
        token = shown(ben.client.post("/admin/tokens/producer/", form))
    else:
        body = {"name": "dbt", "scopes": ["ingest"], "job_namespaces": jobs, "dataset_namespaces": datasets}
        token = ben.api("POST", "/api/v1/tokens", body).json()["token"]
    assert send(token).status_code == 201
    created = json.loads(entries_in(home, "token.created")[-1].body)
    (masked,) = created["dataset_namespaces"]
    assert (created["job_namespaces"], masked.endswith("db.example"), "hunter2" in masked) == (jobs, True, False)
    scope = ["ingest", "job-namespace:nightly etl", "job-namespace:team-*", f"dataset-namespace:{masked}"]
    assert events_in(home)[0].context["scope"] == scope
    assert "jobs in nightly etl" in home.run("token", "list").out


def test_an_event_from_a_limited_token_is_kept_again_from_a_wider_one(home):
    narrow = home.run("token", "create", "dbt", "--scope=ingest", "--job-namespace=other").out.strip()
    tokens = [narrow, narrow, home.token(name="dbt"), home.token(name="dbt")]
    assert [send(each).json()["duplicate"] for each in tokens] == [False, True, False, True]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--scope=user"], "no active user 'dbt'"),
        (["--scope=user", "--scope=ingest"], "`user` alone"),
        (["--scope=report", "--job-namespace=etl"], "need the scope `ingest`"),
        (["--scope=ingest", "--job-namespace=a\udcffb"], "printable"),
        (["--scope=ingest", *(f"--job-namespace={number}" for number in range(101))], "100 namespaces"),
    ],
)
def test_a_token_that_makes_no_sense_is_refused_with_the_cause(home, options, cause):
    assert cause in home.run("token", "create", "dbt", *options, status=2).err
    assert home.run("token", "list").out == ""
