import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from governance.chain.datasets import Dataset
from governance.chain.history import Archive
from governance.chain.measures import Measure
from governance.chain.metric_tracing import trace_measure
from governance.chain.tracing import trace
from governance.chain.values import Trace
from governance.errors import UsageError
from governance.management.base import SubjectCommand
from governance.management.wording import trace_lines
from governance.text import visible

_PLAIN_BRANCHES = str.maketrans("├└│─", "|`|-")


class Command(SubjectCommand):
    help = "Show what feeds a dataset, a metric or a figure, or what a dataset feeds."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--downstream", action="store_true", help="follow each job's latest run forwards")
        parser.add_argument("--column", help="follow one column, by the lineage that producers reported")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, downstream: bool, column: str | None, **options: Any) -> None:
        def follow(archive: Archive, subject: Dataset | Measure) -> Trace:
            limit = settings.CUSTODY_MAX_VERSIONS
            if not isinstance(subject, Measure):
                return trace(archive, subject, limit=limit, down=downstream, column=column)
            if downstream:
                raise UsageError("Only a dataset is traced downstream. `custody show --metric` lists its figures.")
            return trace_measure(archive, subject, limit=limit, column=column)

        found = self.answer(options, follow)
        if options["json"]:
            self.write_json(found)
        else:
            text = "\n".join(map(visible, trace_lines(found)))
            self.stdout.write(text if "utf" in sys.stdout.encoding.lower() else text.translate(_PLAIN_BRANCHES))
