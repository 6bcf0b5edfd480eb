import re
from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.db.models import F

from tests.support.events import event
from tests.support.payloads import entries_in
from tests.support.processes import Server, background
from tests.support.users import PASSWORD, add_user, follow, try_password

PUBLIC = "https://custody.example.com"


def sign_in_over_http(server, name, password, **headers):
    """As a proxy passes it on."""
    token = "a" * 32
    form = {"username": name, "password": password, "csrfmiddlewaretoken": token}
    return server.request("POST", "/admin/login/", headers=headers | {"Cookie": f"csrftoken={token}"}, data=form)


def test_the_first_serve_prints_a_link_that_creates_the_first_user_once(home, browser):
    with home.serving() as server:
        (link,) = re.findall(r"http://\S+key=\w+", server.log.read_text())
        page, errors = browser.new_page(), []
        page.on("pageerror", errors.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
        page.goto(link)
        assert page.url == f"{server.url}/admin/setup/"
        page.get_by_label("Name", exact=True).fill("Ada Byron")
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_label("Password again").fill(PASSWORD)
        page.get_by_role("button", name="Create and sign in").click()
        page.get_by_role("link", name="Admin", exact=True).click()
        page.get_by_role("link", name="Users").click()
        assert "administrator, compliance officer, data owner" in page.inner_text("#result_list")
        assert (page.goto(link).status, errors) == (410, [])
        assert home.run("user", "link", "Ada Byron").out.startswith(server.url)
        assert server.log.read_text().count(link[-20:]) == 1
    assert entries_in(home, "user.created")[0].context["via"] == "setup"
    with home.serving() as server:
        assert "key=" not in server.log.read_text()


def test_the_set_up_link_sets_no_password_needs_an_administrator_and_ends_when_there_is_one(home, server):
    (link,) = re.findall(r"http://\S+key=\w+", server.log.read_text())
    assert follow(link.replace("setup", "password")).status_code == 410
    assert "must be an administrator" in follow(link, username="ada", roles="auditor").text
    home.run("user", "create", "root", "--role=admin")
    home.run("user", "change", "root", "--deactivate")
    assert follow(link, username="ada", roles="administrator").status_code == 410


@pytest.mark.usefixtures("quick_hashes")
def test_wrong_passwords_lock_one_name_for_every_process_until_the_cool_off_ends(home, server):
    for name in ("ada", "ben"):
        follow(home.run("user", "create", name, "--role=owner").out)
    for name in ("ada", "nobody"):
        tries = [try_password(name, "wrong", REMOTE_ADDR=f"192.0.2.{number}").status_code for number in range(5)]
        assert tries == [200, 200, 200, 200, 429]
    locked = sign_in_over_http(server, "ada", PASSWORD)
    assert (locked.status_code, locked.headers["Retry-After"]) == (429, "900")
    assert try_password("ben", REMOTE_ADDR="192.0.2.1").status_code == 302
    for minutes, status in ((14, 429), (2, 302)):
        AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=minutes))
        assert try_password("ada").status_code == status


@pytest.mark.usefixtures("quick_hashes")
def test_a_new_password_unlocks_a_name_and_odd_input_is_only_wrong(home):
    link = home.run("user", "create", "ada", "--role=owner").out
    assert [try_password(name, "x").status_code for name in ["ada"] * 4 + ["a\x00", "x" * 9999, ""]] == [200] * 7
    assert try_password("ａｄａ", "x").status_code == 429
    follow(link)
    assert try_password("ada", QUERY_STRING="next=https://elsewhere.example/").url == "/"


def test_behind_a_tls_proxy_the_public_address_is_trusted_and_events_come_by_any_name(home):
    add_user(home, "ada", "admin")
    with home.serving(CUSTODY_URL=f"{PUBLIC}:443/", CUSTODY_SESSION_HOURS="2") as server:
        good = sign_in_over_http(server, "ada", PASSWORD, Host="custody.example.com", Origin=PUBLIC)
        assert (good.status_code, good.headers["Location"]) == (302, "/")
        assert re.search(r"sessionid=\w+;[^=]*=[^=]*HttpOnly; Max-Age=7200;.*Secure", good.headers["Set-Cookie"])
        for status, headers in ((403, {"Origin": "https://other.example"}), (400, {"Host": "other.example"})):
            refused = sign_in_over_http(server, "ada", PASSWORD, **headers)
            assert (refused.status_code, "CUSTODY_URL" in refused.text) == (status, True)
        sent = server.request("POST", "/api/v1/lineage", home.token(), {"Host": "a_b"}, json=event("a1", "START", 1))
        assert sent.status_code == 201


def test_the_admin_answers_on_the_address_that_serve_is_given(home):
    log = home.path(".log")
    with background(home.environment, log, "serve", "--host", "127.0.0.2", "--port", "0") as process:
        assert Server(process, log).request("GET", "/admin/login/").status_code == 200
        assert "\nhttp://127.0.0.2:" in log.read_text()


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"CUSTODY_URL": f"{PUBLIC}/custody"}, "CUSTODY_URL must be an address with no path"),
        ({"CUSTODY_MAIL_URL": "smtp://me:secret@mail.example.com:port"}, "CUSTODY_MAIL_URL must be smtp://"),
        ({"CUSTODY_MAIL_URL": "smtp://mail.example.com"}, "CUSTODY_MAIL_FROM"),
        ({"CUSTODY_OIDC_ISSUER": PUBLIC}, "CUSTODY_OIDC_CLIENT_ID"),
    ],
)
def test_a_bad_setting_is_named(home, variables, cause):
    error = home.spawn("user", "list", status=2, **variables).err
    assert (cause in error, "secret" in error) == (True, False)
