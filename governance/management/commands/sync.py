from argparse import ArgumentParser
from typing import Any

from governance.access.actors import command_actor
from governance.connectors.iceberg.catalogs import catalog_named
from governance.connectors.iceberg.models import Catalog, CatalogTable
from governance.connectors.iceberg.schedule import sync_now
from governance.connectors.iceberg.states import catalog_state, counts_in_words, table_state, tables_in
from governance.errors import RefusalError
from governance.management.base import CustodyCommand

State = CatalogTable.State


class Command(CustodyCommand):
    help = "Read the history of Iceberg tables from their catalogs, now and in this process."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("catalog", nargs="?", metavar="CATALOG", help="default: all")
        parser.add_argument("--json", action="store_true", help="print each catalog with every table's state")

    def handle(self, *args: Any, catalog: str | None, **options: Any) -> None:
        catalogs = list(Catalog.objects.order_by("name")) if catalog is None else [catalog_named(catalog)]
        if not catalogs:
            self.say("There is no catalog yet. `custody catalog add` sets one up.")
        answers, failed = [], []
        for each in catalogs:
            read = sync_now(command_actor(), each.name, lambda: self.say("Waiting for a worker that is reading it."))
            rows = list(tables_in(read))
            answers.append({"catalog": catalog_state(read), "tables": list(map(table_state, rows))})
            failed += [read.name] * bool(read.error or any(row.is_failing for row in rows))
            if read.error:
                self.say(f"{read.name}: {read.error}")
            if not options["json"] and read.succeeded_at == read.tried_at:
                self._tell(read, rows)
        if options["json"]:
            self.write_json(answers)
        if failed:
            raise RefusalError(f"Not everything could be read from {', '.join(failed)}.")

    def _tell(self, catalog: Catalog, rows: list[CatalogTable]) -> None:
        for row in rows:
            if row.state not in (State.UNCHANGED, State.GONE):
                self.stdout.write("\t".join((catalog.name, row.label, row.state, row.note)).rstrip())
        self.stdout.write(f"{catalog.name}: {counts_in_words(catalog_state(catalog).table_counts)}.")
