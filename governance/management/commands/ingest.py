from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from governance.access.actors import command_actor
from governance.ledger.projector import catch_up
from governance.lineage.files import STANDARD_INPUT, Tally, find_files, ingest_files
from governance.lineage.limits import BadEventError
from governance.management.base import CustodyCommand, progress
from governance.management.processes import projector_alongside
from governance.text import counted, visible


class Command(CustodyCommand):
    help = (
        "Read OpenLineage events: one event, an array, JSON Lines or concatenated JSON, gzipped or not. "
        "Good events are kept; each bad one is named, and makes the exit status 1."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", metavar="PATH", help="a file, a folder, or - for standard input")

    def handle(self, *args: Any, paths: list[str], **options: Any) -> None:
        files, skipped = find_files(paths)
        if skipped:
            self.say(f"Passed over {counted(len(skipped), 'file')} with another ending, such as {visible(skipped[0])}.")
        total = None if STANDARD_INPUT in files else sum(Path(each).stat().st_size for each in files)

        def refused(file: str, line: int, error: BadEventError) -> None:
            self.say(f"{visible('standard input' if file == STANDARD_INPUT else file)}, line {line}: {error}")

        with progress("Ingesting", total or None) as advance, projector_alongside() as project:

            def stored(so_far: Tally) -> None:
                project()
                advance(so_far.bytes_read, counted(so_far.stored + so_far.repeated, "event"))

            tally = ingest_files(command_actor("file"), files, refused, stored)
        catch_up()
        self.stdout.write(tally.summary)
        if not (tally.stored or tally.repeated or tally.refused):
            self.say("The input holds no events.")
        if tally.refused:
            raise SystemExit(1)
