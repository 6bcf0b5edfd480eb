from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from governance.access.actors import command_actor
from governance.connectors.dbt.artifacts import read_project
from governance.connectors.dbt.importer import import_project
from governance.connectors.iceberg.clients.base import MAX_METADATA_BYTES
from governance.connectors.iceberg.metadata import read_metadata
from governance.connectors.iceberg.recording import record_readings
from governance.connectors.sheet.importer import Upload, import_sheet
from governance.connectors.sheet.limits import MAX_BYTES
from governance.errors import RefusalError
from governance.lineage.names import Name
from governance.management.base import CustodyCommand
from governance.management.sheets import change_lines, remark_lines
from governance.text import counted


class Command(CustodyCommand):
    help = "Read what another tool knows about the data. All of it is imported, or nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        sources = parser.add_subparsers(dest="source", required=True)
        dbt = sources.add_parser("dbt", help="a dbt project's manifest, catalog and test results")
        dbt.add_argument("folder", type=Path, metavar="DIR", help="dbt's target folder")
        dbt.add_argument("--namespace", help="default: the one namespace in which its tables are already known")
        sheet = sources.add_parser("sheet", help="a register of owners and classifications, as CSV or XLSX")
        sheet.add_argument("file", type=Path, metavar="FILE")
        sheet.add_argument("--dry-run", action="store_true", help="list what would change, and record nothing")
        sheet.add_argument("--create", action="store_true", help="create the datasets and columns that are unknown")
        sheet.add_argument("--namespace", default="", help="for the rows that give none")
        sheet.add_argument("--reason", default="", help="default: one that names the file")
        iceberg = sources.add_parser("iceberg", help="one table-metadata file, as a dataset's history")
        iceberg.add_argument("file", type=Path, metavar="FILE")
        iceberg.add_argument("--namespace", required=True, help="the dataset's")
        iceberg.add_argument("--name", required=True, help="the dataset's")

    def handle(self, *args: Any, source: str, **options: Any) -> None:
        getattr(self, f"_{source}")(**options)

    def _sheet(self, file: Path, namespace: str, reason: str, create: bool, dry_run: bool, **options: Any) -> None:
        with file.open("rb") as stream:
            upload = Upload(file.name, stream.read(MAX_BYTES + 1), namespace)
        result = import_sheet(command_actor("file"), upload, reason=reason, create=create, dry_run=dry_run)
        for line in remark_lines(result, create=create):
            self.say(line)
        if result.obstacles(create=create):
            advice = " Correct the names, or add --create." * (not result.problems)
            raise RefusalError(result.summary + advice)
        for line in change_lines(result) if dry_run else ():
            self.stdout.write(line)
        self.stdout.write(result.summary)

    def _iceberg(self, file: Path, namespace: str, name: str, **options: Any) -> None:
        with file.open("rb") as stream:
            reading = read_metadata(stream.read(MAX_METADATA_BYTES + 1), Name(namespace, name))
        news = record_readings(command_actor("file"), [reading])
        new, expired = (sum(len(getattr(each, field)) for each in news) for field in ("snapshots", "expired"))
        self.stdout.write(
            f"{counted(len(reading.snapshots), 'snapshot')}: {new:,} new; {expired:,} found to have expired."
        )

    def _dbt(self, folder: Path, namespace: str | None, **options: Any) -> None:
        project = read_project(folder)
        done = import_project(command_actor("file"), project, namespace)
        self.stdout.write(done.summary)
        for remark in done.remarks(project):
            self.say(remark)
