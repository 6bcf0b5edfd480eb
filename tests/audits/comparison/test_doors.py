from governance.current.refreshing import refresh
from tests.support.changes import between, build, day, repeating_join
from tests.support.events import NAMESPACE, owned_by, schema
from tests.support.office import caller
from tests.support.pages import visit
from tests.support.users import add_user

MARKUP = '<img src=x onerror="alert(1)">&\x1b[2J'


def test_the_api_answers_as_the_command_does_and_only_to_those_who_may_read(home):
    home.ingest(repeating_join())
    owner, auditor = caller(home, "omar", "owner"), caller(home, "aud", "auditor")
    asked = {"name": "gold", "from": day(1), "to": day(5)}
    assert owner.get("changes", **asked) == between(home, "gold", 1, 5)
    auditor.get("changes", 403, **asked)
    owner.get("changes", 404, **asked | {"name": "glod"})
    assert "must lie before" in owner.get("changes", 400, **asked | {"to": day(1)})["detail"]
    assert "from" in owner.get("changes", 400, **asked | {"from": "soon"})["detail"]


def test_the_page_names_mistakes_and_keeps_what_was_typed(home):
    home.ingest(repeating_join())
    owner = add_user(home, "omar", "owner")
    for query, message in [
        ("name=gold&from=", "Say from which time"),
        ("name=gold&from=soon", "soon"),
        (f"name=golds&from={day(1)}", "Did you mean"),
        (f"name=gold%00&from={day(1)}", "Null characters"),
    ]:
        page = visit(owner, f"/admin/changes/?{query}")
        assert message in page.text
        assert 'name="name" value="gold' in page.html
    visit(add_user(home, "aud", "auditor"), f"/admin/changes/?name=gold&from={day(1)}", 403)


def test_an_owner_goes_from_a_dataset_to_the_commit_in_a_browser_and_names_stay_text(home, server, browser):
    told = {"schema": schema("id", MARKUP), "ownership": owned_by(MARKUP), "commit": MARKUP}
    home.ingest(
        repeating_join(MARKUP),
        build("last", 1, "gold", MARKUP + "!", at=4, schema=schema("id")),
        build(MARKUP, 5, "gold", MARKUP + "!", at=4, **told),
    )
    assert "\x1b" not in home.run("changes", MARKUP + "!", "--from", day(1)).out
    refresh()
    address = f"/admin/datasets/{home.show(MARKUP + '!')['id']}/"
    page = add_user(home, "omar", "owner").sign_in(browser, server)
    page.goto(address)
    page.locator("#content").get_by_role("link", name="What changed?").click()
    assert page.get_by_label("Namespace").input_value() == NAMESPACE
    page.get_by_label("From", exact=False).first.fill(day(1))
    page.get_by_role("button", name="Compare dates").click()
    assert "c3c3: first in run join3" in page.inner_text(".notable")
    assert page.inner_text("#content").count('<img src=x onerror="alert(1)">&') >= 8
    assert page.locator("#content img").count() == 0
