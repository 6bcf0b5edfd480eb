from datetime import UTC, datetime, timedelta

import pytest

from governance.admin import columns as column_admin
from governance.current.models import Request
from tests.support.answers import labels_in
from tests.support.events import dataset_event, schema, table
from tests.support.pages import cell, classify, levels, url_of, visit
from tests.support.pdfs import text_of
from tests.support.users import add_user


def request_page(user):
    return visit(user, f"/admin/approvals/{Request.objects.get(status='waiting').id}/")


def test_a_table_of_500_columns_is_one_form_one_save_and_one_entry(home, officer):
    columns = [f"c{number}" for number in range(500)]
    home.ingest(dataset_event(1, table("wide", schema=schema(*columns))))
    wanted = {each: ("none", "personal", "special", "criminal")[number % 4] for number, each in enumerate(columns)}
    size = home.size()
    page = classify(officer, "wide", {cell("confidentiality", each): "internal" for each in columns}, **wanted)
    assert "Recorded 500 changes to 1 dataset." in page.text
    assert (labels_in(home.show("wide")), home.size()) == (wanted, size + 1)
    assert "Nothing differs" in classify(officer, "wide").text


def test_an_owner_classifies_300_similar_tables_in_one_save_and_lowers_them_in_one_approval(home, officer, owner):
    names = [f"shop{number}" for number in range(300)]
    spelt = {name: "Mail" if number % 2 else "mail" for number, name in enumerate(names)}
    home.ingest([dataset_event(1, table(each, schema=schema("id", spelt[each], "amount"))) for each in [*names]])
    visit(officer, "/admin/rules/add/").submit(name="shop*", party=owner.party, reason="The shops")
    url_of("shop0")

    form = visit(owner, "/admin/datasets/?q=shop").act("columns-by-name")
    assert "Classify 3 column names in 300 tables" in form.text
    done = form.submit(levels(mail="personal"), {cell("category", "mail"): "contact"}, rest="none", reason="Alike")
    assert "Recorded 900 changes to 300 datasets." in done.text
    assert labels_in(home.show("shop299")) == {"id": "none", "Mail": "personal", "amount": "none"}

    done = visit(owner, "/admin/columns/?mine=yes&q=MAIL").act("classify").submit(levels(mail="none"), reason="Shared")
    assert "Waiting for an officer's approval: 300 changes to 300 datasets." in done.text
    assert labels_in(home.show("shop0"))["mail"] == "personal"
    request_page(officer).submit(approve="yes")
    assert [labels_in(home.show(each))[spelt[each]] for each in ("shop0", "shop299")] == ["none", "none"]


def test_all_that_is_said_of_a_column_reaches_the_report(home, owner):
    more = {"category": "health", "confidentiality": "restricted", "pseudonymised": "yes"}
    classify(
        owner,
        "crm",
        {cell(field, "note"): value for field, value in more.items()},
        {cell("level", None): "personal"},
        note="special",
    )
    whole, note = home.show("crm")["classifications"]
    assert (whole["column"], whole["level"]) == (None, "personal")
    assert [note[each] for each in ("level", *more)] == ["special", "health", "restricted", True]
    assert "note special Health; restricted; pseudonymised" in text_of(home.report("clean"))


def test_a_bad_row_or_no_reason_saves_nothing_and_keeps_what_was_typed(home, owner):
    size = home.size()
    page = classify(owner, "crm", {cell("category", "note"): "health"}, contact="personal", note="personal")
    assert "The category “Health” needs the level special." in page.text
    page = page.submit(levels(note="special"), reason="")
    assert "This field is required." in page.text
    assert "not one of the choices" in page.submit(levels(id="banana"), reason="Why").text
    assert home.size() == size
    page.submit(reason="Why")
    assert labels_in(home.show("crm")) == {"contact": "personal", "note": "special"}


def test_of_two_editors_the_second_is_told_and_neither_loses_anything(home, officer, owner):
    first, second = (visit(each, url_of("crm", "labels")) for each in (officer, owner))
    first.submit(levels(contact="personal"), reason="First")
    told = second.submit(levels(note="special"), reason="Second", status=409)
    assert "olga changed 'crm' while you were editing it (Column “contact”: personal)" in told.text
    assert labels_in(home.show("crm")) == {"contact": "personal"}
    told.submit()
    assert labels_in(home.show("crm")) == {"contact": "personal", "note": "special"}
    assert [each["reason"] for each in home.show("crm")["decisions"][-2:]] == ["First", "Second"]


def test_the_same_holds_for_descriptions(home, officer, owner):
    visit(owner, url_of("crm", "describe")).submit(description="Two\nlines", reason="Start")
    first, second = (visit(each, url_of("crm", "describe")) for each in (officer, owner))
    first.submit(layer="source", description="One line", reason="First")
    second.submit(freshness="36h", reason="Second", status=409).submit()
    details = {field: each["text"] for field, each in home.show("crm")["details"].items()}
    assert details == {"layer": "source", "description": "One line", "freshness": "36 hours"}


def test_a_raise_holds_at_once_while_the_lowering_beside_it_waits(home, officer, owner):
    classify(owner, "crm", {cell("category", "contact"): "contact"}, contact="personal")
    page = classify(owner, "crm", contact="none", note="special")
    assert "Recorded 1 change to 1 dataset. Waiting for an officer's approval: 1 change" in page.text
    assert labels_in(home.show("crm")) == {"contact": "personal", "note": "special"}
    assert "The reason is missing." in request_page(officer).submit(decline="yes").text
    request_page(officer).submit(decline="yes", reason="It is an address")
    assert labels_in(home.show("crm"))["contact"] == "personal"
    assert "Declined" in visit(owner, "/admin/approvals/").text


