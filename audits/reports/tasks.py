"""The Celery tasks that make reports, and the ways to set them going."""

from audits.reports.making import make
from audits.reports.models import Report
from audits.reports.schedules import fire_due
from governance.jobs import running
from governance.site.celery import app


@app.task(name="audits.make_report")
def make_report(report_id: str) -> None:
    running.attend(Report, report_id, make)


@app.task(name="audits.sweep_reports")
def sweep_reports() -> None:
    running.sweep(Report, make_report)


@app.task(name="audits.fire_schedules")
def fire_schedules() -> None:
    """The sweep finds the reports that it queues."""
    fire_due()


def wake(report: Report) -> None:
    running.wake(make_report, report)


def see_through(report: Report) -> Report:
    return running.see_through(make_report, report)
