import json
from contextlib import ExitStack
from datetime import UTC, date, datetime, timedelta

import pytest

from audits.reports import schedules
from audits.reports.models import Pack, Report
from governance import instants
from tests.support.drafts import work
from tests.support.events import pipeline
from tests.support.payloads import entries_in
from tests.support.processes import background, wait_for
from tests.support.users import add_user

ADD = ("schedule", "add", "Close", "--dataset", "gold")


@pytest.fixture
def fire(home, monkeypatch):
    """Sets the clock and runs the schedules. Gives the period and the `at` of each new pack."""
    home.ingest(pipeline())

    def at(time):
        monkeypatch.setattr(instants, "now", lambda: instants.instant_of(datetime.fromisoformat(time)))
        before = list(Pack.objects.values_list("id", flat=True))
        home.run("schedule", "run")
        new = Pack.objects.exclude(id__in=before).order_by("period_end")
        return [(str(each.period_end), instants.stamp(each.at)) for each in new]

    return at


def test_a_schedule_waits_for_the_closing_load_in_the_local_zone_and_catches_up(home, fire, settings):
    settings.TIME_ZONE = "Europe/Berlin"
    fire("2040-01-02T12:00Z")
    assert "the quarter to 2039-12-31, due 2040-01-04 00:00 CET" in home.run(*ADD, "--every=quarter", "--delay=3").out
    assert fire("2040-01-03T22:59:59Z") == []
    assert fire("2040-01-03T23:00Z") == [("2039-12-31", "2040-01-03T22:59:59.999999Z")]
    assert fire("2040-01-03T23:00Z") == []
    assert fire("2040-10-02T00:00Z") == [
        ("2040-03-31", "2040-04-03T21:59:59.999999Z"),
        ("2040-06-30", "2040-07-03T21:59:59.999999Z"),
    ]


@pytest.mark.parametrize(
    ("options", "ends"),
    [
        (["--every=month"], ["2040-01-31", "2040-02-29", "2040-03-31", "2040-04-30"]),
        (["--every=quarter", "--year-end=1"], ["2040-01-31", "2040-04-30"]),
        (["--every=year", "--year-end=3"], ["2040-03-31"]),
    ],
)
def test_periods_follow_the_financial_year(home, fire, options, ends):
    fire("2040-01-15T00:00Z")
    home.run(*ADD, *options, "--delay=2", "--as-of=period-end")
    assert fire("2040-05-10T00:00Z") == [(each, f"{each}T23:59:59.999999Z") for each in ends]


def test_a_pause_skips_periods_and_a_new_plan_repeats_none(home, fire):
    fire("2040-01-15T00:00Z")
    home.run(*ADD, "--every=month")
    home.run("schedule", "pause", "Close")
    assert fire("2040-03-05T00:00Z") == []
    home.run("schedule", "resume", "Close")
    assert [end for end, _ in fire("2040-04-02T00:00Z")] == ["2040-03-31"]
    home.run("schedule", "replace", *ADD[2:], "--every=quarter", "--delay=10")
    assert [end for end, _ in fire("2040-08-01T00:00Z")] == ["2040-06-30"]
    home.run("schedule", "remove", "Close")
    assert (fire("2041-01-20T00:00Z"), Pack.objects.count()) == ([], 2)
    assert [len(entries_in(home, f"schedule.{each}")) for each in ("set", "removed")] == [4, 1]


def test_a_scheduler_that_is_overtaken_or_dies_midway_fires_no_period_twice(home, fire, monkeypatch):
    fire("2040-01-15T00:00Z")
    home.run(*ADD, "--every=month")
    real_lock, real_queue = schedules.ledger_lock, schedules.queue_pack

    def dying(*arguments):
        real_queue(*arguments)
        raise SystemExit

    def overtaken():
        monkeypatch.setattr(schedules, "ledger_lock", real_lock)
        assert schedules.fire_due() == 1
        return real_lock()

    monkeypatch.setattr(schedules, "queue_pack", dying)
    assert (fire("2040-02-01T00:00Z"), Report.objects.count()) == ([], 0)
    monkeypatch.setattr(schedules, "queue_pack", real_queue)
    monkeypatch.setattr(schedules, "ledger_lock", overtaken)
    assert [end for end, _ in fire("2040-02-01T00:00Z")] == ["2040-01-31"]


def test_two_running_schedulers_make_one_pack_for_each_period(home):
    home.ingest(pipeline())
    last = datetime.now(UTC).date().replace(day=1) - timedelta(days=1)
    first = last.replace(day=1) - timedelta(days=1)
    home.run(*ADD, "--every=month", "--first", first)
    with ExitStack() as stack:
        logs = [home.path(".log") for _ in range(2)]
        for log in logs:
            stack.enter_context(background(home.environment, log, "worker"))
        wait_for(lambda: Report.objects.filter(status__in=("draft", "failed")).count() >= 2, "the drafts")
    assert home.run("schedule", "run").out == "0 packs queued.\n"
    packs = json.loads(home.run("reports", "list", "--packs", "--json").out)
    assert sorted((date.fromisoformat(each["period_end"]), each["stages"]) for each in packs) == [
        (first, {"draft": 1}),
        (last, {"draft": 1}),
    ]
    assert not any("Traceback" in each.read_text() for each in logs)


def test_a_schedule_set_by_the_api_outlasts_its_officer_and_can_seal_by_itself(home, fire):
    olga, ben = (add_user(home, each, "officer") for each in ("olga", "ben"))
    plan = {"name": "Close", "subjects": [{"name": "gold"}], "every": "year"}
    fire("2040-01-15T00:00Z")
    for change, status, problem in [
        ({"name": " "}, 400, "needs a name"),
        ({"delay_days": 91}, 400, "from 0 to 90"),
        ({"year_end": 0}, 400, "from 1 to 12"),
        ({"subjects": []}, 400, "from 1 to 200"),
        ({"subjects": [{"name": "golds"}]}, 404, "Did you mean"),
        ({"subjects": [{"kind": "figure", "name": "q1"}]}, 400, "Schedule its metric"),
    ]:
        answer = olga.api("POST", "/api/v1/schedules", {"plan": plan | change})
        assert (answer.status_code, problem in answer.json()["detail"]) == (status, True)
    assert olga.api("POST", "/api/v1/schedules", {"plan": plan, "first": "0001-01-01"}).status_code == 400
    made, twin = (olga.api("POST", "/api/v1/schedules", {"plan": plan}) for _ in range(2))
    assert (made.json()["next_due"], twin.status_code) == ("2041-01-01T00:00:00Z", 409)
    url = f"/api/v1/schedules/{made.json()['id']}"
    olga.api("PATCH", url, {"plan": plan | {"needs_sign_off": False}})
    home.run("user", "change", "olga", "--role=auditor")
    fire("2041-01-01T00:00Z")
    work()
    (pack,) = ben.api("GET", f"/api/v1/packs?schedule={made.json()['id']}").json()["results"]
    assert (pack["title"], pack["stage"]) == ("Close, year to 2040-12-31", "sealed")
    assert pack["requested_by"] == "Close (schedule)"
    assert ben.api("DELETE", url).status_code == 200
    assert ben.api("GET", "/api/v1/schedules").json() == {"count": 0, "results": []}
