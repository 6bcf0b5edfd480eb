import json

from governance import instants
from tests.support.events import column_lineage, dataset_event, event, hour, job_event, run, schema, table
from tests.support.office import labels, named, tags


def copying(name, source):
    return table(name, schema=schema("c"), columnLineage=column_lineage(c=f"{source}.c"))


def suggested(caller, **query):
    found = caller.items("suggestions", "dataset", "column", "level", "source", **query)
    return {(dataset["name"], column): (level, source) for dataset, column, level, source in found}


def test_a_label_keeps_what_a_change_leaves_out_and_outranks_a_later_tag(home, officer):
    home.ingest(dataset_event(1, table("a", schema=schema("c"))))
    officer.label(
        "a", "c", "personal", category="contact", confidentiality="internal", pseudonymised=True, since=hour(2)
    )
    officer.label("a", "c", "personal", confidentiality="")
    home.ingest(dataset_event(3, table("a", tags=tags("gdpr_art9", "c"))))
    shown = home.show("a")
    fields = ("level", "category", "confidentiality", "pseudonymised")
    assert [[each[key] for key in fields] for each in shown["classifications"]] == [["personal", "contact", None, True]]
    assert [each["level"] for each in shown["overruled_labels"]] == ["special"]
    assert [labels(home.show("a", "--at", hour(each))) for each in (1, 2)] == [{}, {"c": "personal"}]


def test_one_column_name_is_labelled_across_all_of_mine(home, officer, ana):
    spelt = {"a": "email", "b": "EMAIL", "c": "email_hash", "theirs": "email"}
    home.ingest([dataset_event(1, table(name, schema=schema(column))) for name, column in spelt.items()])
    officer.changes(*(named(each) | {"owners": [{"party": ana.party}]} for each in "abc"))
    label, size = {"column": "Email", "level": "personal"}, home.size()
    assert len(ana.post("columns/changes", label=label, reason="Addresses", dry_run=True)["applied"]) == 2
    assert home.size() == size
    ana.post("columns/changes", label=label, reason="Addresses")
    assert [labels(home.show(each)) for each in spelt] == [{"email": "personal"}, {"EMAIL": "personal"}, {}, {}]
    assert ana.items("columns", "dataset", column="email", decided=False) == [named("theirs")]
    assert ana.items("columns", "column", q="mail", mine=True, level="unclassified") == ["email_hash"]
    assert "of yours" in ana.post("columns/changes", 400, label=label | {"column": "x"}, reason="None")["detail"]


def test_a_table_of_5000_columns_is_one_call_and_one_entry(home, officer):
    columns = [f"measure_{number}_{'x' * 100}" for number in range(5000)]
    home.ingest(dataset_event(1, table("wide", schema=schema(*columns))))
    size, label = home.size(), {"level": "personal", "category": "financial", "confidentiality": "confidential"}
    officer.change("wide", labels=[label | {"column": each} for each in columns])
    assert (home.size(), labels(home.show("wide"))) == (size + 1, dict.fromkeys(columns, "personal"))


def test_a_new_column_or_time_reopens_the_review(home, officer, monkeypatch):
    home.ingest(dataset_event(1, table("a", schema=schema("c"))))
    officer.change("a", 400, confirm=True)
    officer.label("a", "c", "none")
    assert officer.items("datasets", "name", needs_review=True) == []
    home.ingest(dataset_event(2, table("a", schema=schema("c", "d"))))
    assert officer.items("datasets", "name", "new_columns", needs_review=True) == [("a", 1)]
    assert "'d'" in officer.change("a", 400, confirm=True)["detail"]
    officer.label("a", "d", "none")
    officer.patch("policy", review_days=10)
    later = instants.now() + 11 * instants.DAY
    monkeypatch.setattr(instants, "now", lambda: later)
    assert officer.items("datasets", "name", "new_columns", needs_review=True) == [("a", 0)]
    officer.change("a", confirm=True)
    assert officer.items("datasets", "name", needs_review=True) == []


def test_suggestions_come_from_tags_names_and_lineage_and_are_settled_in_bulk(home, officer, second_officer):
    source = table("a", schema=schema("c", "email"), tags=tags("gdpr_art9", "c"))
    home.ingest(run("b1", 1, source, copying("b", "a")), run("c1", 2, "b", copying("c", "b")))
    assert suggested(officer) == {
        ("a", "c"): ("special", "tag"),
        ("a", "email"): ("personal", "name"),
        ("b", "c"): ("special", "lineage"),
        ("c", "c"): ("special", "lineage"),
    }
    last = officer.get("suggestions", dataset=home.show("c")["id"])["results"][0]
    assert last["reason"].startswith("Flows from c in a, which is special")
    ids = officer.items("suggestions", "id", dataset=home.show("a")["id"])
    officer.post("suggestions/accept", ids=ids, reason="Checked")
    assert labels(home.show("a")) == {"c": "special", "email": "personal"}
    officer.post("suggestions/accept", 409, ids=ids, reason="Again")
    asked = officer.post("suggestions/reject", 202, ids=[last["id"]], reason="Aggregated")
    assert suggested(officer) == {("b", "c"): ("special", "lineage")}
    assert [each["approval"] for each in home.evidence("c").dataset("c")["overruled_labels"]] == [None]
    second_officer.approve(asked)
    assert [each["approval"] for each in home.show("c")["overruled_labels"]] == ["approved"]
    assert home.evidence("c").raised("classification-lost") == {"b"}


