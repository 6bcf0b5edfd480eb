"""Sending something out of the service: a request, a signed webhook, or mail."""

import hmac
import time
from base64 import b64decode, b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage, get_connection

from governance import __version__
from governance.errors import RefusalError
from governance.text import shorten, visible

if TYPE_CHECKING:
    from requests import Response

TIMEOUT_SECONDS = 10
_SECRET_MARK = "whsec_"  # noqa: S105


class SendingError(RefusalError):
    """It names the host and the cause, and never the rest of an address, which may be a secret."""


def ask(url: str, body: bytes, content_type: str, *, most: int) -> bytes:
    """POST, for an answer of at most `most` bytes."""
    answer, until = b"", time.monotonic() + TIMEOUT_SECONDS
    with _posted(url, body, {"Content-Type": content_type}) as response:
        for chunk in response.iter_content(1024):
            if len(answer := answer + chunk) > most or time.monotonic() > until:
                raise SendingError(f"{host_of(url)} gave an answer that is too slow, or over {most:,} bytes.")
    return answer


def send_webhook(url: str, message_id: str, body: bytes, secret: str | None) -> None:
    """JSON, with the headers of Standard Webhooks. A repeat of one message should have the same id."""
    now = str(int(time.time()))
    headers = {"Content-Type": "application/json", "webhook-id": message_id, "webhook-timestamp": now}
    if secret:
        signature = hmac.digest(_key_of(secret), f"{message_id}.{now}.".encode() + body, "sha256")
        headers["webhook-signature"] = f"v1,{b64encode(signature).decode()}"
    with _posted(url, body, headers):
        return


def send_mail(address: str, subject: str, body: str, files: Mapping[str, bytes] | None = None) -> None:
    """Files arrive byte for byte."""
    if (server := settings.CUSTODY_MAIL) is None:
        raise SendingError("No mail server is set (CUSTODY_MAIL_URL).")
    smtp = get_connection(
        "django.core.mail.backends.smtp.EmailBackend",
        host=server.host,
        port=server.port,
        username=server.username,
        password=server.password,
        use_tls=server.scheme == "smtp+tls",
        use_ssl=server.scheme == "smtp+ssl",
        timeout=TIMEOUT_SECONDS,
    )
    try:
        message = EmailMessage(subject, body, server.sender, [address], connection=smtp)
        for name, content in (files or {}).items():
            message.attach(name, content, "application/octet-stream")
        message.send()
    except (OSError, ValueError) as error:
        raise SendingError(f"The mail could not be sent: {visible(shorten(str(error), 300))}") from error


def host_of(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]


@contextmanager
def _posted(url: str, body: bytes, headers: Mapping[str, str]) -> Iterator["Response"]:
    import requests
    from urllib3.exceptions import HTTPError

    host, sent = host_of(url), {"User-Agent": f"custody/{__version__}", **headers}
    try:
        with requests.post(url, body, headers=sent, timeout=TIMEOUT_SECONDS, allow_redirects=False, stream=True) as got:
            if not 200 <= got.status_code < 300:
                redirect = ", a redirect, which is not followed" * (300 <= got.status_code < 400)
                raise SendingError(f"{host} answered with the status {got.status_code}{redirect}.")
            yield got
    except requests.Timeout:
        raise SendingError(f"{host} didn't answer within {TIMEOUT_SECONDS} seconds.") from None
    except (OSError, HTTPError, ValueError) as error:
        raise SendingError(f"{host} can't be reached: {_cause(error)}.") from None


def _cause(error: BaseException) -> str:
    while inner := error.__cause__ or error.__context__:
        error = inner
    return str(getattr(error, "strerror", None) or type(error).__name__)


def _key_of(secret: str) -> bytes:
    if not secret.startswith(_SECRET_MARK):
        return secret.encode(errors="surrogateescape")
    try:
        return b64decode(secret.removeprefix(_SECRET_MARK), validate=True)
    except ValueError:
        raise SendingError(f"A secret that starts with {_SECRET_MARK} must go on in base64.") from None
