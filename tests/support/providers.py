"""An OpenID Connect provider on loopback. It insists on PKCE, and can be made to issue tokens that are wrong."""

import json
import secrets
import threading
import time
from base64 import b64encode, urlsafe_b64encode
from contextlib import contextmanager
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import ECKey

CLIENT_ID, CLIENT_SECRET = "custody", "only-for-tests"


def new_key():
    return ECKey.generate_key("P-256", {"kid": "1"})


class LocalProvider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://localhost:{self.server_port}"  # another site than Custody's, as cookies see it
        self.key = self.signing_key = new_key()
        self.claims, self.userinfo, self.codes = {}, {}, {}

    def configuration(self):
        names = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")
        endpoints = {name: f"{self.url}/{name}" for name in names}
        return {"issuer": self.url, "id_token_signing_alg_values_supported": ["ES256"], **endpoints}

    def authorise(self, asked):
        """Where the browser is sent back to."""
        self.codes[code := secrets.token_hex()] = asked
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"

    def redeem(self, form, authorization):
        asked = self.codes.pop(form["code"])
        assert authorization == "Basic " + b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
        assert (form["redirect_uri"], asked["code_challenge_method"]) == (asked["redirect_uri"], "S256")
        assert (
            urlsafe_b64encode(sha256(form["code_verifier"].encode()).digest()).decode() == asked["code_challenge"] + "="
        )
        now = int(time.time())
        claims = {
            "iss": self.url,
            "aud": CLIENT_ID,
            "iat": now,
            "exp": now + 600,
            "nonce": asked["nonce"],
        } | self.claims
        token = jwt.encode({"alg": "ES256", "kid": "1"}, claims, self.signing_key)
        return {"id_token": token, "access_token": secrets.token_hex(), "token_type": "Bearer"}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, provider = urlsplit(self.path), self.server
        if address.path == "/authorization_endpoint":
            back = provider.authorise(dict(parse_qsl(address.query)))
            return self._answer(f'<a href="{back}">Allow</a>', "text/html")
        documents = {
            "/.well-known/openid-configuration": provider.configuration(),
            "/jwks_uri": {"keys": [provider.key.as_dict(private=False)]},
            "/userinfo_endpoint": provider.userinfo,
        }
        return self._answer(json.dumps(documents.get(address.path)))

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self._answer(json.dumps(self.server.redeem(form, self.headers["Authorization"])))

    def _answer(self, body, content_type="application/json"):
        self.send_response(200)
        self.send_header("Content-Type", content_type)
        self.end_headers()
        self.wfile.write(body.encode())


@contextmanager
def local_provider():
    with LocalProvider() as provider:
        threading.Thread(target=provider.serve_forever, args=[0.02]).start()
        try:
            yield provider
        finally:
            provider.shutdown()
