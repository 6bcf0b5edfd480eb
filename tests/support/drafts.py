"""Drafts and their sign-offs, by the API."""

from audits.reports import tasks
from audits.reports.models import Report


def work():
    """As a worker would, once any other's lease has run out."""
    waiting = Report.objects.filter(status__in=("queued", "running"))
    waiting.update(leased_until=None)
    for each in list(waiting.order_by("requested_at")):
        tasks.make_report(str(each.id))


def drafted(officer, subject="gold", **fields):
    state = officer.api("POST", "/api/v1/reports", {"subject": subject, "needs_sign_off": True} | fields).json()
    tasks.make_report(state["id"])
    return officer.api("GET", state["url"]).json()


def sign_off(officer, state, **fields):
    return officer.api("POST", state["url"] + "/sign-offs", {"evidence_sha256": state["evidence_sha256"]} | fields)
