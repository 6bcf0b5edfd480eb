"""One HTML file that checks an export in a browser. It is published apart from the reports, never inside one."""

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from string import Template

from governance import __version__

FILE_NAME = "verifier.html"
_SCRIPTS = ("bytes.js", "zip.js", "ledger.js", "checks.js", "page.js")


@cache
def verifier_page() -> bytes:
    parts = {"policy": security_policy(), "style": _style(), "script": _script(), "version": __version__}
    return Template(_read("page.html")).substitute(parts).encode()


def security_policy() -> str:
    """Its own script and style may run. It may load nothing, and send nothing."""
    script, style = (b64encode(sha256(each.encode()).digest()).decode() for each in (_script(), _style()))
    own = f"script-src 'sha256-{script}'; style-src 'sha256-{style}'"
    return f"default-src 'none'; {own}; base-uri 'none'; form-action 'none'"


def _script() -> str:
    return "\n".join(['\n"use strict";\n', *map(_read, _SCRIPTS)])


def _style() -> str:
    return "\n" + _read("page.css")


def _read(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")
