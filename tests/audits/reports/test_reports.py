import hashlib
import json
from datetime import timedelta

import pytest
from django.conf import settings as configured
from django.utils import timezone

from audits.reports import making, tasks
from audits.reports.models import Report
from governance.jobs import leases
from tests.support.events import hour, pipeline, run
from tests.support.payloads import entries_in
from tests.support.pdfs import attached, pages_of
from tests.support.processes import wait_for

REPORTS = "/api/v1/reports"


@pytest.fixture
def api(home, client):
    home.ingest(pipeline())
    token = home.token("report", "officer")

    def call(path=REPORTS, body=None, token=token):
        data = "" if body is None else json.dumps(body)
        return client.generic(
            "GET" if body is None else "POST", path, data, headers={"Authorization": f"Bearer {token}"}
        )

    return call


def test_a_report_is_requested_made_by_the_worker_and_downloaded(home, server):
    home.ingest(pipeline())
    token = home.token("report", "officer")
    accepted = server.request("POST", REPORTS, token, json={"subject": "gold", "at": "2026-03-01", "purpose": "Audit"})
    assert (accepted.status_code, accepted.json()["download_url"]) == (202, None)

    def finished():
        state = server.request("GET", accepted.headers["Location"], token).json()
        return state["status"] in ("done", "failed") and state

    state = wait_for(finished, "the report")
    assert (state["status"], state["at"], state["findings"]["high"]) == ("done", "2026-03-01T23:59:59.999999Z", 4)
    download = server.request("GET", state["download_url"], token)
    assert (download.headers["Content-Type"], hashlib.sha256(download.content).hexdigest()) == (
        "application/pdf",
        state["sha256"],
    )
    report = home.file(download.content, ".pdf")
    assert "Result: verified" in home.run("verify", report, "--key", home.keys()).out
    assert "Requested by officer (API token) Purpose Audit" in pages_of(report)[0]
    recorded = [
        json.loads(each.body)["sha256"]
        for kind in ("report.issued", "report.downloaded")
        for each in entries_in(home, kind)
    ]
    assert recorded == [state["sha256"]] * 2
    assert "Traceback" not in server.log.read_text()


@pytest.mark.skipif(not configured.BROKER, reason="CUSTODY_TEST_BROKER_URL is unset")
def test_with_a_broker_the_command_has_a_worker_make_the_report(home):
    home.ingest(pipeline())
    with home.workers(scheduler=False, CUSTODY_ORGANISATION="Made by the worker") as broker:

        def made_by_worker():  # until the worker has started, the command loses patience and does it itself
            home.spawn("report", "gold", "-o", "report.pdf", **broker)
            return attached(home.scratch / "report.pdf", "issue.json")["organisation"]

        assert wait_for(made_by_worker, "the worker") == "Made by the worker"


def test_the_cut_is_fixed_when_the_report_is_asked_for(home, api):
    state = api(body={"subject": "gold", "format": "json"}).json()
    assert api(state["url"] + "/download").status_code == 409
    home.ingest(run("sum2", 5, "other", "gold"))
    tasks.make_report(state["id"])
    response = api(api(state["url"]).json()["download_url"])
    evidence = json.loads(response.getvalue())
    assert (evidence["ledger"]["size"], [each["run_id"] for each in evidence["runs"]]) == (
        state["ledger_size"],
        ["clean1", "sum1"],
    )


def test_a_token_reaches_only_its_own_producers_reports(home, api):
    state = api(body={"subject": "gold"}).json()
    tasks.make_report(state["id"])
    other = home.token("report", "someone else")
    assert [api(state["url"] + tail, token=other).status_code for tail in ("", "/download")] == [404, 404]
    assert api(body={"subject": "gold", "supersedes": state["id"]}, token=other).status_code == 400


