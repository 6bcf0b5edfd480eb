import sys
from argparse import ArgumentParser
from functools import partial
from typing import Any

from django.conf import settings

from governance.chain.tracing import trace
from governance.management.base import SubjectCommand
from governance.management.wording import trace_lines
from governance.text import visible

_PLAIN_BRANCHES = str.maketrans("├└│─", "|`|-")


class Command(SubjectCommand):
    help = "Show what feeds a dataset, or what it feeds."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--downstream", action="store_true", help="follow each job's latest run forwards")
        parser.add_argument("--column", help="follow one column, by the lineage that producers reported")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, downstream: bool, column: str | None, **options: Any) -> None:
        found = self.answer(
            options, partial(trace, limit=settings.CUSTODY_MAX_VERSIONS, down=downstream, column=column)
        )
        if options["json"]:
            self.write_json(found)
        else:
            text = "\n".join(map(visible, trace_lines(found)))
            self.stdout.write(text if "utf" in sys.stdout.encoding.lower() else text.translate(_PLAIN_BRANCHES))
