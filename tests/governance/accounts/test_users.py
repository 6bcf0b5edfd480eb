import json
import re

import pytest

from tests.support.payloads import entries_in
from tests.support.users import add_user, follow, try_password

pytestmark = pytest.mark.usefixtures("quick_hashes")


def bodies(home, kind):
    return [json.loads(each.body) for each in entries_in(home, kind)]


def edit(admin, user, **changes):
    """The form as it is shown now. Returns a function that sends it."""
    path = f"/admin/users/{user.row.pk}/"
    form = admin.client.get(path).context["form"].initial | changes
    return lambda: admin.client.post(path, {name: value for name, value in form.items() if value is not False})


def test_the_command_makes_a_user_whom_the_ledger_knows_only_by_random_ids(home):
    link = home.run("user", "create", "Ada Byron", "--role=admin", "--role=data-owner", "--email=ada@example.com").out
    name, roles, email, person, state = home.run("user", "list").out.strip().split("\t")
    assert (name, roles, email, state) == ("Ada Byron", "administrator data-owner", "ada@example.com", "active")
    assert try_password(name).status_code == 200
    assert follow(link).client.get("/admin/users/").status_code == 200
    assert try_password(name).url == "/"
    (actor,) = [each["actor"] for each in bodies(home, "actor.described") if each["name"] == name]
    standing = {"actor": actor, "person": person, "roles": roles.split(), "active": True, "changed": []}
    assert bodies(home, "user.created") == [standing]
    assert [bodies(home, kind)[0]["actor"] for kind in ("link.issued", "link.used")] == [actor, actor]


def test_an_administrator_invites_changes_and_deactivates_in_the_admin(home):
    root = add_user(home, "root", "admin")
    page = root.client.post("/admin/users/add/", {"name": "<b>ben", "roles": ["auditor"]})
    assert ("<b>ben" in page.text, "no-store" in page.headers["Cache-Control"]) == (False, True)
    bens = follow(re.search(r"http://\S+key=\w+", page.text)[0]).client
    assert bens.get("/reports/new/").status_code == 403
    ben = type(root)(home, "<b>ben")
    edit(root, ben, roles=["compliance-officer"], email="ben@example.com")()
    assert bens.get("/reports/new/").status_code == 200
    edit(root, ben, active=False)()
    edit(root, ben, active=True)()
    assert (bens.get("/admin/").status_code, try_password(ben.name).status_code) == (302, 200)
    changes = entries_in(home, "user.changed")
    assert [json.loads(each.body)["changed"] for each in changes] == [["roles", "email"], ["active"], ["active"]]
    assert {each.actor for each in changes} == {entries_in(home, "link.issued")[-1].actor} == {root.actor}
    assert b"example.com" not in changes[0].body


def test_a_stale_form_gives_back_no_role_that_was_taken_away_meanwhile(home):
    root, ben = add_user(home, "root", "admin"), add_user(home, "ben", "officer")
    send, version = edit(root, ben, email="ben@example.com"), ben.api("GET", "/api/v1/me").json()["version"]
    home.run("user", "change", "ben", "--role=auditor")
    assert "Someone else has changed this user" in send().text
    assert root.api("PATCH", f"/api/v1/users/{ben.actor}", {"roles": [], "version": version}).status_code == 409
    assert ben.row.roles == "auditor"


def test_the_last_administrator_stays_unless_the_command_says_otherwise(home):
    root = add_user(home, "root", "admin")
    size = home.size()
    assert "last active administrator" in edit(root, root, roles=["auditor"])().text
    assert root.api("PATCH", f"/api/v1/users/{root.actor}", {"active": False}).status_code == 409
    assert home.size() == size
    second = add_user(home, "second", "admin")
    assert root.api("PATCH", f"/api/v1/users/{root.actor}", {"active": False}).json()["active"] is False
    home.run("user", "change", "second", "--deactivate")
    assert not second.row.is_active


def test_the_api_invites_lists_and_issues_links(home):
    root = add_user(home, "root", "admin")
    invited = root.api("POST", "/api/v1/users", {"name": "ben", "roles": ["data-owner"]}).json()
    assert [each["name"] for each in root.api("GET", "/api/v1/users").json()["results"]] == ["ben", "root"]
    assert root.api("GET", f"/api/v1/users/{invited['user']['id']}").json() == invited["user"]
    again = root.api("POST", f"/api/v1/users/{invited['user']['id']}/link").json()
    assert (follow(invited["link"]).status_code, follow(again["link"]).status_code) == (410, 302)


def test_a_bad_user_is_refused_with_the_cause_and_leaves_nothing(home):
    root = add_user(home, "root", "admin", email="root@example.com")
    size = home.size()
    for change, status, cause in [
        ({"name": "ROOT"}, 409, "already a user"),
        ({"name": "a\nb"}, 400, "printable"),
        ({"name": "a\x00"}, 400, "name"),
        ({"name": "x" * 151}, 400, "1 to 150"),
        ({"email": "a@example.com\nBcc: b@example.com"}, 400, "not an e-mail address"),
        ({"email": "Root@example.com"}, 409, "already has that e-mail"),
        ({"roles": ["king"]}, 400, "roles"),
        ({"role": "auditor"}, 400, "no such field"),
    ]:
        response = root.api("POST", "/api/v1/users", {"name": "ben", "roles": ["auditor"]} | change)
        assert (response.status_code, cause in response.json()["detail"]) == (status, True), response.json()
    assert "is none of administrator" in home.run("user", "create", "ben", "--role=king", status=2).err
    assert "no user 'a[U+DCFF]'" in home.run("user", "link", "a\udcff", status=2).err
    assert home.size() == size


def test_a_person_has_one_active_user_at_most(home):
    root, ada = add_user(home, "root", "admin"), add_user(home, "Ada Byron", "owner")
    assert (
        "already signs in as 'Ada Byron'"
        in home.run("user", "create", "ada", "--role=owner", "--person=ada byron", status=1).err
    )
    assert "already signs in as" in edit(root, root, person=ada.party)().text
    assert "No person is called" in home.run("user", "change", "root", "--person=nobody", status=2).err
    home.run("user", "change", ada.name, "--deactivate")
    assert add_user(home, "ada", "owner", person=ada.party).party == ada.party
    assert "already signs in as 'ada'" in home.run("user", "change", ada.name, "--activate", status=1).err


def test_the_lists_give_no_way_to_read_a_hash_and_survive_odd_queries(home):
    client = add_user(home, "root", "admin", "officer").client
    assert client.get("/admin/users/?password__startswith=p").status_code == 400
    for path in ("users", "tokens", "reports"):
        for query in ("q=%00", "id=%00", "p=99999999999999999999", "o=99.x", "created_at__gt=x", "_to_field=id"):
            assert client.get(f"/admin/{path}/?{query}").status_code < 500
    assert client.get(f"/admin/users/{10**30}/").status_code == 404