@pytest.mark.parametrize(
    ("body", "status", "problem"),
    [
        ({}, 400, "Name one subject"),
        ([], 400, "must be a JSON object"),
        ({"subject": 7}, 400, "subject: Expected a string"),
        ({"subject": "glod\x00"}, 404, "No dataset is called"),
        ({"subject": "gold", "at": "soon"}, 400, "at: 'soon' is not an ISO 8601 time"),
        ({"subject": "gold", "as_of": "2026-01-01"}, 400, "as_of: There is no such field"),
        ({"subject": "gold", "ledger_size": 10**30}, 400, "ledger size must be"),
        ({"subject": "gold", "at": hour(1), "since": hour(2)}, 400, "`since` is later"),
        ({"subject": "gold", "format": "json", "with_payloads": True}, 400, "only be attached to a PDF"),
        ({"subject": "x" * 2_000_000}, 413, "The body is over"),
    ],
)
def test_a_bad_request_names_its_cause_and_queues_nothing(api, body, status, problem):
    response = api(body=body)
    assert (response.status_code, Report.objects.count()) == (status, 0)
    assert problem in response.json()["detail"]


def test_too_many_waiting_reports_is_503(api, settings):
    settings.CUSTODY_MAX_WAITING_REPORTS = 2
    assert [api(body={"subject": "gold"}).status_code for _ in range(3)] == [202, 202, 503]


def expire_leases():
    Report.objects.update(leased_until=timezone.now() - timedelta(seconds=1))


def test_a_report_whose_worker_stalled_is_taken_over_and_issued_once(home, api):
    report_id = api(body={"subject": "gold"}).json()["id"]
    stalled = leases.claim(Report, report_id)
    tasks.make_report(report_id)
    assert Report.objects.get().status == "running", "a live lease keeps other workers off"
    expire_leases()
    tasks.make_report(report_id)
    making.make(stalled)
    tasks.make_report(report_id)
    (issued,), (file,) = entries_in(home, "report.issued"), (home.folder / "reports").iterdir()
    assert (
        json.loads(issued.body)["sha256"]
        == Report.objects.get().sha256
        == hashlib.sha256(file.read_bytes()).hexdigest()
    )


def test_a_report_that_keeps_killing_its_worker_fails_and_says_so(api):
    state = api(body={"subject": "gold"}).json()
    for _ in range(leases.MAX_ATTEMPTS + 1):
        leases.claim(Report, state["id"])
        expire_leases()
    state = api(state["url"]).json()
    assert (state["status"], "never finished" in state["error"]) == ("failed", True)


def test_a_stored_report_that_was_changed_is_not_handed_out(home, api):
    state = api(body={"subject": "gold"}).json()
    tasks.make_report(state["id"])
    (file,) = (home.folder / "reports").iterdir()
    assert file.stat().st_mode & 0o777 == 0o600
    file.write_bytes(file.read_bytes() + b" ")
    assert (api(state["url"] + "/download").status_code, entries_in(home, "report.downloaded")) == (503, [])


@pytest.mark.parametrize(("severity", "status"), [("critical", 0), ("high", 1), ("low", 1)])
def test_findings_change_the_exit_status_only_with_fail_on(home, severity, status):
    home.ingest(pipeline())
    home.run("report", "gold", "-o", path := home.path(".json"), "--fail-on", severity, status=status)
    assert json.loads(path.read_text())["format"] == "custody-evidence/1"


@pytest.mark.parametrize(
    ("output", "problem"), [("report.txt", "must end in .pdf or .json"), ("missing/report.pdf", "can't be written")]
)
def test_a_bad_output_is_refused_before_anything_is_issued(home, output, problem):
    home.ingest(pipeline())
    assert problem in home.run("report", "gold", "-o", home.scratch / output, status=2).err
    assert Report.objects.count() == 0


def test_a_report_names_the_one_that_it_supersedes(home):
    home.ingest(pipeline())
    first = attached(home.report("gold"), "issue.json")["report_id"]
    assert f"Supersedes {first}" in pages_of(home.report("gold", "--supersedes", first))[0]
