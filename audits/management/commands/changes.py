from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from audits.assembly.changes import Question, changes_for
from audits.comparison.values import Changes
from audits.comparison.wording import NO_CAUSE, heading, sections
from governance.management.base import CustodyCommand, moment
from governance.text import visible


class Command(CustodyCommand):
    help = "Show what differs between two figures, or in a dataset's or a metric's chain between two times."

    def add_arguments(self, parser: ArgumentParser) -> None:
        time = moment(end_of_day=True)
        parser.add_argument("subject", nargs="?", help="a dataset's name, as it was sent")
        parser.add_argument("--namespace", help="needed where the name is in more than one")
        parser.add_argument("--metric", metavar="NAME", help="a metric, in place of a dataset")
        parser.add_argument("--figure", action="append", metavar="NAME", help="give it twice: from, and to")
        parser.add_argument(
            "--from", dest="start", type=time, metavar="TIME", help="in ISO 8601; a date means the end of that day"
        )
        parser.add_argument("--to", dest="end", type=time, metavar="TIME", help="default: now")
        parser.add_argument("--ledger-size", type=int, metavar="N", help="use only the ledger's first N entries")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        question = Question(
            dataset=options["subject"],
            namespace=options["namespace"],
            metric=options["metric"],
            figures=tuple(options["figure"] or ()),
            start=options["start"],
            end=options["end"],
        )
        changes = changes_for(question, options["ledger_size"])
        if options["json"]:
            self.write_json(changes)
        else:
            self.stdout.write("\n".join(map(visible, _lines(changes))))


def _lines(changes: Changes) -> Iterator[str]:
    yield heading(changes)
    yield from changes.caveats
    for section in sections(changes):
        yield from ("", section.title)
        for line in section.lines:
            yield f"{'!' if line.stands_out else ' '} {line.title:<20}{line.text}"
            yield from (f"{'':<24}{each}" for each in line.details)
    yield from ("", f"{NO_CAUSE} Ledger size {changes.ledger_size}.")
