"""The key and certificate that seal reports now."""

from django.conf import settings

from governance.ledger.append import ledger_lock
from governance.ledger.certificates import CertificateError, Credentials, read_credentials
from governance.ledger.format.keys import KeyFile
from governance.ledger.keyring import keyring_for
from governance.ledger.keys import SEAL_ADOPTED, SYSTEM, SealAdopted, public_keys
from governance.ledger.models import Head
from governance.ledger.record import record


def seal_credentials() -> Credentials:
    """The organisation's certificate is recorded when first used, so that every later key file lists it."""
    if not settings.CUSTODY_SEAL_FILES:
        return Credentials(keyring_for(Head.objects.get()).seal_key_pem, public_keys().seal_certificates[0])
    own = read_credentials(settings.CUSTODY_SEAL_FILES, settings.CUSTODY_SEAL_PASSWORD)
    with ledger_lock():
        if own.certificate not in public_keys().seal_certificates:
            record(SYSTEM, SEAL_ADOPTED, SealAdopted(own.certificate, own.chain))
    return own


def keys_to_give() -> tuple[KeyFile, str | None]:
    """With the certificate that will seal the next report; or without it, and why it can't be used."""
    try:
        if settings.CUSTODY_SEAL_FILES:
            seal_credentials()
    except CertificateError as error:  # the keys of earlier reports are still needed
        return public_keys(), str(error)
    return public_keys(), None
