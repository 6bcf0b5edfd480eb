import re
import threading
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from aiosmtpd.smtp import AuthResult
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from governance.access.models import Link
from governance.site import environment
from tests.support.mailboxes import free_port, mail_server, tls_context
from tests.support.payloads import entries_in
from tests.support.users import PASSWORD, add_user, follow, try_password

pytestmark = pytest.mark.usefixtures("quick_hashes")
NEW = "nine loud cormorants"


@pytest.fixture
def use_mail(settings, monkeypatch):
    def use(port, start="smtp://"):
        monkeypatch.setenv("URL", f"{start}127.0.0.1:{port}")
        monkeypatch.setenv("FROM", "Custody <custody@example.com>")
        settings.CUSTODY_MAIL = environment.mail_server("URL", "FROM")

    return use


@pytest.fixture
def mailbox(use_mail):
    with mail_server() as received:
        use_mail(received.port)
        yield received


def link_in(text):
    return re.search(r"https?://\S+key=\w+", text)[0]


def forget(name, **extra):
    response = Client().post("/admin/password/forgotten/", {"name": name}, **extra)
    for thread in threading.enumerate():
        if thread.name == "password reset":
            thread.join()
    return response.status_code, response.text


def test_a_link_works_once_and_ends_the_old_password_and_its_sessions(home):
    ada = add_user(home, "ada", "owner")
    assert ada.client.get("/admin/").status_code == 200
    link = home.run("user", "link", "ada").out
    assert (follow(link, NEW).status_code, follow(link).status_code) == (302, 410)
    assert (try_password("ada").status_code, try_password("ada", NEW).status_code) == (200, 302)
    assert ada.client.get("/admin/").status_code == 302


def test_a_link_ends_after_three_days_or_with_its_user(home, monkeypatch):
    links = [home.run("user", "create", name, "--role=owner").out for name in ("early", "late", "gone")]
    home.run("user", "change", "gone", "--deactivate")
    start = timezone.now()
    for link, hours, status in zip(links, (71, 73, 0), (302, 410, 410), strict=True):
        monkeypatch.setattr(timezone, "now", lambda hours=hours: start + timedelta(hours=hours))
        assert follow(link).status_code == status


def test_a_links_key_is_neither_stored_nor_logged_nor_left_in_the_address(home, caplog):
    address = urlsplit(home.run("user", "create", "ada", "--role=owner").out.strip())
    key, client = address.query.removeprefix("key="), Client()
    page = client.get(f"{address.path}?{address.query}", follow=True)
    assert page.redirect_chain == [("/admin/password/", 302)]
    assert client.get(f"/admin/setup/?{address.query}", follow=True).status_code == 410
    sessions = [each.get_decoded() for each in Session.objects.all()]
    assert key not in repr([page.text, list(Link.objects.values()), sessions, entries_in(home), caplog.text])


def test_a_weak_or_mistyped_password_is_refused_and_the_link_still_works(home):
    link = home.run("user", "create", "ada.lovelace", "--role=owner").out
    for password, cause in [("short", "too short"), ("password1234", "too common"), ("ada.lovelace1", "too similar")]:
        assert cause in follow(link, password).text
    assert "differ" in follow(link, new_password2=NEW).text
    assert follow(link).status_code == 302


def test_a_user_changes_their_password_only_with_the_old_one(home):
    ada, form = add_user(home, "ada"), {"new_password1": NEW, "new_password2": NEW}
    assert ada.client.post("/admin/password_change/", form | {"old_password": NEW}).status_code == 200
    assert ada.client.post("/admin/password_change/", form | {"old_password": PASSWORD}, follow=True).redirect_chain
    assert try_password("ada", NEW).status_code == 302


def test_an_invitation_is_mailed_and_not_shown(home, mailbox, settings):
    settings.CUSTODY_URL = "https://custody.example.com"
    form = {"name": "ben", "roles": "auditor", "email": "ben@example.com"}
    page = add_user(home, "root", "admin").client.post("/admin/users/add/", form, follow=True)
    assert ("mailed to ben@example.com" in page.text, "key=" in page.text) == (True, False)
    (mail,) = mailbox
    assert (mail["To"], mail["Subject"]) == ("ben@example.com", "Your invitation to Custody")
    assert link_in(mail.get_content()).startswith("https://custody.example.com/admin/password/")
    assert follow(link_in(mail.get_content())).status_code == 302


@pytest.mark.filterwarnings("ignore:Session.login_data is deprecated")
def test_mail_goes_by_starttls_with_a_password_and_only_to_a_server_that_is_trusted(home, use_mail, monkeypatch):
    def check(server, session, envelope, mechanism, login):
        return AuthResult(success=tuple(login) == (b"custody", b"p@ss"), handled=False)

    root, certificate = add_user(home, "root", "admin", email="root@example.com"), home.path(".pem")
    with mail_server(tls_context=tls_context(certificate), authenticator=check, auth_required=True) as mailbox:
        use_mail(mailbox.port, "smtp+tls://custody:p%40ss@")
        assert "certificate" in root.api("POST", f"/api/v1/users/{root.actor}/link").json()["problem"]
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert root.api("POST", f"/api/v1/users/{root.actor}/link").json()["link"] is None
    assert [each["Subject"] for each in mailbox] == ["Set a new password for Custody"]


def test_when_the_mail_server_is_down_the_administrator_gets_the_link_and_the_cause(home, use_mail):
    use_mail(free_port())
    body = {"name": "ben", "roles": ["auditor"], "email": "ben@example.com"}
    answer = add_user(home, "root", "admin").api("POST", "/api/v1/users", body).json()
    assert (answer["mailed"], "refused" in answer["problem"]) == (False, True)
    assert follow(answer["link"]).status_code == 302


def test_a_forgotten_password_gets_one_mail_and_the_page_says_nothing_of_who_exists(home, mailbox):
    add_user(home, "ada", email="ada@example.com")
    Link.objects.all().delete()
    assert forget("nobody") == forget("Ada@example.com", headers={"Host": "localhost:1"}) == forget("ada")
    (mail,) = mailbox
    assert link_in(mail.get_content()).startswith("http://127.0.0.1:8000/")
    assert try_password("ada").status_code == 302
    follow(link_in(mail.get_content()), NEW)
    assert try_password("ada", NEW).status_code == 302


def test_with_no_mail_server_the_page_says_whom_to_ask(home):
    add_user(home, "ada", email="ada@example.com")
    assert forget("ada") == forget("nobody")
    assert "administrators for a link" in forget("ada")[1]
