"""Step 1: the seal."""

import asyncio
from collections.abc import Sequence
from hashlib import sha256
from io import BytesIO
from typing import Any, NamedTuple

from asn1crypto import cms, x509
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.validation import EmbeddedPdfSignature, SignatureCoverageLevel, validate_pdf_signature
from pyhanko_certvalidator import ValidationContext

from audits.evidence.seals import CHAIN_KEY, STAMPED_KEY, chain_digest
from audits.verify.outcome import FailureError
from audits.verify.stamps import Stamp, quieten, read_stamp

_ALTERED = "The file has been changed since it was sealed."


class Seal(NamedTuple):
    certificate: bytes
    """In DER."""
    stamp: Stamp | None


def read_seal(document: bytes, authorities: Sequence[x509.Certificate] = ()) -> Seal:
    """An intact seal over every byte of the file. Its stamp is trusted if it leads to one of `authorities`."""
    if not document.startswith(b"%PDF-"):
        raise FailureError("The file is not a PDF.")
    quieten()
    try:
        return _check(document, authorities)
    except FailureError:
        raise
    except Exception as error:  # a damaged file can fail anywhere in the PDF and ASN.1 readers
        raise FailureError(
            "The file is damaged, or was changed since it was sealed: its seal can't be read."
        ) from error


def _check(document: bytes, authorities: Sequence[x509.Certificate]) -> Seal:
    reader = PdfFileReader(BytesIO(document))
    signatures = reader.embedded_signatures
    if not signatures:
        raise FailureError("The file has no seal.")
    signature = signatures[0]
    certificate = signature.signer_cert
    # Whose certificate it is, is judged by the pin alone. A report doesn't lapse with it, so neither does this check.
    context = ValidationContext(trust_roots=[certificate], moment=certificate.not_valid_before, allow_fetching=False)
    status = validate_pdf_signature(signature, context, ts_validation_context=context, skip_diff=True)
    if not (status.intact and status.valid):
        raise FailureError(_ALTERED)
    if len(signatures) > 1 or status.coverage != SignatureCoverageLevel.ENTIRE_FILE:
        raise FailureError("Something was added to the file after it was sealed.")
    chain, unsigned = signature.other_embedded_certs, signature.signer_info["unsigned_attrs"]
    stamp = unsigned[0]["values"][0] if unsigned else None
    if (
        reader.root.get(CHAIN_KEY, chain_digest(())) != chain_digest(chain)
        or (STAMPED_KEY in reader.root) != bool(stamp)
        or not _has_no_slack(document, signature, stamp)
    ):
        raise FailureError(_ALTERED)
    digest = sha256(signature.signer_info["signature"].native).digest()
    return Seal(certificate.dump(), asyncio.run(read_stamp(stamp, digest, authorities)) if stamp else None)


def _has_no_slack(document: bytes, signature: EmbeddedPdfSignature, stamp: cms.ContentInfo | None) -> bool:
    """A signature can't cover its own container, so that must be the one encoding of what was signed."""
    _, gap_start, gap_end, _ = signature.byte_range
    certificate, signed = signature.signer_cert, signature.signer_info
    signer: dict[str, Any] = {
        "version": "v1",
        "sid": {"issuer_and_serial_number": {"issuer": certificate.issuer, "serial_number": certificate.serial_number}},
        "digest_algorithm": {"algorithm": "sha256"},
        "signature_algorithm": {"algorithm": "sha256_rsa"},
        "signed_attrs": signed["signed_attrs"],
        "signature": signed["signature"].native,
    }
    if stamp:
        signer["unsigned_attrs"] = [{"type": "signature_time_stamp_token", "values": [stamp]}]
    content = {
        "version": "v1",
        "digest_algorithms": [{"algorithm": "sha256"}],
        "encap_content_info": {"content_type": "data"},
        "certificates": [certificate, *signature.other_embedded_certs],
        "signer_infos": [signer],
    }
    expected: bytes = cms.ContentInfo({"content_type": "signed_data", "content": content}).dump().hex().upper().encode()
    return document[gap_start:gap_end] == b"<" + expected.ljust(gap_end - gap_start - 2, b"0") + b">"
