from typing import Any

from governance.ledger.keys import public_keys
from governance.management.base import CustodyCommand


class Command(CustodyCommand):
    help = "Print the public keys. Give them to a report's recipient by another way than the report."

    def handle(self, *args: Any, **options: Any) -> None:
        keys = public_keys()
        self.write_json(keys)
        self.say(f"Ledger key fingerprint: {keys.current.fingerprint}")
