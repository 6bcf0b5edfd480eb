import gzip
import json
import re

import pytest
from django.db import OperationalError
from drf_spectacular.validation import validate_schema

from governance.access.models import Token
from governance.lineage import intake
from tests.support.events import event, pipeline
from tests.support.payloads import entries_in, events_in
from tests.support.routes import all_routes

ONE, BATCH = "/api/v1/lineage", "/api/v1/lineage/batch"
EVENT = pipeline()[0]


@pytest.fixture
def post(home, client):
    token = home.token()

    def send(path, body, **headers):
        data = body if isinstance(body, bytes | str) else json.dumps(body)
        sent = {"Authorization": f"Bearer {token}"} | {name.replace("_", "-"): value for name, value in headers.items()}
        response = client.post(path, data, "application/json", headers=sent)
        return response.status_code, response.json()

    return send


def test_an_event_is_stored_once_under_its_producer(home, post):
    assert post(ONE, EVENT) == (201, {"entry": 4, "duplicate": False})
    assert post(ONE + "/", EVENT, Accept="text/html") == (201, {"entry": 4, "duplicate": True})
    (stored,) = events_in(home)
    assert (json.loads(stored.body), stored.context) == (EVENT, {"v": 1, "via": "http", "scope": ["ingest"]})


def test_a_batch_keeps_its_good_events_and_names_each_bad_one(home, post):
    deep = json.dumps(EVENT | {"deep": "X"}).replace('"X"', "[" * 300 + "]" * 300)
    good = [json.dumps(each) for each in pipeline()]
    status, reply = post(BATCH, f'[{good[0]}, {{"job": 1}}, {deep}, 7, {", ".join(good[1:])}]')
    assert (status, reply["status"], reply["summary"]) == (
        200,
        "partial_success",
        {"received": 7, "successful": 4, "failed": 3},
    )
    assert [(each["index"], each["retriable"]) for each in reply["failed_events"]] == [
        (1, False),
        (2, False),
        (3, False),
    ]
    assert "`job`" in reply["failed_events"][0]["reason"]
    assert home.trace("gold").names == ["gold", "raw", "silver"]


def test_a_batch_that_is_all_good_is_a_success(post):
    summary = {"received": 4, "successful": 4, "failed": 0}
    reply = post(BATCH, gzip.compress(json.dumps(pipeline()).encode()), Content_Encoding="gzip")
    assert reply == (200, {"status": "success", "summary": summary, "failed_events": []})
    assert post(BATCH, [])[1]["status"] == "success"


def test_a_batch_that_is_cut_short_is_an_error_and_keeps_what_arrived(home, post):
    status, reply = post(BATCH, json.dumps(pipeline())[:-30])
    assert (status, len(events_in(home))) == (400, 3)
    assert "broken at index 3" in reply["detail"]


@pytest.mark.parametrize(
    ("path", "body", "headers", "status", "problem"),
    [
        (ONE, "{", {}, 400, "not valid JSON"),
        (ONE, "", {}, 400, "not valid JSON"),
        (ONE, [EVENT], {}, 400, "this is an array"),
        (ONE, EVENT | {"job": {"name": "x"}}, {}, 400, "`job.namespace` is missing"),
        (ONE, "[" * 100_000, {}, 400, "nested more than 200"),
        (
            ONE,
            gzip.compress(json.dumps(EVENT).encode())[:-9],
            {"Content_Encoding": "gzip"},
            400,
            "gzip data is cut short",
        ),
        (ONE, b"\x1f\x8b" + bytes(50), {"Content_Encoding": "gzip"}, 400, "gzip data is damaged"),
        (ONE, EVENT, {"Content_Encoding": "br"}, 415, "gzip or none"),
        (ONE, EVENT | {"pad": "x" * 200_000}, {}, 413, "CUSTODY_MAX_EVENT_BYTES"),
        (BATCH, EVENT, {}, 400, "must be a JSON array"),
        (BATCH, "[]" * 1000, {}, 400, "follows the end of the array"),
        (BATCH, [EVENT] * 6, {}, 413, "CUSTODY_MAX_BATCH_EVENTS"),
        (BATCH, [EVENT | {"pad": "x" * 140_000}] * 3, {}, 413, "CUSTODY_MAX_BATCH_BYTES"),
    ],
    ids=range(13),
)
def test_a_bad_request_is_refused_with_its_cause(home, post, settings, path, body, headers, status, problem):
    settings.CUSTODY_MAX_EVENT_BYTES, settings.CUSTODY_MAX_BATCH_BYTES, settings.CUSTODY_MAX_BATCH_EVENTS = (
        150_000,
        400_000,
        5,
    )
    got, reply = post(path, body, **headers)
    assert (got, events_in(home)) == (status, [])
    assert problem in reply["detail"]


