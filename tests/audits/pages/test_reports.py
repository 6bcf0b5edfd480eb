import json

from audits.reports.models import Report
from audits.reports.tasks import see_through
from tests.support.events import run
from tests.support.payloads import entries_in
from tests.support.users import add_user


def made_by(user, finish=True):
    report = user.api("POST", "/api/v1/reports", {"subject": "gold", "format": "json"}).json()
    if finish:
        see_through(Report.objects.get(id=report["id"]))
    return report["id"]


def doors_to(user, report):
    """The statuses of its page and its file in the site and the API, and whether each lists it."""
    paths = [f"/reports/{report}/", f"/reports/{report}/download/"]
    answers = [user.client.get(path) for path in paths]
    answers += [user.api("GET", "/api/v1" + path.rstrip("/")) for path in paths]
    for each in answers:
        each.getvalue()
    lists = [user.client.get("/reports/"), user.api("GET", "/api/v1/reports")]
    return {each.status_code for each in answers}, {report in each.text for each in lists}


def test_an_auditor_has_a_report_only_while_it_is_released_to_them(home):
    home.ingest(run("load1", 1, "raw", "gold"))
    olga, other, aud, rival = (
        add_user(home, n, r) for n, r in zip("abcd", ["officer"] * 2 + ["auditor"] * 2, strict=True)
    )
    report, shut, opened = made_by(olga), ({404}, {False}), ({200}, {True})
    assert (doors_to(other, report), doors_to(aud, report)) == (opened, shut)
    for _ in range(2):
        assert other.api("POST", f"/api/v1/reports/{report}/releases", {"auditor": aud.name}).status_code == 200
    assert (doors_to(aud, report), doors_to(rival, report)) == (opened, shut)
    other.api("POST", f"/api/v1/reports/{report}/withdrawals", {"auditor": aud.name})
    assert doors_to(aud, report) == shut
    for kind in ("report.released", "report.withdrawn"):
        (entry,) = entries_in(home, kind)
        assert (entry.actor, json.loads(entry.body)["auditor"]) == (other.actor, aud.actor)
    home.run("user", "change", olga.name, "--role=auditor")
    assert doors_to(olga, report) == shut


def test_what_cannot_be_asked_or_released_is_refused_with_the_cause(home):
    home.ingest(run("load1", 1, "raw", "gold"))
    olga, _ = add_user(home, "olga", "officer"), add_user(home, "aud", "auditor")
    assert "gold" in olga.client.post("/reports/new/", {"subject": "golds", "format": "pdf"}).text
    form = olga.client.post("/reports/new/", {"subject": "gold", "format": "pdf", "at": "soon"}).context["form"]
    assert (list(form.errors), Report.objects.count()) == (["at"], 0)
    waiting, done = made_by(olga, finish=False), made_by(olga)
    for path, name, status in [
        (f"{waiting}/releases", "aud", 409),
        (f"{done}/releases", "olga", 400),
        (f"{done}/withdrawals", "aud", 400),
    ]:
        assert olga.api("POST", f"/api/v1/reports/{path}", {"auditor": name}).status_code == status
    listed = olga.api("GET", "/api/v1/reports?limit=1&offset=1").json()
    assert (listed["count"], [each["id"] for each in listed["results"]]) == (2, [waiting])
