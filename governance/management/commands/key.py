from typing import Any

from governance.ledger.seals import keys_to_give
from governance.management.base import CustodyCommand


class Command(CustodyCommand):
    help = "Print the public keys. Give them to a report's recipient by another way than the report."

    def handle(self, *args: Any, **options: Any) -> None:
        keys, problem = keys_to_give()
        if problem:
            self.say(f"{problem} No report can be sealed until that is mended.")
        self.write_json(keys)
        self.say(f"Ledger key fingerprint: {keys.current.fingerprint}")
