from typing import Any

from governance.ledger.models import SetAside
from governance.ledger.projector import catch_up, drop_facts
from governance.ledger.storage import ledger_size
from governance.management.base import CustodyCommand, progress
from governance.text import counted


class Command(CustodyCommand):
    help = "Drop all facts and project them again from the ledger. The ledger itself is not touched."

    def handle(self, *args: Any, **options: Any) -> None:
        size = ledger_size()
        drop_facts()
        with progress("Projecting", size) as advance:
            catch_up(size, lambda done: advance(done, ""))
        set_aside = SetAside.objects.count()
        self.stdout.write(f"{counted(size, 'entry', 'entries')} projected, {set_aside:,} set aside.")
        for fact in SetAside.objects.order_by("entry")[:100]:
            self.say(f"Entry {fact.entry} {fact.reason}.")
        if set_aside:
            raise SystemExit(1)
