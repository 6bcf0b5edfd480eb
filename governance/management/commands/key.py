from typing import Any

from django.conf import settings

from governance.ledger.certificates import CertificateError
from governance.ledger.keys import public_keys
from governance.ledger.seals import seal_credentials
from governance.management.base import CustodyCommand


class Command(CustodyCommand):
    help = "Print the public keys. Give them to a report's recipient by another way than the report."

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            if settings.CUSTODY_SEAL_FILES:
                seal_credentials()
        except CertificateError as error:  # the keys of earlier reports are still needed
            self.say(f"{error} No report can be sealed until that is mended.")
        keys = public_keys()
        self.write_json(keys)
        self.say(f"Ledger key fingerprint: {keys.current.fingerprint}")
