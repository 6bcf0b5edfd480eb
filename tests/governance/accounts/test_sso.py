import json
import sys
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.test import Client

from governance.site.environment import Provider
from tests.support.mailboxes import free_port
from tests.support.payloads import entries_in
from tests.support.providers import CLIENT_ID, CLIENT_SECRET, local_provider, new_key
from tests.support.users import add_user

ADA = {"sub": "1", "email": "Ada@example.com", "email_verified": True}


@pytest.fixture
def provider(settings, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "*")
    with local_provider() as running:
        settings.CUSTODY_OIDC, running.claims = Provider(running.url, CLIENT_ID, CLIENT_SECRET), ADA
        yield running


def way_back(provider, client, then="/admin/tokens/"):
    asked = dict(parse_qsl(urlsplit(client.get("/admin/sso/", {"next": then}).url).query))
    return provider.authorise(asked).removeprefix("http://127.0.0.1:8000")


def sign_in(provider, **changes):
    client, provider.claims = Client(), {name: value for name, value in (ADA | changes).items() if value is not None}
    status = client.get(way_back(provider, client)).status_code
    assert (client.get("/admin/").status_code == 200) == (status == 302)
    return status


def test_a_user_signs_in_through_the_provider_in_a_browser(home, provider, browser):
    home.run("user", "create", "ada", "--role=officer", "--email=ada@example.com")
    client = {"CUSTODY_OIDC_CLIENT_ID": CLIENT_ID, "CUSTODY_OIDC_CLIENT_SECRET": CLIENT_SECRET}
    with home.serving(CUSTODY_OIDC_ISSUER=provider.url, NO_PROXY="*", **client) as server:
        page = browser.new_page()
        page.goto(f"{server.url}/reports/")
        page.get_by_role("link", name="Use single sign-on").click()
        page.get_by_role("link", name="Allow").click()
        page.wait_for_url(f"{server.url}/reports/")
        assert page.text_content("#user-tools strong") == "ada"


def test_the_way_back_works_once_only_in_the_browser_that_asked_and_leads_nowhere_else(home, provider):
    add_user(home, "ada", email="ada@example.com")
    back = way_back(provider, client := Client(), then="//elsewhere.example/")
    assert Client().get(back).status_code == 400
    assert client.get(back).url == "/"
    assert client.get(back).status_code == 400


def test_a_token_for_another_client_time_or_request_or_from_another_issuer_or_key_is_refused(home, provider):
    add_user(home, "ada", email="ada@example.com")
    for wrong in ({"aud": "other"}, {"exp": 1}, {"nonce": "other"}, {"iss": "https://other.example"}, {"sub": None}):
        assert sign_in(provider, **wrong) == 400, wrong
    assert sign_in(provider) == 302
    provider.signing_key = new_key()
    assert sign_in(provider) == 400


def test_only_a_verified_address_of_an_active_user_is_let_in_and_no_user_is_made(home, provider):
    for name in ("ada", "kim"):
        add_user(home, name, email=f"{name}@example.com")
    add_user(home, "no address")
    home.run("user", "change", "ada", "--deactivate")
    size = home.size()
    for email in ("ada@example.com", "eve@example.com", "\N{KELVIN SIGN}im@example.com", ""):
        assert sign_in(provider, email=email) == 403, email
    assert sign_in(provider, email="kim@example.com", email_verified=False) == 403
    assert home.size() == size


def test_an_address_that_only_userinfo_gives_counts_if_it_is_the_same_subjects(home, provider):
    add_user(home, "ada", email="ada@example.com")
    for userinfo, status in (({"sub": "1", "email": ADA["email"]}, 403), (ADA | {"sub": "2"}, 400), (ADA, 302)):
        provider.userinfo = userinfo
        assert sign_in(provider, email=None, email_verified=None) == status


def test_after_the_first_time_the_subject_counts_and_not_the_address(home, provider):
    ada = add_user(home, "ada", email="ada@example.com")
    assert [sign_in(provider), sign_in(provider, email="new@example.com"), sign_in(provider, sub="2")] == [
        302,
        302,
        403,
    ]
    (bound,) = entries_in(home, "user.bound")
    assert json.loads(bound.body) == {"actor": ada.actor, "issuer": provider.url}
    home.run("user", "change", "ada", "--unbind")
    assert [sign_in(provider, sub="2"), sign_in(provider)] == [302, 403]


def test_a_provider_that_is_away_or_an_extra_that_is_missing_is_told_in_a_sentence(home, settings, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "*")
    settings.CUSTODY_OIDC = Provider(f"http://127.0.0.1:{free_port()}", CLIENT_ID, CLIENT_SECRET)
    assert "failed at the provider" in Client().get("/admin/sso/").text
    monkeypatch.setitem(sys.modules, "authlib", None)
    assert "custody[oidc]" in home.run("serve", "--port=0", status=1).err
