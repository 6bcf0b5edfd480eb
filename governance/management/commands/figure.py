from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from msgspec.structs import replace

from governance.access.actors import command_actor
from governance.chain.cut import Cut
from governance.chain.history import Archive
from governance.chain.measures import find_measure
from governance.chain.metric_tracing import show_measure
from governance.chain.pins import figure_summary, proposals
from governance.errors import UsageError
from governance.ledger.projector import read_facts
from governance.lineage.names import Name
from governance.management.base import CustodyCommand
from governance.management.metrics import measure_lines
from governance.provenance.amounts import read_amount
from governance.provenance.figures import Figure, Pin
from governance.provenance.metrics import all_figures, find_figure
from governance.stewardship.figures import read_period, read_published, record_figure
from governance.stewardship.people import new_id
from governance.stewardship.pinning import Otherwise, UnconfirmedError
from governance.text import visible

_NEEDED = {
    "metric": "the metric of which it is a value",
    "value": "exactly as published, such as 412000.50",
    "period": "2026, 2026-Q3, 2026-09, a day, or 2026-07-01..2026-09-30",
    "published": "the day or time of publication, in ISO 8601",
    "published-in": "the place of publication, such as 'Weekly report'",
}
_OPTIONAL = {
    "unit": "default: the metric's",
    "filters": "such as 'country = DE'",
    "title": "a name for people",
}
_HOW = "--confirm takes these, --pin DATASET=VERSION picks another, and --unknown says that the rest are unknown."


def _pin(text: str) -> Pin:
    name, _, label = text.rpartition("=")
    if not name or not label:
        raise ArgumentTypeError("write DATASET=VERSION, where the version is a snapshot's id, a run's, or `unknown`")
    return Pin(dataset=Name("", name), snapshot_id=None if label == "unknown" else label)


class Command(CustodyCommand):
    help = "Pin a published figure to the versions that it came from. `custody show --figure NAME` describes one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        listing = actions.add_parser("list", help="list them, the latest publication first")
        propose = actions.add_parser("propose", help="show the versions that were current at a publication")
        pin = actions.add_parser("pin", help="record a figure")
        correct = actions.add_parser("correct", help="correct one. What isn't given stays, and so does its history")
        for name in ("metric", "published"):
            propose.add_argument(f"--{name}", required=True, help=_NEEDED[name])
        for each in (listing, propose):
            each.add_argument("--json", action="store_true")
        for each in (pin, correct):
            each.add_argument("name", metavar="NAME")
            for name, told in (_NEEDED | _OPTIONAL).items():
                each.add_argument(f"--{name}", required=each is pin and name in _NEEDED, help=told)
            each.add_argument(
                "--pin",
                action="append",
                default=[],
                type=_pin,
                metavar="DATASET=VERSION",
                help="a snapshot's id, a run's, or `unknown`. Repeatable",
            )
            rest = each.add_mutually_exclusive_group()
            for flag, otherwise, told in (
                ("--confirm", "proposed", "the other tables were read in the versions current at publication"),
                ("--unknown", "unknown", "the versions of the other tables are unknown"),
            ):
                rest.add_argument(flag, action="store_const", const=otherwise, dest="otherwise", help=told)
            each.add_argument("--reason", required=each is correct, default="")
        correct.add_argument("--rename", metavar="NAME")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        {"list": self._list, "propose": self._propose, "pin": self._new, "correct": self._correct}[action](
            Archive(Cut.of()), options
        )

    def _list(self, archive: Archive, options: dict[str, Any]) -> None:
        found = read_facts(archive.cut.ledger_size, lambda: all_figures(archive.register))
        figures = [figure_summary(each.value) for each in found]
        if options["json"]:
            self.write_json(figures)
        for each in () if options["json"] else figures:
            cells = (each.name, each.amount, each.metric, each.period, each.published_on, each.published_in)
            self.stdout.write("\t".join(map(visible, cells)))

    def _propose(self, archive: Archive, options: dict[str, Any]) -> None:
        published, day_only = read_published(options["published"])
        found = read_facts(
            archive.cut.ledger_size, lambda: proposals(archive, options["metric"], published, day_only=day_only)
        )
        if options["json"]:
            self.write_json(list(found.values()))
        else:
            self.stdout.write("\n".join(visible(line) for each in found.values() for line in each.lines))

    def _new(self, archive: Archive, options: dict[str, Any]) -> None:
        self._record(archive, Figure(id=new_id(), name=options["name"], **_given(options)), options)

    def _correct(self, archive: Archive, options: dict[str, Any]) -> None:
        before = read_facts(archive.cut.ledger_size, lambda: find_figure(archive.register, options["name"]).value)
        self._record(archive, replace(before, name=options["rename"] or before.name, **_given(options)), options)

    def _record(self, archive: Archive, figure: Figure, options: dict[str, Any]) -> None:
        otherwise: Otherwise = options["otherwise"] or "refuse"
        try:
            record_figure(command_actor(), figure, otherwise=otherwise, seen=archive.cut.ledger_size)
        except UnconfirmedError as error:
            raise UsageError(f"{error}\n{_HOW}") from None
        after = Archive(Cut.of())
        shown = read_facts(after.cut.ledger_size, lambda: show_measure(after, find_measure(after, "figure", figure.id)))
        self.stdout.write("\n".join(map(visible, measure_lines(shown))))


def _given(options: dict[str, Any]) -> dict[str, Any]:
    texts = ("metric", "published_in", "unit", "filters", "title", "reason")
    given = {key: options[key] for key in texts if options[key] is not None} | {"pins": tuple(options["pin"])}
    if options["value"] is not None:
        given["value"] = read_amount(options["value"])
    if options["period"] is not None:
        given["period_start"], given["period_end"] = read_period(options["period"])
    if options["published"] is not None:
        given["published"], given["day_only"] = read_published(options["published"])
    return given
