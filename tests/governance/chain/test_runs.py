import pytest

from tests.support.events import MINUTE, STREAMING, event, hour, lifecycle, owned_by, pipeline, run, table

FUTURE = "2999-01-01T00:00:00Z"


def test_a_run_is_the_sum_of_its_events(home):
    home.ingest(
        event("clean1", "COMPLETE", 1, "raw", "silver"),
        event("sum1", "START", 2, "silver", "gold"),
        event("sum1", "RUNNING", 2.1, "rates"),
        event("sum1", "COMPLETE", 2.2),
        event("sum1", "COMPLETE", 2.25),
        event("sum1", "START", 2.5),
    )
    evidence = home.evidence("gold")
    found = evidence.run("sum1")
    assert evidence.names == ["gold", "rates", "raw", "silver"]
    assert (found["state"], found["started"], found["ended"], found["entries"]) == (
        "COMPLETE",
        hour(2),
        hour(2.25),
        [3, 4, 5, 6, 7],
    )
    assert evidence.raised("conflicting-evidence") == set()


@pytest.mark.parametrize(
    ("states", "outcome"),
    [(("FAIL", "COMPLETE"), "FAIL"), (("ABORT", "COMPLETE"), "ABORT"), (("FAIL", "ABORT"), "FAIL")],
)
def test_the_worse_of_two_endings_stands_and_is_a_finding(home, states, outcome):
    home.ingest(pipeline(), [event("sum2", state, 3 + number, "other", "gold") for number, state in enumerate(states)])
    evidence = home.evidence("gold")
    assert evidence.runs == ["clean1", "sum1"]
    assert [each["run"]["state"] for each in evidence["incidents"]] == [outcome]
    assert evidence.raised("conflicting-evidence") == evidence.raised("failed-run") == {"gold"}


def test_an_open_run_is_an_attempt_and_no_failure(home):
    home.ingest(pipeline(), event("sum2", "START", 3, "other", "gold"))
    evidence = home.evidence("gold")
    assert (evidence.runs, evidence.raised("failed-run")) == (["clean1", "sum1"], set())
    assert [(each["kind"], each["run"]["state"]) for each in evidence["incidents"]] == [("attempt", "OPEN")]


def test_the_latest_facet_wins_unless_its_time_is_impossible(home):
    def said(time, commit):
        return event("load1", "COMPLETE", time, "raw", "gold", job_facets={"sourceCodeLocation": {"version": commit}})

    home.ingest(said(2, "later"), said(FUTURE, "impossible"), said(1, "earlier"), event("load1", "OTHER", 3))
    evidence = home.evidence("gold")
    assert evidence.run("load1")["authorship"]["code_version"] == "later"
    assert evidence.raised("conflicting-evidence") == {"gold"}


def test_equal_times_order_by_run_id_and_then_content(homes):
    events = [
        event(name, "COMPLETE", 1, f"from_{name}", table("gold", ownership=owned_by(owner)))
        for name, owner in (("a", "x"), ("b", "y"), ("b", "z"))
    ]
    answers = []
    for order in (events, events[::-1]):
        (home := homes()).ingest(order)
        answers.append((home.evidence("gold").runs, home.evidence("gold").owners("gold")))
    assert answers[0] == answers[1]
    assert answers[0] in ((["b"], ["y"]), (["b"], ["z"]))


def test_one_id_under_two_jobs_is_two_runs(home):
    home.ingest(run("same", 1, "salaries", "payslips", job="payroll"), run("same", 1, "orders", "gold", job="sales"))
    evidence = home.evidence("gold")
    assert (evidence.names, evidence.raised("conflicting-evidence")) == (["gold", "orders"], {"gold"})


@pytest.mark.parametrize("change", ["ALTER", "DROP"])
def test_altering_or_dropping_makes_no_version(home, change):
    home.ingest(pipeline(), run("ddl1", 3, (), table("gold", lifecycleStateChange=lifecycle(change))))
    evidence = home.evidence("gold")
    assert (evidence.runs, [each["note"] for each in evidence["incidents"]]) == (["clean1", "sum1"], [change])


def test_only_the_descendant_wrote_what_its_ancestors_repeat(home):
    home.ingest(
        run("app1", 1, "orders hr silver", "silver gold payroll", end=2),
        event("stage1", "COMPLETE", 1.6, parent="app1"),
        event("clean1", "COMPLETE", 1.2, "orders", "silver", parent="app1"),
        event("sum1", "COMPLETE", 1.4, "silver", "gold", parent="stage1"),
        event("pay1", "COMPLETE", 1.5, "hr", "payroll", parent="app1"),
    )
    evidence = home.evidence("gold")
    assert (evidence.names, evidence.runs) == (["gold", "orders", "silver"], ["clean1", "sum1"])
    assert home.trace("hr", "--downstream").names == ["hr", "payroll"]


def test_a_child_that_names_no_inputs_leaves_the_write_to_its_parent(home):
    home.ingest(run("task1", 1, "raw", "gold"), event("hook1", "COMPLETE", 1 + 5 * MINUTE, (), "gold", parent="task1"))
    assert home.evidence("gold").names == ["gold", "raw"]


def test_an_application_that_says_complete_wrote_nothing_that_its_child_failed_to(home):
    home.ingest(run("app1", 1, "raw", "gold"), event("sum1", "FAIL", 1.1, "raw", "gold", parent="app1"))
    evidence = home.evidence("gold")
    assert (evidence.runs, evidence.raised("failed-run")) == ([], {"gold"})


def test_runs_that_are_each_others_parent_end_no_walk_in_a_loop(home):
    home.ingest(run("a1", 1, "raw", "silver", parent="b1"), run("b1", 2, "silver", "gold", parent="a1"))
    assert home.evidence("gold").runs == ["a1", "b1"]


@pytest.mark.parametrize(("last", "state"), [("RUNNING", "OPEN"), ("FAIL", "FAIL")])
def test_a_streaming_run_makes_a_version_at_its_start_in_any_state(home, last, state):
    home.ingest(
        event("enrich1", "START", 0, "clicks", "events", job_facets=STREAMING),
        event("enrich1", last, 6),
        run("sum1", 24, "events", "gold"),
    )
    evidence = home.evidence("gold")
    assert (evidence.names, evidence.run("enrich1")["state"]) == (["clicks", "events", "gold"], state)
    assert [(each["kind"], each["time"]) for each in evidence.rows("versions", "events")] == [("stream", hour(0))]
    assert evidence.raised("failed-run") == ({"events"} if state == "FAIL" else set())
