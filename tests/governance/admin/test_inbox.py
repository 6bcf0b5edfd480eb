import pytest

from governance.current.models import Request, Suggestion
from tests.support.answers import labels_in
from tests.support.events import dataset_event, materialized, run, schema, table
from tests.support.pages import cell, classify, url_of, visit
from tests.support.pdfs import text_of


def inbox(user):
    url_of("crm")
    rows = Suggestion.objects.filter(id__in=visit(user, "/admin/inbox/").rows)
    return {(each.dataset.name, each.column): (each.level, each.reason) for each in rows}


def test_tags_names_and_lineage_each_suggest_with_their_reason_and_are_accepted_in_one_go(home, officer, owner):
    tags = {"tags": [{"key": "pii", "value": "true", "field": "contact"}]}
    home.ingest(dataset_event(3, table("crm", tags=tags, schema=schema("id", "contact", "note", "mainDiagnosis"))))
    flows = "Flows from contact in crm, which is personal"
    mine = {
        ("crm", "contact"): ("personal", "Tagged by https://example.com/pipeline."),
        ("crm", "mainDiagnosis"): ("special", "Its name holds “diagnosis”."),
        ("clean", "contact"): ("personal", f"{flows}."),
    }
    assert inbox(owner) == mine
    assert inbox(officer) == mine | {("mart", "contact"): ("personal", f"{flows}, by way of contact in clean.")}
    assert "mainDiagnosis" not in labels_in(home.show("crm"))

    assert "Recorded 3 changes to 2 datasets." in visit(owner, "/admin/inbox/").act("accept").submit().text
    assert [
        (each["column"], each["level"], each["category"], each["source"])
        for each in home.show("crm")["classifications"]
    ] == [
        ("contact", "personal", None, "a person"),
        ("mainDiagnosis", "special", "health", "a person"),
    ]
    assert inbox(officer) == {("mart", "contact"): ("personal", "Flows from contact in clean, which is personal.")}


@pytest.mark.parametrize(
    ("column", "level"),
    [
        ("customer_email", "personal"),
        ("DateOfBirth", "personal"),
        ("address.postcode", "personal"),
        ("icd10_code", "special"),
        ("prior_convictions", "criminal"),
        ("trace_id", None),
        ("email_count", None),
        ("product_name", None),
    ],
)
def test_names_suggest_by_whole_words(home, officer, column, level):
    home.ingest(dataset_event(1, table("other", schema=schema(column))))
    assert inbox(officer).get(("other", column), [None])[0] == level


def test_a_rejected_flow_leaves_the_inbox_and_stays_a_finding_until_its_reason_is_approved(home, officer, owner):
    classify(owner, "crm", contact="personal")
    form = visit(owner, "/admin/inbox/").act("reject")
    assert "This field is required." in form.submit().text
    form.submit(reason="Only the domain is kept")
    assert inbox(officer) == {}

    evidence = home.evidence("mart")
    assert (evidence.raised("classification-lost"), evidence.labels("mart")) == ({"clean"}, {})
    assert evidence.finding("classification-lost", "clean")["details"][0].endswith(
        "no officer has approved the reason."
    )
    visit(officer, f"/admin/approvals/{Request.objects.get().id}/").submit(approve="yes")
    assert home.evidence("mart").raised("classification-lost") == set()
    assert "set aside by dana; approved by olga" in text_of(home.report("mart"))

    classify(owner, "crm", contact="special")
    assert home.evidence("mart").raised("classification-lost") == {"clean", "mart"}
    assert inbox(owner)["clean", "contact"][0] == "special"


def test_a_label_below_what_flows_in_is_a_finding_unless_it_is_an_approved_lowering(home, officer, owner):
    classify(owner, "crm", contact="personal", note="personal")
    classify(owner, "clean", contact="none", note="personal")
    classify(owner, "clean", note="none", reason="Emptied on the way")
    visit(officer, f"/admin/approvals/{Request.objects.get().id}/").submit(approve="yes")
    assert home.evidence("clean").finding("classification-lost", "clean")["details"] == [
        "“contact” is made from “contact” in “crm”, which is personal."
    ]


def test_a_rejected_tag_is_shown_as_set_aside_and_all_other_columns_spares_what_is_suggested(home, owner):
    tags = {"tags": [{"key": "pii", "value": "true", "field": each} for each in ("id", "note")]}
    home.ingest(dataset_event(3, table("crm", tags=tags)))
    url_of("crm")
    visit(owner, "/admin/inbox/?q=id+crm").act("reject").submit(reason="A row number")
    assert labels_in(home.show("crm")) == {"note": "personal"}
    assert [each["column"] for each in home.show("crm")["overruled_labels"]] == ["id"]
    classify(owner, "crm", {"rest": "none"})
    assert labels_in(home.show("crm")) == {"id": "none", "contact": "none", "note": "personal"}


def test_dbts_audit_tables_are_not_asked_about(home, officer):
    home.ingest(run("test1", 3, "crm", materialized("audit", "test", schema=schema("email"))))
    assert inbox(officer) == {}


def test_only_what_was_picked_is_accepted(home, officer, owner):
    classify(owner, "crm", {cell("category", "contact"): "contact"}, contact="personal", id="personal")
    form = visit(owner, "/admin/inbox/").act("accept")
    classify(owner, "crm", id="special", note="special")
    assert "Left out, as changed or settled since you picked them: 1 row." in form.submit().text
    assert labels_in(home.show("clean")) == {"contact": "personal", "id": "special?", "note": "special?"}
    assert home.show("clean")["classifications"][0]["category"] == "contact"
