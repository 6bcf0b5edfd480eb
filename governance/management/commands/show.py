from argparse import ArgumentParser
from functools import partial
from typing import Any

from django.conf import settings

from governance.chain.tracing import show
from governance.management.base import SubjectCommand
from governance.management.wording import overview_lines
from governance.text import visible


class Command(SubjectCommand):
    help = "Describe one dataset: its names, owners, classifications, columns and versions."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        dataset = self.answer(options, partial(show, limit=settings.CUSTODY_MAX_VERSIONS))
        if options["json"]:
            self.write_json(dataset)
        else:
            self.stdout.write("\n".join(map(visible, overview_lines(dataset))))
