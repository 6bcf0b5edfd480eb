import json
import sys
from base64 import urlsafe_b64encode
from hashlib import sha256
from urllib.parse import parse_qsl, urlsplit

import flask
import pytest
import requests
from django.test import Client

from governance.site.environment import Provider
from tests.support.mailboxes import free_port
from tests.support.payloads import entries_in
from tests.support.users import add_user

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")  # the provider's use of Authlib


class LocalProvider:
    def __init__(self, server):
        self.url, self.app = f"http://localhost:{server.server_port}", server.app

    def knows(self, subject, email, verified=True):
        requests.put(
            f"{self.url}/users/{subject}", json={"email": email, "email_verified": verified}
        ).raise_for_status()

    def authorise(self, client, subject, **changes):
        """Goes there and back. Returns the address to come back to, and what Custody had asked for."""
        address = urlsplit(client.get("/admin/sso/?next=/admin/tokens/").url)
        asked = dict(parse_qsl(address.query))
        answer = requests.post(self.url + address.path, {"sub": subject}, params=asked | changes, allow_redirects=False)
        return answer.headers["Location"].removeprefix("http://127.0.0.1:8000"), asked

    def sign_in(self, subject, **changes):
        client = Client()
        return client.get(self.authorise(client, subject, **changes)[0])


@pytest.fixture
def provider(settings, monkeypatch):
    from oidc_provider_mock import run_server_in_thread

    monkeypatch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")  # for the provider; servers that tests start don't get it
    monkeypatch.setenv("NO_PROXY", "*")
    with run_server_in_thread(require_nonce=True) as server:
        local = LocalProvider(server)
        settings.CUSTODY_OIDC = Provider(local.url, "custody", "secret")
        local.knows("1", "Ada@example.com")
        yield local


def test_a_user_signs_in_through_the_provider_in_a_browser(home, provider, browser):
    home.run("user", "create", "ada", "--role=officer", "--email=ada@example.com")
    names = ("CUSTODY_OIDC_ISSUER", "CUSTODY_OIDC_CLIENT_ID", "CUSTODY_OIDC_CLIENT_SECRET")
    with home.serving(**dict(zip(names, (provider.url, "custody", "secret"), strict=True))) as server:
        page = browser.new_page()
        page.route("https://**", lambda route: route.abort())  # the provider's page names a style sheet elsewhere
        page.goto(f"{server.url}/admin/reports/")
        page.get_by_role("link", name="Use single sign-on").click()
        page.fill("input[name=sub]", "1")
        page.get_by_role("button", name="Authorize").click()
        page.wait_for_url(f"{server.url}/admin/reports/")
        assert page.inner_text("#user-tools strong").lower() == "ada"


def test_the_code_is_redeemed_with_pkce_once_and_only_by_the_browser_that_asked(home, provider):
    add_user(home, "ada", email="ada@example.com")
    client, verifiers = Client(), []
    back, asked = provider.authorise(client, "1")
    assert Client().get(back).status_code == 400
    with flask.request_started.connected_to(lambda app: verifiers.extend(flask.request.form.getlist("code_verifier"))):
        assert client.get(back).url == "/admin/tokens/"
    challenge = urlsafe_b64encode(sha256(verifiers[0].encode()).digest()).decode().rstrip("=")
    assert (asked["code_challenge_method"], asked["code_challenge"]) == ("S256", challenge)
    assert client.get(back).status_code == 400
    assert provider.sign_in("1", nonce="another").status_code == 400


def test_only_a_verified_address_of_an_active_user_is_let_in_and_no_user_is_made(home, provider):
    add_user(home, "ada", email="ada@example.com")
    add_user(home, "kim", email="kim@example.com")
    home.run("user", "change", "ada", "--deactivate")
    provider.knows("unverified", "kim@example.com", verified=False)
    provider.knows("kelvin", "\N{KELVIN SIGN}im@example.com")
    provider.knows("stranger", "eve@example.com")
    size = home.size()
    assert [provider.sign_in(each).status_code for each in ("1", "unverified", "kelvin", "stranger")] == [403] * 4
    assert home.size() == size


def test_after_the_first_time_the_subject_counts_and_not_the_address(home, provider):
    ada = add_user(home, "ada", email="ada@example.com")
    assert provider.sign_in("1").status_code == 302
    provider.knows("1", "renamed@example.com")
    provider.knows("2", "ada@example.com")
    assert [provider.sign_in(each).status_code for each in "12"] == [302, 403]
    assert [json.loads(each.body) for each in entries_in(home, "user.bound")] == [
        {"actor": ada.actor, "issuer": provider.url}
    ]
    home.run("user", "change", "ada", "--unbind")
    assert [provider.sign_in(each).status_code for each in "12"] == [403, 302]


def test_a_provider_that_is_away_or_an_extra_that_is_missing_is_told_in_a_sentence(home, settings, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "*")
    settings.CUSTODY_OIDC = Provider(f"http://127.0.0.1:{free_port()}", "custody", "secret")
    assert "failed at the provider" in Client().get("/admin/sso/").text
    monkeypatch.setitem(sys.modules, "authlib", None)
    assert "custody[oidc]" in home.run("serve", "--port=0", status=1).err
