from audits.reports.models import Report
from audits.reports.tasks import see_through
from tests.support.events import run
from tests.support.users import add_user


def made_by(user, finish=True):
    report = user.api("POST", "/api/v1/reports", {"subject": "gold", "format": "json"}).json()
    if finish:
        see_through(Report.objects.get(id=report["id"]))
    return report["id"]


def test_what_cannot_be_asked_is_refused_with_the_cause(home):
    home.ingest(run("load1", 1, "raw", "gold"))
    olga = add_user(home, "olga", "officer")
    assert "gold" in olga.client.post("/reports/new/", {"subject": "golds", "format": "pdf"}).text
    form = olga.client.post("/reports/new/", {"subject": "gold", "format": "pdf", "at": "soon"}).context["form"]
    assert (list(form.errors), Report.objects.count()) == (["at"], 0)
    waiting, _ = made_by(olga, finish=False), made_by(olga)
    listed = olga.api("GET", "/api/v1/reports?limit=1&offset=1").json()
    assert (listed["count"], [each["id"] for each in listed["results"]]) == (2, [waiting])
