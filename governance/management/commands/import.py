from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from governance.access.actors import command_actor
from governance.connectors.dbt.artifacts import read_project
from governance.connectors.dbt.importer import import_project
from governance.management.base import CustodyCommand
from governance.text import counted, visible


class Command(CustodyCommand):
    help = "Read what another tool knows about the data. All of it is imported, or nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        sources = parser.add_subparsers(dest="source", required=True)
        dbt = sources.add_parser("dbt", help="a dbt project's manifest, catalog and test results")
        dbt.add_argument("folder", type=Path, metavar="DIR", help="dbt's target folder")
        dbt.add_argument("--namespace", help="default: the one namespace in which its tables are already known")

    def handle(self, *args: Any, folder: Path, namespace: str | None, **options: Any) -> None:
        project = read_project(folder)
        done = import_project(command_actor("file"), project, namespace)
        datasets, results = counted(done.datasets, "dataset"), counted(done.new_results, "new test result")
        self.stdout.write(f"{datasets} in {visible(done.namespace)}: {done.changed:,} new or changed; {results}.")
        if project.catalog is None:
            self.say("There is no catalog.json, so no columns were imported. `dbt docs generate` writes one.")
        if project.has_foreign_results:
            self.say("run_results.json is from another dbt command than manifest.json, so it was not imported.")
        if done.without_sql:
            models = f"{counted(len(done.without_sql), 'model')}, such as {visible(done.without_sql[0])}"
            self.say(f"The manifest has no compiled SQL for {models}. `dbt docs generate` writes one that has.")
