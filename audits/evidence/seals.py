"""What the maker and the checker of a seal must agree on."""

from collections.abc import Iterable
from hashlib import sha256

from asn1crypto import x509

from governance.text import shorten, visible

CHAIN_KEY, STAMPED_KEY = "/CustodySealChain", "/CustodySealStamped"
"""In the PDF's catalog. A signature can't cover its own container, so the signed bytes say what else that holds."""


def chain_digest(chain: Iterable[x509.Certificate]) -> str:
    return sha256(b"".join(sorted(each.dump() for each in chain))).hexdigest()


def name_in(name: x509.Name) -> str:
    """The one that a person would know it by."""
    parts = name.native
    return visible(shorten(str(parts.get("common_name") or parts.get("organization_name") or "unnamed"), 120))
