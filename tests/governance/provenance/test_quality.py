import pytest

from tests.support.events import DBT_TEST, VIEW, checked, dataset_event, event, hour, pipeline, run, table, versioned


def test_a_check_belongs_to_the_version_that_it_read_even_if_it_ran_after_the_cut(home):
    home.ingest(
        pipeline(),
        run("test1", 3, checked("silver", ("not_null", False))),
        run("clean2", 25, "raw", "silver"),
        run("test2", 26, checked("silver", ("not_null", True))),
        run("sum2", 27, "silver", "gold"),
    )
    then, now = home.evidence("gold", "--at", hour(2.5)), home.evidence("gold")
    assert (then.results("silver"), then.raised("failed-check")) == ([("not_null", "fail")], {"silver"})
    assert (now.results("silver"), now.raised("failed-check"), now.raised("no-check")) == (
        [("not_null", "pass")],
        set(),
        {"gold"},
    )


def test_a_check_that_names_its_version_belongs_to_that_one(home):
    home.ingest(
        run("load1", 1, "raw", versioned("gold", "v1")),
        run("load2", 2, "raw", versioned("gold", "v2")),
        run("test1", 3, checked("gold", ("unique", False), version={"datasetVersion": "v1"})),
    )
    assert [home.evidence("gold", "--at", hour(time)).results("gold") for time in (1.5, 4)] == [
        [("unique", "fail")],
        [],
    ]


def test_a_check_on_an_output_belongs_to_the_version_that_was_written(home):
    failing = {"assertions": [{"assertion": "unique", "success": False}]}
    home.ingest(run("load1", 1, "raw", "gold"), run("load2", 2, "raw", table("gold", dataQualityAssertions=failing)))
    assert [home.evidence("gold", "--at", hour(time)).results("gold") for time in (1.5, 4)] == [
        [],
        [("unique", "fail")],
    ]


def test_a_later_result_replaces_an_earlier_one_but_skip_and_error_replace_nothing(home):
    statuses = ["fail", "pass", "skip", "error"]
    tests = [
        event(f"test{n}", "FAIL", 3 + n, checked("gold", {"assertion": "a", "success": False, "status": s}))
        for n, s in enumerate(statuses)
    ]
    home.ingest(pipeline(), tests)
    evidence = home.evidence("gold")
    assert (evidence.results("gold"), evidence.raised("failed-check")) == ([("a", "pass")], set())
    assert evidence.results("gold", "check_log") == [("a", "error"), ("a", "fail"), ("a", "skip")]


def test_unnamed_checks_in_one_run_do_not_replace_each_other(home):
    home.ingest(pipeline(), run("test1", 3, checked("gold", ("between", False), ("between", True))))
    assert home.evidence("gold").results("gold") == [("between", "fail"), ("between", "pass")]


@pytest.mark.parametrize(
    ("assertion", "state", "job_facets", "result"),
    [
        ({"severity": "WARN", "params": {}, "actual": "1"}, "COMPLETE", DBT_TEST, "warn"),
        ({"params": {}, "actual": "1"}, "FAIL", DBT_TEST, "fail"),
        ({"params": {}}, "FAIL", DBT_TEST, "skip"),
        ({"params": {}, "actual": "0"}, "ABORT", DBT_TEST, "skip"),
        ({}, "FAIL", DBT_TEST, "fail"),
        ({"params": {}}, "ABORT", {}, "fail"),
    ],
)
def test_only_dbts_way_of_sending_a_skip_is_taken_for_one(home, assertion, state, job_facets, result):
    sent = checked("gold", {"assertion": "a", "success": False, **assertion})
    home.ingest(pipeline(), event("test1", state, 3, sent, job_facets=job_facets))
    evidence = home.evidence("gold")
    assert evidence.results("gold") == [("a", result)]
    assert ("gold" in evidence.raised("no-check")) == (result == "skip")


@pytest.mark.parametrize("setup", [[], run("define1", 0, "raw", table("silver", datasetType=VIEW))])
def test_on_a_view_or_a_source_the_result_nearest_to_the_read_counts(home, setup):
    results = {1: True, 11: False, 30: True}
    tests = [
        event(f"test{time}", "COMPLETE", time, checked("silver", ("a", passed))) for time, passed in results.items()
    ]
    home.ingest(setup, tests, run("sum1", 10, "silver", "gold"))
    assert home.evidence("gold").results("silver") == [("a", "fail")]


def test_the_test_facet_counts_only_where_it_can_mean_one_dataset(home):
    def tests(name):
        return {"test": {"tests": [{"name": name, "status": "fail"}]}}

    home.ingest(
        pipeline(),
        event("one1", "START", 3, "gold"),
        event("one1", "COMPLETE", 3.1, facets=tests("clear")),
        event("two1", "COMPLETE", 3, "gold silver", facets=tests("unclear")),
    )
    evidence = home.evidence("gold")
    assert (evidence.results("gold"), evidence.results("silver")) == ([("clear", "fail")], [])


def test_measurements_keep_counts_and_no_values(home):
    metrics = {"rowCount": 10, "columnMetrics": {"salary": {"nullCount": 0, "max": 987654}}}
    home.ingest(pipeline(), dataset_event(3, table("gold", dataQualityMetrics=metrics)))
    found = home.evidence("gold").rows("measurements", "gold")
    assert [(each["column"], each["name"], each["value"]) for each in found] == [
        (None, "rowCount", "10"),
        ("salary", "nullCount", "0"),
    ]


def test_results_add_up_wherever_in_an_event_they_stand(home):
    in_facets = {"assertions": [{"assertion": "a", "success": False}]}
    home.ingest(
        pipeline(),
        run("test1", 3, [checked("gold", ("b", True), dataQualityAssertions=in_facets), checked("gold", ("c", True))]),
    )
    assert home.evidence("gold").results("gold") == [("a", "fail"), ("b", "pass"), ("c", "pass")]


def test_a_check_on_a_parents_repeated_output_belongs_to_the_childs_version(home):
    failing = table("gold", dataQualityAssertions={"assertions": [{"assertion": "a", "success": False}]})
    home.ingest(run("task1", 1, "raw", failing), event("sum1", "COMPLETE", 1.1, "raw", "gold", parent="task1"))
    evidence = home.evidence("gold")
    assert (evidence.runs, evidence.results("gold")) == (["sum1"], [("a", "fail")])


@pytest.mark.parametrize(("time", "facets"), [(3, {"version": {"datasetVersion": "2"}}), ("2999-01-01T00:00:00Z", {})])
def test_a_pass_on_another_version_or_at_an_impossible_time_replaces_no_failure(home, time, facets):
    home.ingest(
        run("load1", 1, "raw", versioned("gold", "1")),
        event("test1", "COMPLETE", 2, checked("gold", ("a", False))),
        event("test2", "COMPLETE", time, checked("gold", ("a", True), **facets)),
    )
    assert home.evidence("gold").results("gold") == [("a", "fail")]
