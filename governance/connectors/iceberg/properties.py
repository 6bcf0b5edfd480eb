"""The pyiceberg properties that a catalog may have. None of them names code, and none holds a secret itself."""

import os
import re
from collections.abc import Mapping
from urllib.parse import quote, quote_plus, unquote

from governance.errors import RefusalError, UsageError
from governance.ledger.masking.text import Genre, mask_name, mask_text, passwords_in_uris
from governance.ledger.masking.words import MASK, suspicion_of
from governance.text import in_quotes, shorten, visible

Properties = Mapping[str, str]

SECRET_PREFIX = "CUSTODY_CATALOG_"  # noqa: S105
MAX_PROPERTIES = 100
MAX_VALUE = 2000
DEFAULT_TIMEOUT, MAX_TIMEOUT = 30, 600

_HIDDEN = """token credential client.secret-access-key client.session-token s3.secret-access-key s3.session-token
    glue.secret-access-key glue.session-token gcs.oauth2.token adls.account-key adls.sas-token adls.client-secret"""
_PLAIN = """type uri warehouse timeout locations catalog-name prefix oauth2-server-uri scope audience resource
    rest-page-size ssl.cabundle ssl.client.cert ssl.client.key rest.sigv4-enabled rest.signing-region rest.signing-name
    client.region client.access-key-id client.role-arn client.role-session-name client.profile-name
    s3.endpoint s3.region s3.access-key-id s3.anonymous s3.proxy-uri s3.role-arn s3.role-session-name
    s3.force-virtual-addressing s3.resolve-region glue.id glue.region glue.endpoint glue.access-key-id
    glue.profile-name ugi hive.kerberos-authentication hive.kerberos-service-name gcs.service.host
    gcs.oauth2.token-expires-at gcs.default-location adls.account-name adls.client-id adls.tenant-id
    adls.blob-storage-authority adls.dfs-storage-authority adls.blob-storage-scheme adls.dfs-storage-scheme"""
_SECRETS = frozenset(_HIDDEN.split())
KNOWN = _SECRETS | frozenset(_PLAIN.split())

_ADDRESS = "type uri warehouse prefix catalog-name glue.id glue.region glue.endpoint client.region"
_HEADER = re.compile(r"header\.[A-Za-z0-9_-]{1,100}")
_REFERENCE = re.compile(r"\$\{([^}]*)\}?")
_VARIABLE = re.compile(rf"\$\{{{SECRET_PREFIX}[A-Z0-9_]+\}}")
_ENDS_IN_VARIABLE = re.compile(rf"(?:Bearer |Basic |[^:$]+:|{_VARIABLE.pattern}:)?{_VARIABLE.pattern}")
_PASSWORD_VARIABLE = re.compile(rf":{_VARIABLE.pattern}@")
_SCHEMES = {
    "rest": ("http://", "https://"),
    "sql": ("sqlite:///", "postgresql://", "postgresql+psycopg://", "postgresql+psycopg2://"),
    "hive": ("thrift://",),
    "glue": (),
}


def check(properties: Properties) -> None:
    """As an administrator wrote them. No message repeats a value, which might be a secret."""
    if len(properties) > MAX_PROPERTIES:
        raise UsageError(f"A catalog may have {MAX_PROPERTIES} properties.")
    for key, value in properties.items():
        require_known(key)
        if not 0 < len(value) <= MAX_VALUE or not value.isprintable():
            raise UsageError(f"The value of `{key}` must be 1 to {MAX_VALUE:,} printable characters.")
        if not all(_VARIABLE.fullmatch(each[0]) for each in _REFERENCE.finditer(value)):
            raise UsageError(f"`{key}` may name only variables of the form ${{{SECRET_PREFIX}NAME}}, in capitals.")
        rest = _VARIABLE.sub("", _PASSWORD_VARIABLE.sub("@", value))
        if not _ENDS_IN_VARIABLE.fullmatch(value) if _is_secret(key) else mask_text(rest, Genre.TEXT) != rest:
            raise UsageError(
                f"`{key}` holds a secret, and Custody stores none. Put the secret in an environment variable "
                f"whose name starts with {SECRET_PREFIX}, and write ${{{SECRET_PREFIX}NAME}} in its place."
            )
    timeout_of(properties)
    if not _VARIABLE.match(properties.get("uri", "")):
        type_of(properties)


def require_known(key: str) -> None:
    if key not in KNOWN and not _HEADER.fullmatch(key):
        reason = "would choose code to run" if "impl" in key else "is not one that Custody uses"
        raise UsageError(f"The property {in_quotes(key)} {reason}. docs/iceberg.md lists those that it takes.")


def filled(properties: Properties) -> dict[str, str]:
    """With each `${NAME}` replaced by that environment variable."""

    def value_of(match: re.Match[str]) -> str:
        name = match[0][2:-1]
        if not (value := os.environ.get(name, "").strip()):
            raise RefusalError(f"The environment variable {name} is not set in this process.")
        is_password = match.string[: match.start()].endswith(":") and match.string[match.end() :].startswith("@")
        return quote(value, safe="", errors="surrogateescape") if is_password else value

    return {key: _VARIABLE.sub(value_of, value) for key, value in properties.items()}


def type_of(properties: Properties) -> str:
    uri = properties.get("uri", "")
    inferred = next((kind for kind, schemes in _SCHEMES.items() if uri.startswith(schemes)), "")
    if (kind := properties.get("type", inferred).lower()) not in _SCHEMES:
        raise UsageError(
            "A catalog needs a `uri` that starts with https://, http://, postgresql://, sqlite:/// or thrift://, "
            "or `type=glue`. The types are rest, sql, hive and glue."
        )
    if _SCHEMES[kind] and kind != inferred:
        raise UsageError(f"A {kind} catalog needs a `uri` that starts with {' or '.join(_SCHEMES[kind][:2])}.")
    return kind


def address_of(properties: Properties) -> dict[str, str]:
    """The properties that say which catalog it is."""
    return {key: mask_name(properties[key]) for key in _ADDRESS.split() if key in properties}


def timeout_of(properties: Properties) -> float:
    value = properties.get("timeout", str(DEFAULT_TIMEOUT))
    if not (re.fullmatch(r"[0-9]{1,3}(\.[0-9]{1,3})?", value) and 0 < float(value) <= MAX_TIMEOUT):
        raise UsageError(f"`timeout` must be a number of seconds, above 0 and at most {MAX_TIMEOUT}.")
    return float(value)


def without_secrets(text: str, properties: Properties) -> str:
    """A message from a library or a server, made fit to store and show. `properties` are filled in."""
    secrets = {value for name, value in os.environ.items() if name.startswith(SECRET_PREFIX)}
    for key, value in properties.items():
        data = value.encode(errors="replace")
        secrets.update(unquote(data[start:end]) for start, end in passwords_in_uris(data))
        if _is_secret(key):
            secrets.update((value, re.split("[: ]", value, maxsplit=1)[-1]))
    plain = {each.strip().encode(errors="replace").decode() for each in secrets if each.strip()}
    spellings = {form for each in plain for form in (each, quote(each, safe=""), quote_plus(each), repr(each)[1:-1])}
    for secret in sorted(spellings, key=len, reverse=True):
        text = text.replace(secret, MASK)
    return shorten(visible(mask_text(" ".join(text[:5000].split()), Genre.TEXT)), 500)


def _is_secret(key: str) -> bool:
    return key in _SECRETS or (key.startswith("header.") and bool(suspicion_of(key.removeprefix("header."))))
