import os
import sys
from typing import Any

from governance.ledger.projector import catch_up
from governance.management.base import CustodyCommand


class Command(CustodyCommand):
    help = "Internal to `ingest`: project new entries each time that bytes arrive on standard input, until it ends."

    def handle(self, *args: Any, **options: Any) -> None:
        while os.read(sys.stdin.fileno(), 1 << 16):
            catch_up()
