from typing import Any

from governance.management.base import CustodyCommand


class Command(CustodyCommand):
    help = "Make or upgrade the home, database and keys, as every command does first. `migrate` leads here."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write("The database is up to date.")
