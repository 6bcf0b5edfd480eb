"""Reading the organisation's own seal certificate and key."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes
from cryptography.hazmat.primitives.serialization import pkcs12

from governance.errors import RefusalError
from governance.files import SMALL_BYTES

LEAST_BITS, LONGEST_CHAIN = 2048, 10
_PEM_KEY = re.compile(rb"-----BEGIN ([A-Z ]*PRIVATE KEY)-----.*?-----END \1-----", re.S)


class CertificateError(RefusalError):
    def __init__(self, problem: str) -> None:
        super().__init__(f"The seal certificate (CUSTODY_SEAL_CERTIFICATE) can't be used: {problem}.")


class Credentials(NamedTuple):
    """All in PEM."""

    key: bytes
    certificate: str
    chain: tuple[str, ...] = ()


def read_credentials(paths: Sequence[Path], password: str) -> Credentials:
    """From one PKCS #12 file, or from PEM files that between them hold a key, its certificate and any chain."""
    key, certificates = _opened([_read(each) for each in paths], password.encode(errors="surrogateescape") or None)
    if key is None:
        raise CertificateError("it holds no private key. Name the key's file in CUSTODY_SEAL_KEY")
    if not isinstance(key, rsa.RSAPrivateKey) or key.key_size < LEAST_BITS:
        raise CertificateError(f"only RSA keys of at least {LEAST_BITS} bits are supported")
    matching = [each for each in certificates if _is_for(each, key)]
    if not matching:
        raise CertificateError("the private key is not the certificate's")
    own = max(matching, key=lambda each: each.not_valid_after_utc)
    _require_fit(own)
    chain = dict.fromkeys(_pem(each) for each in certificates if each not in matching)
    if len(chain) > LONGEST_CHAIN:
        raise CertificateError(f"its chain has more than {LONGEST_CHAIN} certificates")
    plain = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return Credentials(key.private_bytes(*plain), _pem(own), tuple(chain))


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(SMALL_BYTES + 1)
    except OSError as error:
        raise CertificateError(f"{path} can't be read ({error.strerror})") from None
    if len(content) > SMALL_BYTES:
        raise CertificateError(f"{path} is over {SMALL_BYTES:,} bytes, which no certificate is")
    return content


def _opened(files: list[bytes], password: bytes | None) -> tuple[PrivateKeyTypes | None, list[x509.Certificate]]:
    whole = b"\n".join(files)
    try:
        if b"-----BEGIN" not in files[0]:
            key, own, others = pkcs12.load_key_and_certificates(files[0], password)
            return key, [*filter(None, [own]), *others]
        if b"-----BEGIN CERTIFICATE-----" not in whole:
            raise CertificateError("it holds no certificate")
        certificates, found = x509.load_pem_x509_certificates(whole), _PEM_KEY.search(whole)
        if found is None:
            return None, certificates
        return serialization.load_pem_private_key(
            found[0], password if b"ENCRYPTED" in found[0] else None
        ), certificates
    except UnsupportedAlgorithm:
        raise CertificateError("its kind of key or encryption is not supported") from None
    except (ValueError, TypeError, x509.InvalidVersion):
        raise CertificateError("it is not PKCS #12 or PEM, or CUSTODY_SEAL_PASSWORD is wrong or missing") from None


def _is_for(certificate: x509.Certificate, key: rsa.RSAPrivateKey) -> bool:
    try:
        return certificate.public_key() == key.public_key()
    except (UnsupportedAlgorithm, ValueError):
        return False


def _require_fit(certificate: x509.Certificate) -> None:
    now = datetime.now(UTC)
    if certificate.not_valid_after_utc < now:
        raise CertificateError(f"it expired on {certificate.not_valid_after_utc:%Y-%m-%d}")
    if certificate.not_valid_before_utc > now:
        raise CertificateError(f"it is not valid until {certificate.not_valid_before_utc:%Y-%m-%d %H:%M} UTC")
    if certificate.public_key_algorithm_oid != x509.PublicKeyAlgorithmOID.RSAES_PKCS1_v1_5:
        raise CertificateError("a key that is limited to RSA-PSS is not supported")
    try:
        usages = [each.value for each in certificate.extensions if isinstance(each.value, x509.KeyUsage)]
    except (ValueError, x509.DuplicateExtension):
        raise CertificateError("its extensions are malformed") from None
    if any(not (each.digital_signature or each.content_commitment) for each in usages):
        raise CertificateError("its key usage doesn't allow signing")


def _pem(certificate: x509.Certificate) -> str:
    return certificate.public_bytes(serialization.Encoding.PEM).decode()
