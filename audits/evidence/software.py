"""Which software worked the evidence out. Other software may rightly come to another answer."""

from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from platform import python_version_tuple

from governance.site.shipped import FIXTURES

_PACKAGES = Path(__file__).parents[2]
_LIBRARIES = ("msgspec", "pyiceberg", "sqlglot")
"""Those that read entries."""


@cache
def software() -> dict[str, str]:
    """The digest tells two builds of one version apart."""
    sources = (path for package in ("audits", "governance") for path in (_PACKAGES / package).rglob("*.py"))
    digests = sorted(
        sha256(b"\n".join(path.read_bytes().splitlines())).digest() for path in (*sources, *FIXTURES.glob("*.json"))
    )
    return {
        "custody source": sha256(b"".join(digests)).hexdigest()[:16],
        "python": ".".join(python_version_tuple()[:2]),
        **{name: version(name) for name in _LIBRARIES},
    }
