"""The REST catalog. pyiceberg signs in and lists; a table is fetched here, to keep its metadata as it was sent."""

import time
from contextlib import suppress
from functools import partial
from hashlib import sha256
from typing import Any

import msgspec
from pyiceberg.catalog.rest import Endpoints, RestCatalog
from pyiceberg.exceptions import NoSuchNamespaceError
from requests import HTTPError, PreparedRequest, Response, Session

from governance.connectors.iceberg.clients.base import (
    MAX_METADATA_BYTES,
    AbsentError,
    CatalogError,
    Client,
    Identifier,
    Pointer,
)
from governance.connectors.iceberg.properties import Properties, timeout_of

MAX_PAGES = 10_000
_FROM_SERVER = ("prefix", "namespace-separator")
_ABSENT = ("NoSuchTable", "NoSuchNamespace", "NoSuchIcebergTable")
_ETAG = "etag:"


class _Credential(msgspec.Struct):
    prefix: str
    config: dict[str, Any]


class _Loaded(msgspec.Struct, rename="kebab"):
    metadata: msgspec.Raw
    metadata_location: str | None = None
    config: dict[str, Any] | None = None
    storage_credentials: list[_Credential] | None = None


class _Catalog(RestCatalog):
    requests_left = MAX_PAGES

    def _fetch_config(self) -> None:
        """A server's configuration could name a class to import, or another address for our credentials."""
        own = dict(self.properties)
        super()._fetch_config()
        self.properties = own | {key: str(self.properties[key]) for key in _FROM_SERVER if key in self.properties}
        self.uri = own["uri"]

    def _config_headers(self, session: Session) -> None:
        """The one step that sees a session before its first request."""
        super()._config_headers(session)
        session.send = partial(self._send, session)  # type: ignore[method-assign]

    def _send(self, session: Session, request: PreparedRequest, **options: Any) -> Response:
        self.requests_left -= 1
        if self.requests_left < 0:
            raise CatalogError(f"The catalog's list did not end after {MAX_PAGES:,} pages.")
        timeout = timeout_of(self.properties)
        deadline, body = time.monotonic() + timeout, bytearray()
        adapter = session.get_adapter(request.url or "")
        with adapter.send(request, **_transport(options, timeout)) as response:
            if response.is_redirect:
                raise CatalogError("The catalog answered with a redirect. Set `uri` to the address that it leads to.")
            while chunk := response.raw.read1(1 << 20, decode_content=True):
                body += chunk
                if len(body) > MAX_METADATA_BYTES or time.monotonic() > deadline:
                    raise CatalogError(
                        f"The answer was over {MAX_METADATA_BYTES >> 20} MB, or took over {timeout:g} s."
                    )
            response._content, response.encoding = bytes(body), "utf-8"
        return response


def _transport(options: dict[str, Any], timeout: float) -> dict[str, Any]:
    return {key: options[key] for key in ("verify", "cert", "proxies")} | {"stream": True, "timeout": timeout}


class RestClient(Client):
    def __init__(self, name: str, properties: Properties) -> None:
        settings: dict[str, Any] = {"oauth2-server-uri": properties["uri"].rstrip("/") + "/v1/oauth/tokens"}
        client = {part: properties[key] for part in ("cert", "key") if (key := f"ssl.client.{part}") in properties}
        settings["ssl"] = {"cabundle": properties.get("ssl.cabundle"), "client": client}
        settings["rest.sigv4.max-retries"] = "1"
        if "token" not in properties and "credential" not in properties:
            settings["auth"] = {"type": "noop"}
        self._catalog = _Catalog(name, **settings | dict(properties))

    def namespaces(self, parent: Identifier) -> list[Identifier]:
        return self._listed(self._catalog.list_namespaces, parent)

    def tables(self, namespace: Identifier) -> list[Identifier]:
        return self._listed(self._catalog.list_tables, namespace)

    def locate(self, table: Identifier, known: str = "") -> Pointer:
        catalog = self._catalog
        catalog.requests_left = MAX_PAGES
        url = catalog.url(Endpoints.load_table, **catalog._split_identifier_for_path(table))
        headers = {"If-None-Match": known.removeprefix(_ETAG)} if known.startswith(_ETAG) else {}
        if (response := catalog._session.get(url, headers=headers)).status_code in (401, 419):
            catalog._refresh_token()
            response = catalog._session.get(url, headers=headers)
        if response.status_code == 304 and headers:
            return Pointer("", known)
        if response.status_code != 200:
            raise _failure(response)
        loaded = msgspec.json.decode(response.content, type=_Loaded)
        location, document = loaded.metadata_location or "", bytes(loaded.metadata)
        fitting = (each for each in loaded.storage_credentials or () if location.startswith(each.prefix))
        best = max(fitting, key=lambda each: len(each.prefix), default=_Credential("", {}))
        vended = {key: str(value) for key, value in ((loaded.config or {}) | best.config).items()}
        version = _ETAG + tag if (tag := response.headers.get("ETag")) else sha256(document).hexdigest()
        return Pointer(location, version, document, vended)

    def close(self) -> None:
        self._catalog._session.close()

    def _listed(self, ask: Any, namespace: Identifier) -> list[Identifier]:
        self._catalog.requests_left = MAX_PAGES
        try:
            return list(ask(namespace))
        except NoSuchNamespaceError as error:
            if isinstance(cause := error.__cause__, HTTPError) and cause.response is not None:
                raise _failure(cause.response) from error
            raise


def _failure(response: Response) -> Exception:
    """A proxy answers 404 too, so only the protocol's own error says that something is absent."""
    kind = message = ""
    with suppress(ValueError, LookupError, TypeError, RecursionError):
        error = response.json()["error"]
        kind, message = str(error["type"]), str(error["message"])
    if response.status_code == 404 and kind.startswith(_ABSENT):
        return AbsentError("The catalog has no such table or namespace.")
    return CatalogError(f"The catalog answered with status {response.status_code}. {kind} {message}")
