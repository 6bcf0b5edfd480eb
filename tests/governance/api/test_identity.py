from tests.support.events import dataset_event, hour, job_event, pipeline, renamed, run, symlink, table
from tests.support.office import labels, named, owners


def aliases(home, name):
    shown = home.show(name)
    return sorted({each["name"] for each in (shown, *shown["aliases"])} - {name})


def inputs(*names, **more):
    return {"datasets": list(map(named, names))} | more


def test_an_alias_joins_two_chains_and_can_be_undone(home, officer):
    home.ingest(run("load1", 1, "raw", "Orders"), run("sum1", 2, "orders", "gold"))
    assert [each["name"] for each in home.show("orders")["lookalikes"]] == ["Orders"]
    officer.alias("orders", "Orders", True)
    assert (home.evidence("gold").runs, home.show("orders")["lookalikes"]) == (["load1", "sum1"], [])
    assert officer.get("datasets")["count"] == 3
    officer.alias("Orders", "orders", None)
    assert (home.evidence("gold").runs, officer.get("datasets")["count"]) == (["sum1"], 4)


def test_distinct_beats_symlinks_earlier_or_later(home, officer):
    home.ingest(dataset_event(1, table("a", symlinks=symlink("b"))))
    assert aliases(home, "a") == ["b"]
    officer.alias("a", "b", False)
    home.ingest(dataset_event(2, table("b", symlinks=symlink("a"))))
    assert (aliases(home, "a"), officer.items("datasets", "name")) == ([], ["a", "b"])
    officer.alias("a", "b", None)
    assert aliases(home, "a") == ["b"]


def test_distinct_parts_two_tables_that_share_a_location(home, officer):
    hive, glue = table("a", "hive://one"), table("b", "glue://two")
    location = {"facets": {"symlinks": symlink("/data", "LOCATION", "s3://lake")}}
    home.ingest(dataset_event(1, hive | location), dataset_event(1, glue | location))
    assert aliases(home, "a") == ["/data", "b"]
    officer.alias(hive, glue, False)
    assert (aliases(home, "a"), aliases(home, "b")) == ([], [])


def test_decisions_follow_a_rename_even_a_late_one_and_leave_the_old_name_free(home, officer, ana):
    home.ingest(pipeline())
    officer.assign("gold", ana.party)
    ana.label("gold", None, "special")
    home.ingest(renamed(5, "gold", "revenue"), run("other1", 8, "raw", "gold"))
    moved, fresh = home.show("revenue"), home.show("gold")
    assert (owners(moved), labels(moved)) == (["ana"], {None: "special"})
    assert (owners(fresh), labels(fresh)) == ([], {})
    assert ana.items("datasets", "name", mine=True) == ["revenue"]
    ana.label("gold", None, "none", 403)
    officer.label("revenue", None, "none", 202)
    officer.label("revenue", None, "criminal")
    home.ingest(renamed(20, "revenue", "income"))
    assert labels(home.show("income")) == {None: "criminal"}


def test_datasets_and_edges_are_entered_by_hand_corrected_and_withdrawn(home, officer):
    home.ingest(pipeline())
    sheet, slide = table("rates.xlsx", "manual"), table("Board / Q1 ?", "manual")
    officer.changes(
        sheet | {"create": True, "details": [{"field": "kind", "text": "upload"}]},
        slide | {"create": True, "inputs": inputs("silver", since=hour(0))},
        named("silver") | {"inputs": inputs(sheet, since=hour(0))},
    )
    officer.change(slide, inputs=inputs("gold"))
    edges = {("rates.xlsx", "silver"), ("silver", "gold"), ("gold", slide["name"])}
    assert home.trace("rates.xlsx", "--downstream").edges == edges
    assert home.trace(slide["name"], "--at", hour(5)).edges == edges | {("raw", "silver")}
    evidence = home.evidence(slide["name"])
    assert {evidence.name(each["source"]) for each in evidence["edges"] if each["basis"] == "declared"} == {
        "rates.xlsx",
        "gold",
    }
    assert evidence.runs == ["clean1", "sum1"]
    officer.change("silver", inputs=inputs())
    assert home.trace("gold").names == ["gold", "raw", "silver"]
    assert home.trace("rates.xlsx", "--downstream").names == ["rates.xlsx"]
    officer.change(slide, inputs=inputs(since=hour(10)))
    assert [len(home.trace(slide["name"], "--at", hour(each)).names) for each in (9, 11)] == [4, 1]


def test_an_owners_new_dataset_becomes_theirs_once_an_officer_agrees(home, officer, ana):
    home.ingest(pipeline())
    officer.assign("silver", ana.party)
    sheet = table("rates.xlsx", "manual")
    asked = ana.changes(sheet | {"create": True}, named("silver") | {"inputs": inputs(sheet)}, status=202)
    ana.label(sheet, None, "none", 403)
    officer.approve(asked)
    ana.label(sheet, None, "none")
    assert home.trace("gold").owners("rates.xlsx") == ["ana"]


def test_a_new_dataset_cannot_be_granted_once_a_producer_has_named_it(home, officer, ana):
    asked = ana.change("payroll", 202, create=True)
    home.ingest(run("pay1", 1, "raw", "payroll"))
    officer.approve(asked, 409)


def test_details_and_the_source_system_are_dated_and_explain_an_origin(home, officer):
    home.ingest(pipeline())
    assert home.evidence("gold").raised("unknown-origin") == {"raw"}
    crm = officer.post("sources", 201, name="CRM", api_version="v1", country="DE", since=hour(0), reason="New")["id"]
    details = {"source_system": crm, "layer": "bronze", "freshness": "36h", "cleansing": "Trims names"}
    officer.change("raw", details=[{"field": key, "text": text, "since": hour(0)} for key, text in details.items()])
    officer.patch(f"sources/{crm}", api_version="v2", since=hour(10))
    then, now = home.show("raw", "--at", hour(5)), home.show("raw")
    assert [(e["origin"]["described"]["api_version"], e["origin"]["described"]["country"]) for e in (then, now)] == [
        ("v1", "DE"),
        ("v2", "DE"),
    ]
    assert {key: each["text"] for key, each in now["details"].items()} == details | {"freshness": "36 hours"}
    assert home.evidence("gold").raised("unknown-origin") == set()
    assert officer.items("sources", "name", "api_version") == [("CRM", "v2")]
    assert officer.items("datasets", "name", layer="bronze") == ["raw"]
    officer.change("raw", details=[{"field": "layer", "text": ""}])
    assert officer.items("datasets", "name", layer="bronze") == []


def test_inputs_entered_by_hand_and_those_that_a_tool_declares_never_hide_each_other(home, officer):
    home.ingest(job_event("early", 0, "raw", "a"), job_event("late", 10, "raw", "b"), run("write1", 1, [], "a b"))
    officer.change("rates", create=True)
    officer.change("a", inputs=inputs("rates"))
    officer.change("b", inputs=inputs("rates", since=hour(0)))
    assert [home.trace(each).names for each in "ab"] == [[each, "rates", "raw"] for each in "ab"]


def test_an_input_entered_by_hand_keeps_its_history_from_before_a_rename(home, officer):
    home.ingest(pipeline(), run("fetch1", 0, "bank", "fx"), renamed(5, "fx", "rates"))
    officer.change("silver", inputs=inputs("rates"))
    assert home.evidence("gold").runs == ["clean1", "fetch1", "sum1"]
