from argparse import Action, ArgumentError, ArgumentParser, BooleanOptionalAction, Namespace
from typing import Any

from msgspec.structs import replace

from governance.access.actors import command_actor
from governance.chain.cut import Cut
from governance.chain.history import Archive
from governance.chain.metrics import metric_profile
from governance.chain.subjects import find_name
from governance.instants import instant_of, moment_of
from governance.ledger.projector import read_facts
from governance.management.base import CustodyCommand, moment
from governance.provenance.figures import Metric, MetricAssignment, Source
from governance.provenance.metrics import MetricHistory, all_metrics, find_metric
from governance.stewardship.metrics import define_metric
from governance.stewardship.people import party_called
from governance.text import visible

_TEXTS = {
    "definition": "what it means to the business; needed for a new metric",
    "formula": "how it is computed",
    "unit": "such as USD",
    "title": "a name for people",
}


class _OfDataset(Action):
    """`--dataset` opens a group, to which the options after it belong."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, option: str | None = None) -> None:
        if self.dest == "dataset":
            namespace.sources = [*namespace.sources, {"dataset": values}]
        elif not namespace.sources:
            raise ArgumentError(self, "write it after the --dataset that it belongs to")
        else:
            namespace.sources[-1].setdefault(self.dest, []).append(values)


class Command(CustodyCommand):
    help = "List metrics, define one, or say who answers for it. `custody show --metric NAME` describes one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("list", help="list them").add_argument("--json", action="store_true")
        define = actions.add_parser("define", help="add a metric, or a new version of it. What isn't given stays")
        assign = actions.add_parser("assign", help="set its owner, and whether it is a critical data element")
        withdraw = actions.add_parser("withdraw", help="end a person's definition; a manifest's then holds again")
        for each in (define, assign, withdraw):
            each.add_argument("name", metavar="NAME")
            each.add_argument("--since", type=moment(end_of_day=False), metavar="TIME", help="default: now")
            each.add_argument("--reason", required=True)
        for name, told in _TEXTS.items():
            define.add_argument(f"--{name}", help=told)
        define.set_defaults(sources=[])
        for name, told in {
            "dataset": "a dataset that it is computed from. Repeatable; the next three follow each one",
            "namespace": "of that dataset, where its name is in more than one",
            "column": "a column of it that gives the value. Repeatable",
            "row-column": "a column of it that only chooses, joins or groups rows. Repeatable",
        }.items():
            define.add_argument(f"--{name}", action=_OfDataset, metavar="NAME", help=told)
        assign.add_argument("--owner", help="a person or team, by name or id; an empty one ends the assignment")
        assign.add_argument("--critical", action=BooleanOptionalAction, help="whether it is a critical data element")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        cut = Cut.of()
        if action == "list":
            return self._list(cut, as_json=options["json"])
        ask = _assignment if action == "assign" else _withdrawal if action == "withdraw" else _definition
        wanted = read_facts(cut.ledger_size, lambda: ask(Archive(cut), options))
        parts = (wanted, None) if isinstance(wanted, Metric) else (None, wanted)
        is_new = define_metric(command_actor(), *parts, seen=cut.ledger_size)
        return self.say("Recorded." if is_new else "That is already on record.")

    def _list(self, cut: Cut, *, as_json: bool) -> None:
        register = Archive(cut).register
        found = read_facts(
            cut.ledger_size, lambda: [metric_profile(register, each, cut.at) for each in all_metrics(register)]
        )
        if as_json:
            return self.write_json(found)
        for each in found:
            owners = ", ".join(owner.name for owner in each.owners) or "no owner"
            cells = (each.name, each.status, each.definition.unit, owners, "critical" * each.critical)
            self.stdout.write("\t".join(map(visible, cells)).rstrip())
        return None


def _dated(options: dict[str, Any]) -> dict[str, Any]:
    return {"since": None if options["since"] is None else moment_of(options["since"]), "reason": options["reason"]}


def _definition(archive: Archive, options: dict[str, Any]) -> Metric:
    dated = _dated(options)
    history = MetricHistory(archive.register, options["name"].strip())
    before = history.nearest(instant_of(dated["since"]) if dated["since"] else archive.cut.at)
    metric = replace(before.metric if before else Metric(name=options["name"]), **dated)
    sources = tuple(
        Source(
            dataset=find_name(archive, each["dataset"], each.get("namespace", [None])[-1]),
            columns=tuple(each.get("column", ())),
            row_columns=tuple(each.get("row_column", ())),
        )
        for each in options["sources"]
    )
    texts = {key: options[key] for key in _TEXTS if options[key] is not None}
    return replace(metric, sources=sources or metric.sources, **texts)


def _withdrawal(archive: Archive, options: dict[str, Any]) -> Metric:
    return Metric(name=find_metric(archive.register, options["name"]).name, withdrawn=True, **_dated(options))


def _assignment(archive: Archive, options: dict[str, Any]) -> MetricAssignment:
    history, owner = find_metric(archive.register, options["name"]), options["owner"]
    current = history.assignment(archive.cut.at if options["since"] is None else options["since"])
    before = current.value if current else MetricAssignment(name=history.name)
    return replace(
        before,
        party=before.party if owner is None else party_called(archive.register, owner) if owner else None,
        critical=before.critical if options["critical"] is None else options["critical"],
        **_dated(options),
    )