def test_suggestions_clear_when_the_upstream_label_goes_in_a_cycle_too(home, officer):
    officer.patch("policy", second_person=False)
    for start in (1, 11):
        home.ingest(
            [
                run(f"{new}{start}", start + n, old, copying(new, old))[1]
                for n, (old, new) in enumerate(["ab", "bc", "ca"])
            ]
        )
    officer.label("a", "c", "personal")
    assert suggested(officer) == {(each, "c"): ("personal", "lineage") for each in "bc"}
    assert labels(home.show("c"), "inferred") == {"c": "personal"}
    officer.label("a", "c", None)
    assert (suggested(officer), home.show("c")["classifications"]) == ({}, [])


def test_the_policy_maps_more_tags_from_then_on(home, officer):
    sent = [("Class", "High", "a"), ("class", "low", "b"), ("secret", "true", "c")]
    home.ingest(dataset_event(1, table("t", tags={"tags": [{"key": k, "value": v, "field": f} for k, v, f in sent]})))
    size = home.size()
    assert suggested(officer) == {}
    home.run(
        "policy", "set", "--tag=CLASS = high:special", "--tag=secret:personal", "--review-days=90", "--reason=Ours"
    )
    assert labels(home.show("t"), "reported") == {"a": "special", "c": "personal"}
    assert set(suggested(officer)) == {("t", "a"), ("t", "c")}
    assert home.show("t", "--ledger-size", size)["classifications"] == []
    home.run("policy", "set", "--drop-tag=Secret", "--reason=Unused")
    expected = {"second_person": True, "review_days": 90, "tags": {"class=high": "special"}}
    assert json.loads(home.run("policy", "show", "--json").out) == expected
    assert officer.get("policy") == expected | {"ledger_size": home.size()}
    assert home.run("policy").out == "Second person: on\nDays between reviews: 90\nTag class=high: special\n"
    for wrong in ("--tag=a:high", "--drop-tag=b", "--review-days=0"):
        home.run("policy", "set", wrong, "--reason=Wrong", status=2)


def test_a_custom_facet_is_read_as_tags_by_the_setting_in_force_at_ingest(home, settings):
    facet = {"acme_privacy": {"sensitive": ["c"]}}
    home.run("policy", "set", "--tag=acme_privacy.sensitive:personal", "--reason=Ours")
    home.ingest(dataset_event(1, table("before", **facet)))
    settings.CUSTODY_TAG_FACETS = ["acme_privacy"]
    home.ingest(dataset_event(1, table("after", **facet)))
    settings.CUSTODY_TAG_FACETS = []
    home.run("rebuild")
    assert [labels(home.show(each), "reported") for each in ("before", "after")] == [{}, {"c": "personal"}]


def test_suggestions_follow_events_that_do_not_name_the_dataset(home, officer):
    home.ingest(event("b1", "START", 1, "a", copying("b", "a")), job_event("copy", 1, "a", "x y"))
    officer.label("a", "c", "personal")
    assert set(suggested(officer)) == {("x", None), ("y", None)}
    home.ingest(event("b1", "COMPLETE", 2), job_event("copy", 2, "a", "y"))
    assert set(suggested(officer)) == {("b", "c"), ("y", None)}


def test_suggestions_flow_from_each_of_two_names_that_were_parted(home, officer):
    home.ingest(run("x1", 1, "a", copying("x", "a")), run("y1", 1, "b", copying("y", "b")))
    for same in (True, None):
        officer.alias("a", "b", same)
        assert suggested(officer) == {}
    for name, level in (("b", "special"), ("a", "personal")):
        officer.label(name, "c", level)
        assert suggested(officer)[{"a": "x", "b": "y"}[name], "c"] == (level, "lineage")


def test_a_label_on_the_whole_dataset_does_not_excuse_a_column_that_is_labelled_lower(home, officer):
    home.ingest(run("b1", 1, table("a", tags=tags("pii", "c")), copying("b", "a")))
    officer.label("b", None, "personal")
    assert home.evidence("b").raised("classification-lost") == set()
    officer.label("b", "c", "none")
    assert home.evidence("b").raised("classification-lost") == {"b"}


def test_one_column_that_is_not_personal_leaves_a_table_unclassified(home, officer):
    home.ingest(dataset_event(1, table("a", schema=schema("id", "email"))))
    officer.label("a", "id", "none")
    assert home.evidence("a").raised("unclassified") == {"a"}
    officer.label("a", "email", "none")
    assert home.evidence("a").raised("unclassified") == set()
