"""The seal as this installation is set to make it."""

from asn1crypto import cms, pem, tsp, x509
from django.conf import settings
from pyhanko.sign.timestamps import TimeStamper, TimestampRequestError

from audits.evidence.attachments import Sealing
from audits.evidence.seals import name_in
from audits.render.pdf.packaging import MAX_STAMP_BYTES, seal
from audits.verify.stamps import read_stamp
from governance.errors import RefusalError
from governance.ledger.format.keys import certificate_fingerprint
from governance.ledger.seals import seal_credentials
from governance.sending import SendingError, ask, host_of
from governance.text import shorten


class Sealer:
    def __init__(self) -> None:
        self._credentials, self._url = seal_credentials(), settings.CUSTODY_TIME_STAMP_URL
        self.fingerprint = certificate_fingerprint(self._credentials.certificate)
        certificate = x509.Certificate.load(pem.unarmor(self._credentials.certificate.encode())[2])
        is_own = bool(settings.CUSTODY_SEAL_FILES)
        self.described = Sealing(
            holder=name_in(certificate.subject) if is_own else None,
            issuer=name_in(certificate.issuer) if is_own and not certificate.self_issued else None,
            stamped_by=host_of(self._url) if self._url else None,
        )

    def seal(self, document: bytes) -> bytes:
        return seal(document, *self._credentials, stamper=_Authority(self._url) if self._url else None)


class _Authority(TimeStamper):
    """It is sent only a digest. Its stamp is checked as a recipient will check it."""

    def __init__(self, url: str) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self._url = url

    async def async_request_tsa_response(self, req: tsp.TimeStampReq) -> tsp.TimeStampResp:
        return tsp.TimeStampResp.load(ask(self._url, req.dump(), "application/timestamp-query", most=MAX_STAMP_BYTES))

    async def async_timestamp(self, message_digest: bytes, md_algorithm: str) -> cms.ContentInfo:
        try:
            token = await super().async_timestamp(message_digest, md_algorithm)
            await read_stamp(token, message_digest)
        except (SendingError, TimestampRequestError) as error:
            cause = shorten(str(error), 300)
        except Exception:  # noqa: BLE001 - a wrong answer can fail anywhere in the ASN.1 readers
            cause = f"{host_of(self._url)} answered with something that is not a valid RFC 3161 time stamp for it."
        else:
            return token
        raise RefusalError(
            f"The time-stamp authority (CUSTODY_TIME_STAMP_URL) gave no stamp, so nothing was sealed. {cause}"
        )
