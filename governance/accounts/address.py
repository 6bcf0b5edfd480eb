"""Where people reach this installation. Links never take it from a request, whose Host anyone can choose."""

from pathlib import Path

from django.conf import settings

from governance.files import write_whole

_DEFAULT = "http://127.0.0.1:8000"


def public_address() -> str:
    if settings.CUSTODY_URL:
        return str(settings.CUSTODY_URL)
    return _note().read_text() if _note().exists() else _DEFAULT


def note_address(address: str) -> None:
    """So that commands print links to where `serve` last listened."""
    write_whole(_note(), address.encode(), private=True)


def _note() -> Path:
    return Path(settings.CUSTODY_HOME, "address")
