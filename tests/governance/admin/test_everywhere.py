"""What holds for every page of the admin."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from governance.admin.site import site
from governance.current import models
from governance.current.refreshing import refresh
from governance.errors import DeniedError
from governance.ledger.projector import models_of
from governance.ledger.storage import ledger_size
from tests.support.events import dataset_event, owned_by, run, schema, symlink, table
from tests.support.metadata import commit, import_table
from tests.support.pages import classify, levels, url_of, visit
from tests.support.routes import all_routes

MARKUP = '<img src=x onerror="alert(1)">'
LISTS = ("inbox", "approvals", "datasets", "columns", "sources", "people", "rules", "policy")


def lists():
    refresh()
    return {
        model.__name__: sorted(repr({k: v for k, v in row.items() if k != "turn"}) for row in model.objects.values())
        for model in models_of(models.Current)
    }


def test_no_admin_path_changes_provenance_without_an_entry(home, officer, owner):
    """Every form is filled in and sent. Then all is thrown away but the ledger, and nothing may be missing."""
    classify(owner, "crm", contact="special", note="special")
    classify(owner, "crm", contact="personal")
    import_table(home, "crm", commit(1, 0))
    visit(officer, "/admin/sources/add/").submit(name="CRM", reason="New")
    visit(officer, "/admin/rules/add/").submit(name="x*", party=owner.party, reason="New")
    keys = {"approvals": models.Request, "sources": models.System, "rules": models.OwnerRule}
    keys = {name: model.objects.get().pk for name, model in keys.items()} | {"people": owner.party}
    routes = [each for each in all_routes() if each.shape.startswith(tuple(f"/admin/{name}/" for name in LISTS))]
    routes.sort(key=lambda each: ("aliases" in each.shape, "hand-over" in each.shape, "confirm" in each.shape))

    changed = set()
    for number, route in enumerate(routes):
        _, _, listing, *rest = route.shape.split("/")
        answers = {
            "name": f"new {number}",
            "party": officer.party,
            "successor": officer.party,
            "inputs": "mart",
            "other": "mart",
            "review_days": 90,
            "snapshot": "1",
            "description": f"Text {number}",
            "role": "steward" if "bulk" in rest else "technical",
        }
        if rest[0] == "bulk":
            query = {"accept": "?q=contact", "confirm-all": "?q=crm"}.get(rest[1], "")
            form = visit(officer, f"/admin/{listing}/{query}").act(rest[1])
        else:
            form = visit(officer, route.shape.replace("*", keys.get(listing) or url_of("crm").split("/")[3]))
        level = (
            ("personal", "special", "criminal")[("datasets", "columns", "").index(listing) + ("labels" in rest) * 2]
            if "level-" in str(form.fields)
            else ""
        )
        typed = {name: value for name, value in (answers | levels(id=level)).items() if name in form.fields}
        before, size = lists(), ledger_size()
        with CaptureQueriesContext(connection) as queries:
            officer.client.post(form.action or form.url, form.fields | typed | {"reason": "Why", "approve": "yes"})
        writes = [each["sql"] for each in queries if each["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]
        if ledger_size() > size:
            changed.add(route.shape)
        else:
            assert lists() == before, route.shape
            assert [each for each in writes if '"current_' not in each[:30]] == [], route.shape
    forms = {each.shape for each in routes if each.shape.count("/") > 3 or "policy" in each.shape}
    assert forms - changed == {"/admin/datasets/*/", "/admin/datasets/*/history/"}

    cut = ("--at", "2030-01-01", "--ledger-size", ledger_size())
    before, evidence = lists(), home.evidence("mart", *cut)
    home.run("rebuild")
    assert home.evidence("mart", *cut) == evidence
    for name, rows in lists().items():
        assert set(rows) ^ set(before[name]) == set(), name
    home.run("ledger", "verify", "--facts")


def test_djangos_own_ways_of_saving_are_neither_routed_nor_callable(home, officer):
    for each in site._registry.values():
        for hook in ("save_model", "save_related", "save_formset", "delete_model", "delete_queryset"):
            with pytest.raises(DeniedError):
                getattr(each, hook)(None, None)
    for ending in ("change/", "delete/"):
        assert officer.client.post(url_of("crm") + ending, {"post": "yes"}).status_code == 404
    page = visit(officer, "/admin/datasets/")
    page.act("delete_selected", post="yes")
    assert len(visit(officer, "/admin/datasets/").rows) == 3


def test_other_peoples_text_stays_text_on_every_page(home, officer):
    odd = f"{MARKUP}\x00\u202e"
    tags = {"tags": [{"key": "pii", "value": "true", "field": odd}]}
    facets = {
        "schema": schema(odd),
        "ownership": owned_by(odd),
        "tags": tags,
        "symlinks": symlink(f"{odd}2", "LOCATION"),
    }
    home.ingest(run(f"{odd}1", 1, "crm", table(odd, odd, documentation={"description": odd}, **facets)))
    for listing in ("people", "sources", "rules"):
        visit(officer, f"/admin/{listing}/add/").submit(name=MARKUP, party=officer.party, reason=MARKUP)
    shown = f"{MARKUP}[U+0000][U+202E]"
    pages = [visit(officer, "/admin/inbox/"), visit(officer, "/admin/inbox/").act("reject")]
    classify(officer, shown, levels(**{odd: "special"}), reason=MARKUP)
    classify(officer, shown, levels(**{odd: "none"}), reason=MARKUP)

    urls = [f"/admin/{each}/" for each in LISTS if each not in ("inbox", "policy")]
    urls += [url_of(shown, each) for each in ("", "history", "labels", "describe", "owners", "inputs", "aliases")]
    urls.append(f"/admin/approvals/{models.Request.objects.get().id}/")
    pages += [*(visit(officer, each) for each in urls), visit(officer, "/admin/datasets/").act("columns-by-name")]
    for page in pages:
        assert MARKUP in page.text, page.url
        assert not any(each in page.html for each in ("<img src=x", "\x00", "\u202e")), page.url
    assert home.show(odd)["classifications"][0]["column"] == odd


@pytest.mark.parametrize(
    "query", ["q=%00", "level__exact=%00", "exact__contains=a", "p=99", "o=9", "needs=x", "party=%C3%A9"]
)
def test_an_odd_address_is_no_server_error(home, officer, query):
    for listing in LISTS:
        assert officer.client.get(f"/admin/{listing}/?{query}").status_code in (200, 302, 400)


def test_search_ignores_case_beyond_ascii_and_finds_any_name_or_owner(home, officer):
    home.ingest(dataset_event(1, table("Ärzte", ownership=owned_by("Zoë"), symlinks=symlink("s3/doctors", "LOCATION"))))
    found = [visit(officer, f"/admin/datasets/?q={each}").rows for each in ("äRZTE", "DOCTORS", "ZOË+ärz", "%25")]
    assert found == [[home.show("Ärzte")["id"]]] * 3 + [[]]
