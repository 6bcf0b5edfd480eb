from argparse import ArgumentParser
from dataclasses import replace
from typing import Any

from governance.access.actors import command_actor
from governance.connectors.iceberg import catalogs
from governance.connectors.iceberg.models import Catalog
from governance.connectors.iceberg.properties import SECRET_PREFIX
from governance.errors import RefusalError
from governance.management.base import CustodyCommand


class Command(CustodyCommand):
    help = "Add, list, change, test and remove Iceberg catalogs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="set a catalog up")
        change = actions.add_parser("change", help="change what is given, and keep the rest")
        test = actions.add_parser("test", help="connect, list the tables and fetch one; record nothing")
        remove = actions.add_parser("remove", help="stop reading a catalog; what was read stays in the ledger")
        actions.add_parser("list", help="list catalogs, with their last success and error")
        for each in (add, change, test, remove):
            each.add_argument("name", metavar="NAME")
        for each in (add, change):
            each.add_argument(
                "--property",
                action="append",
                default=[],
                metavar="KEY=VALUE",
                help=f"such as uri=https://…; write a secret as '${{{SECRET_PREFIX}NAME}}'. Repeatable",
            )
            each.add_argument("--namespace", help="the OpenLineage namespace of its tables (default: iceberg://NAME)")
            each.add_argument("--prefix", help="what comes before `namespace.table` in their OpenLineage names")
            each.add_argument("--only", action="append", metavar="NAMESPACE", help="an Iceberg namespace. Repeatable")
            each.add_argument(
                "--interval",
                type=int,
                metavar="MINUTES",
                help=f"between readings; 0 reads it only when asked (default: {catalogs.DEFAULT_INTERVAL})",
            )
        change.add_argument("--unset", action="append", default=[], metavar="KEY", help="remove a property")
        change.add_argument("--all", action="store_const", const=[], dest="only", help="read every Iceberg namespace")

    def handle(self, *args: Any, action: str, name: str = "", **options: Any) -> None:
        if action == "add":
            catalogs.add_catalog(command_actor(), name, _changed(catalogs.Settings({}), options))
            self.say(f"Added. `custody catalog test {name}` tries it, and `custody sync {name}` reads it now.")
        elif action == "change":
            before = catalogs.settings_of(catalogs.catalog_named(name))
            catalogs.change_catalog(command_actor(), name, _changed(before, options))
            self.say("Changed.")
        elif action == "test":
            found = catalogs.try_settings(command_actor(), name, catalogs.settings_of(catalogs.catalog_named(name)))
            if not found.works:
                raise RefusalError(found.detail)
            self.stdout.write(found.detail)
        elif action == "remove":
            catalogs.remove_catalog(command_actor(), name)
            self.say("Removed. What was read from it stays in the ledger.")
        else:
            for catalog in Catalog.objects.order_by("name"):
                when = f"every {catalog.interval} min" if catalog.interval else "when asked"
                read = f"read {catalog.succeeded_at:%Y-%m-%dT%H:%M:%SZ}" if catalog.succeeded_at else "never read"
                where = catalog.properties.get("uri", "glue")
                self.stdout.write("\t".join((catalog.name, where, catalog.namespace, when, read, catalog.error)))


def _changed(before: catalogs.Settings, options: dict[str, Any]) -> catalogs.Settings:
    kept = {key: value for key, value in before.properties.items() if key not in options.get("unset", ())}
    given = {key: options[key] for key in ("namespace", "prefix", "only", "interval") if options[key] is not None}
    return replace(before, properties=kept | catalogs.read_pairs(options["property"]), **given)
