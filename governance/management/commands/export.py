from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from governance.access.actors import command_actor
from governance.connectors.sheet.exporter import export_sheet
from governance.connectors.sheet.writing import WRITERS
from governance.errors import UsageError
from governance.files import writing_whole
from governance.management.base import CustodyCommand
from governance.text import counted, visible


class Command(CustodyCommand):
    help = "Write what people have decided about the data, in a shape that `custody import` reads."

    def add_arguments(self, parser: ArgumentParser) -> None:
        shapes = parser.add_subparsers(dest="shape", required=True)
        sheet = shapes.add_parser("sheet", help="the register: a row for each dataset and each column")
        sheet.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help="a .csv or .xlsx file")
        sheet.add_argument("--owner", help="only the datasets assigned to this person or team")

    def handle(self, *args: Any, output: Path, owner: str | None, **options: Any) -> None:
        if (ending := output.suffix.lower()[1:]) not in WRITERS:
            raise UsageError("The file's name must end in .csv or .xlsx.")
        with writing_whole(output) as file:
            count = export_sheet(command_actor(), file, ending, owner=owner)
        self.say(f"Wrote {counted(count, 'dataset')} to {visible(str(output))}.")
