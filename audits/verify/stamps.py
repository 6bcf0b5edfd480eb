"""An RFC 3161 time stamp on a seal."""

import logging
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from asn1crypto import cms, x509
from pyhanko.sign.validation.generic_cms import validate_tst_signed_data
from pyhanko.sign.validation.status import TimestampSignatureStatus
from pyhanko_certvalidator import ValidationContext

from audits.evidence.seals import name_in
from audits.verify.outcome import FailureError


class Stamp(NamedTuple):
    time: datetime
    authority: str
    """By its own word, unless it is trusted."""
    is_trusted: bool


def quieten() -> None:
    for name in ("pyhanko", "pyhanko_certvalidator"):  # they log a stack trace for each thing that we report
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)


async def read_stamp(token: cms.ContentInfo, digest: bytes, roots: Sequence[x509.Certificate] = ()) -> Stamp:
    """`digest` is the SHA-256 of the seal's signature. Certificates are judged at the stamp's own time."""
    quieten()
    time = token["content"]["encap_content_info"]["content"].parsed["gen_time"].native
    context = ValidationContext(trust_roots=list(roots), moment=time, allow_fetching=False)

    def imprint(algorithm: str) -> bytes:
        return digest if algorithm == "sha256" else b"another digest"

    status = TimestampSignatureStatus(**await validate_tst_signed_data(token["content"], context, imprint))
    if not (status.intact and status.valid):
        raise FailureError("Its time stamp was changed, or is for another seal.")
    return Stamp(time.astimezone(UTC), name_in(status.signing_cert.subject), status.trusted)
