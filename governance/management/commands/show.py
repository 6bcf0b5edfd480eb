from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from governance.chain.datasets import Dataset
from governance.chain.history import Archive
from governance.chain.measures import Measure
from governance.chain.metric_tracing import show_measure
from governance.chain.metric_values import FigureOverview, MetricOverview
from governance.chain.tracing import show
from governance.chain.values import Overview
from governance.management.base import SubjectCommand
from governance.management.metrics import measure_lines
from governance.management.wording import overview_lines
from governance.text import visible


class Command(SubjectCommand):
    help = "Describe a dataset (its names, owners, classifications, columns and versions), a metric or a figure."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        found = self.answer(options, _described)
        if options["json"]:
            self.write_json(found)
        else:
            lines = overview_lines(found) if isinstance(found, Overview) else measure_lines(found)
            self.stdout.write("\n".join(map(visible, lines)))


def _described(archive: Archive, subject: Dataset | Measure) -> Overview | MetricOverview | FigureOverview:
    if isinstance(subject, Measure):
        return show_measure(archive, subject)
    return show(archive, subject, limit=settings.CUSTODY_MAX_VERSIONS)