def test_nobody_approves_their_own_request_until_the_policy_says_so_and_the_report_then_says_it(home, officer):
    classify(officer, "crm", contact="special", note="special")
    classify(officer, "crm", contact="personal")
    assert "someone else must approve" in request_page(officer).submit(approve="yes", status=403).text
    assert "Self-approved" not in text_of(home.report("crm"))

    visit(officer, "/admin/policy/").submit(second_person=None, reason="A team of one")
    request_page(officer).submit(approve="yes")
    assert "Recorded 1 change" in classify(officer, "crm", note="none").text
    visit(officer, "/admin/policy/").submit(second_person="on", reason="There are two of us")
    assert [each["approval"] for each in home.show("crm")["classifications"]] == ["self-approved"] * 2
    assert "Self-approved, with no second person: 2 decisions in this chain." in text_of(home.report("crm"))
    assert [each["leaf"].split()[3] for each in home.export()[1]].count("policy.changed") == 2


def test_an_owner_neither_approves_nor_declines_but_withdraws_their_own(home, officer, owner):
    other = add_user(home, "oscar", "owner")
    classify(owner, "crm", contact="special")
    classify(owner, "crm", contact="")
    for user, button in ((owner, "approve"), (other, "approve"), (other, "decline")):
        request_page(user).submit({button: "yes"}, reason="Why not", status=403)
    assert "Withdrawn." in request_page(owner).submit(decline="yes", reason="My mistake").text
    assert labels_in(home.show("crm")) == {"contact": "special"}


def test_a_new_column_reopens_the_review_even_if_its_event_is_dated_earlier(home, owner):
    classify(owner, "crm", {"rest": "none"}, contact="personal")
    assert home.evidence("crm").raised("unclassified") == set()
    home.ingest(dataset_event(3, table("crm", schema=schema("id", "contact", "note", "extra"))))
    classify(owner, "crm", note="personal")

    assert home.evidence("crm").finding("unclassified", "crm")["details"] == [
        "The column “extra” was added since it was classified."
    ]
    assert "crm" in visit(owner, "/admin/datasets/?needs=columns").text
    assert "Classify its new columns first, such as 'extra'." in visit(owner, url_of("crm", "confirm")).submit().text
    classify(owner, "crm", extra="none")
    assert home.evidence("crm").raised("unclassified") == set()
    assert visit(owner, "/admin/datasets/?needs=columns").rows == []


def test_a_review_falls_due_by_the_policy_and_a_confirmation_renews_it(home, officer, owner):
    visit(officer, "/admin/policy/").submit(review_days=30, reason="Monthly")
    classify(owner, "crm", contact="personal")
    first = home.show("crm")["review"]
    due = datetime.fromisoformat(first["due"])
    assert due - datetime.fromisoformat(first["confirmed"]) == timedelta(days=30)
    assert datetime.now(UTC) < due

    def overdue(time):
        return home.evidence("clean", "--at", time.isoformat()).raised("review-overdue")

    late = due + timedelta(microseconds=1)
    assert (overdue(due), overdue(late)) == (set(), {"crm"})
    visit(owner, "/admin/datasets/?q=crm").act("confirm-all").submit()
    assert overdue(late) == set()


def test_an_owner_cannot_change_anothers_dataset_by_form_or_bulk_action(home, officer, owner):
    size = home.size()
    for name, data in {
        "labels": levels(id="none"),
        "describe": {"layer": "gold"},
        "inputs": {"inputs": "crm"},
        "aliases": {"other": "crm"},
        "confirm": {},
    }.items():
        visit(owner, url_of("mart", name), status=403)
        form = visit(owner, url_of("clean", name))
        form.action = url_of("mart", name)
        form.submit(data, reason="Mine now", status=403)
    visit(owner, url_of("clean", "aliases")).submit(other="mart", reason="Mine now", status=403)

    for listing, action, data in [
        ("datasets", "columns-by-name", levels(id="none")),
        ("datasets", "describe-all", {"layer": "gold"}),
        ("columns", "classify", levels(id="none")),
    ]:
        everything = visit(owner, f"/admin/{listing}/")
        form = everything.act(action)
        assert "Left out, as not assigned to you" in form.text
        form.submit(data, ids=" ".join(everything.rows), reason="Mine now", status=403)
    assert home.size() == size


def test_the_list_calls_a_dataset_not_personal_only_when_all_of_it_is_labelled_so(home, owner):
    classify(owner, "crm", id="none")
    assert visit(owner, "/admin/datasets/?level__exact=none").rows == []
    classify(owner, "crm", {"rest": "none"})
    assert visit(owner, "/admin/datasets/?level__exact=none").rows == [home.show("crm")["id"]]


@pytest.mark.parametrize("most_names", [500, 1])
def test_columns_are_found_by_a_star_at_either_end(officer, monkeypatch, most_names):
    monkeypatch.setattr(column_admin, "_MOST_NAMES", most_names)
    found = {each: len(visit(officer, f"/admin/columns/?q={each}").rows) for each in ("*T*", "*te", "con*", "t", "*x*")}
    assert found == {"*T*": 6, "*te": 3, "con*": 3, "t": 0, "*x*": 0}