def test_the_same_refusal_is_recorded_once_a_day(home, post):
    assert [post(ONE, {"hello": number})[0] for number in range(3)] == [400] * 3
    (summary,) = entries_in(home, "openlineage.refused")
    assert json.loads(summary.body)["reasons"] == {"the field `eventTime` is missing": 1}


@pytest.mark.parametrize("header", [None, "Bearer", "Bearer wrong", "Basic dXNlcg==", "Bearer é"])
def test_without_a_good_token_the_answer_is_401_and_nothing_is_recorded(home, client, header):
    response = client.post(
        ONE, json.dumps(EVENT), "application/json", headers={"Authorization": header} if header else {}
    )
    assert (response.status_code, response["WWW-Authenticate"]) == (401, 'Bearer realm="custody"')
    assert "token" in response.json()["detail"]
    assert home.size() == 1


def test_a_token_is_stored_hashed_can_be_revoked_and_is_outlived_by_its_actor(home, client):
    def send(token, number):
        body = json.dumps(event(f"load{number}", "START", 1))
        return client.post(ONE, body, "application/json", headers={"Authorization": f"Bearer {token}"}).status_code

    first, second = home.token(name="dbt"), home.token(name="dbt")
    assert (send(first, 1), send(second, 2)) == (201, 201)
    assert home.run("token", "revoke", first.split("_")[1]).out == "1 token revoked.\n"
    assert (send(first, 3), send(second, 4)) == (401, 201)
    home.run("token", "revoke", "dbt")
    assert send(second, 5) == 401
    assert len({each.actor for each in events_in(home)}) == 1
    everything = repr([list(Token.objects.values()), entries_in(home), listing := home.run("token", "list").out])
    assert first.split("_")[2] not in everything
    assert listing.count("\tdbt\tingest\t") == listing.count("revoked") == len(entries_in(home, "token.revoked")) == 2
    assert "No live token" in home.run("token", "revoke", "dbt", status=2).err


def test_overload_is_503_with_retry_after(home, client, settings, monkeypatch):
    headers = {"Authorization": f"Bearer {home.token()}"}

    def attempt():
        response = client.post(ONE, json.dumps(EVENT), "application/json", headers=headers)
        return response.status_code, response.get("Retry-After")

    settings.CUSTODY_MAX_BACKLOG = 1
    assert attempt() == (503, "5")
    home.run("rebuild")
    with monkeypatch.context() as patch:
        patch.setattr(intake, "append", lambda drafts: (_ for _ in ()).throw(OperationalError("database is locked")))
        assert attempt() == (503, "5")
    assert attempt() == (201, None)


def test_the_open_routes_answer_and_an_unknown_one_is_json(home, client):
    assert client.get("/healthz").json() == {"status": "ok"}
    assert b"Custody is running" in client.get("/").content
    missing = client.post("/api/v1/lineag")
    assert (missing.status_code, list(missing.json())) == (404, ["detail"])


def test_the_openapi_document_is_valid_and_lists_every_route(home, client):
    document = client.get("/api/v1/openapi.json").json()
    validate_schema(document)
    described = {re.sub(r"\{\w+\}", "*", path) for path in document["paths"]}
    routed = {each.shape.rstrip("/") for each in all_routes() if each.is_api}
    assert described == routed - {"/api/v1/openapi.json"} >= {ONE, BATCH}
