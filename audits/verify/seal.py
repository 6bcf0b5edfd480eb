"""Step 1: the seal."""

import logging
from io import BytesIO
from typing import Any

from asn1crypto import cms
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.validation import EmbeddedPdfSignature, SignatureCoverageLevel, validate_pdf_signature
from pyhanko_certvalidator import ValidationContext

from audits.verify.outcome import FailureError

_ALTERED = "The file has been changed since it was sealed."


def sealed_by(document: bytes) -> bytes:
    """The DER certificate of an intact seal over every byte of the file."""
    if not document.startswith(b"%PDF-"):
        raise FailureError("The file is not a PDF.")
    for name in ("pyhanko", "pyhanko_certvalidator"):  # they log a stack trace for each thing that we report
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    try:
        return _check(document)
    except FailureError:
        raise
    except Exception as error:  # a damaged file can fail anywhere in the PDF and ASN.1 readers
        raise FailureError(
            "The file is damaged, or was changed since it was sealed: its seal can't be read."
        ) from error


def _check(document: bytes) -> bytes:
    signatures = PdfFileReader(BytesIO(document)).embedded_signatures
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
    if not status.bottom_line or not _has_no_slack(document, signature):
        raise FailureError(_ALTERED)
    der: bytes = certificate.dump()
    return der


def _has_no_slack(document: bytes, signature: EmbeddedPdfSignature) -> bool:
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
    content = {
        "version": "v1",
        "digest_algorithms": [{"algorithm": "sha256"}],
        "encap_content_info": {"content_type": "data"},
        "certificates": [certificate],
        "signer_infos": [signer],
    }
    expected: bytes = cms.ContentInfo({"content_type": "signed_data", "content": content}).dump().hex().upper().encode()
    return document[gap_start:gap_end] == b"<" + expected.ljust(gap_end - gap_start - 2, b"0") + b">"
