from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterable, Iterator
from datetime import date
from typing import Any

from django.utils import timezone

from audits.evidence.conclusions import SEVERITIES
from audits.evidence.lookup import when
from audits.register import acting, reading
from audits.register.evaluating import evaluate_all
from audits.register.files import RULES
from audits.register.reading import FindingDetail, FindingItem, WatchedSubject
from audits.register.waiving import request_waiver, settle_waiver
from audits.register.watching import watch
from governance.access.actors import command_actor
from governance.management.base import CustodyCommand, progress
from governance.text import counted, visible

_MOST_CASES = 20


class Command(CustodyCommand):
    help = "List the watched subjects' findings; assign, answer and waive them; and choose which datasets are watched."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)

        def action(name: str, does: str, *ids: str) -> ArgumentParser:
            added = actions.add_parser(name, help=does, description=does)
            for each in ids:
                added.add_argument(each, help=f"the {each}'s id")
            added.add_argument("--json", action="store_true")
            return added

        listing = action("list", "evaluate what is out of date, and list the findings")
        listing.add_argument("--status", choices=(*reading.STATUSES, "all"), default="open")
        listing.add_argument("--severity", choices=SEVERITIES)
        listing.add_argument("--rule", choices=sorted(RULES), metavar="RULE")
        listing.add_argument("--only", choices=("overdue", "waiting"), help="`waiting` is for a waiver's approval")
        action("show", "show one, with its cases, waivers and comments", "finding")
        assigning = action("assign", "set the assignee and the due date; what is left out is cleared", "finding")
        assigning.add_argument("--to", metavar="NAME", help="a person or a team")
        assigning.add_argument("--due", type=_day, metavar="DATE")
        action("comment", "add an internal comment", "finding").add_argument("text")
        action("respond", "set the response that reports print; '' withdraws it", "finding").add_argument("text")
        waiving = action("waive", "ask for a waiver of its present cases", "finding")
        waiving.add_argument("--reason", required=True)
        waiving.add_argument("--until", type=_day, required=True, metavar="DATE", help="the waiver's last day")
        waiving.add_argument("--later-cases", action="store_true", help="cover those too; only for a low rule")
        for verdict, does in (
            ("approve", "approve someone else's request for a waiver"),
            ("decline", "decline a request, or withdraw your own"),
            ("revoke", "end a waiver that is in force"),
        ):
            action(verdict, does, "finding", "waiver").add_argument(
                "--reason", required=verdict != "approve", default=""
            )
        action("watched", "evaluate what is out of date, and list the watched subjects")
        for name, does in (("watch", "keep a dataset's findings in the register"), ("unwatch", "stop doing so")):
            watching = action(name, does)
            watching.add_argument("dataset")
            watching.add_argument("--namespace")

    def handle(self, *args: Any, action: str, json: bool, finding: str | None = None, **options: Any) -> None:
        if finding is not None:
            _act(action, finding, options)
            found = reading.detail(reading.read_file(finding))
            return self._write(found, _detail(found), json=json)
        if "dataset" in options:
            watch(command_actor(), options["dataset"], options["namespace"], holds=action == "watch")
        with progress("Evaluating", None):
            evaluate_all()
        subjects = reading.watched(reading.subjects())
        if action == "list":
            status = None if options["status"] == "all" else options["status"]
            rows = reading.items(
                reading.findings(status, **{key: options[key] for key in ("severity", "rule", "only")})
            )
            self._write(rows, map(_item, rows), json=json)
            for each in subjects:
                if each.error:
                    self.say(_subject(each))
            self.say(f"{counted(len(rows), 'finding')} in the chains of {counted(len(subjects), 'watched subject')}.")
        else:
            self._write(subjects, map(_subject, subjects), json=json)
        if not subjects:
            self.say("Nothing is watched. Define a metric, or run `custody finding watch DATASET`.")
        return None

    def _write(self, value: object, lines: Iterable[str], *, json: bool) -> None:
        if json:
            self.write_json(value)
        else:
            for line in lines:
                self.stdout.write(visible(line))


def _act(action: str, finding: str, given: dict[str, Any]) -> None:
    match action:
        case "assign":
            acting.assign(command_actor(), finding, given["to"], given["due"])
        case "comment":
            acting.comment(command_actor(), finding, given["text"])
        case "respond":
            acting.respond(command_actor(), finding, given["text"])
        case "waive":
            request_waiver(command_actor(), finding, given["reason"], given["until"], later_cases=given["later_cases"])
        case "approve" | "decline" | "revoke":
            settle_waiver(command_actor(), finding, given["waiver"], action, given["reason"])


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a date; write 2026-03-31") from None


def _subject(each: WatchedSubject) -> str:
    state = f"evaluated at {when(each.evaluated_at)}" if each.evaluated_at else "never evaluated"
    return f"{each.kind} {each.name}: {state}. {each.error or ''}".rstrip()


def _item(each: FindingItem) -> str:
    notes = (
        f"waived until {timezone.localdate(each.waived_until)}"
        if each.waived_until
        else reading.STATUSES[each.status].lower(),
        each.waiver_waiting and "waiver asked for",
        each.assignee and f"assigned to {each.assignee}",
        each.due and f"{'overdue since' if each.overdue else 'due'} {each.due}",
    )
    return f"{each.id}  {each.severity:8}  {each.rule:20}  {each.about.name}  ({', '.join(n for n in notes if n)})"


def _detail(found: FindingDetail) -> Iterator[str]:
    yield from (_item(found), f"{found.title}. {found.advice}")
    for case in found.cases[:_MOST_CASES]:
        yield f"  {case.detail or 'None is recorded.'}" + " (waived)" * bool(case.waived_until)
    if len(found.cases) > _MOST_CASES:
        yield f"  and {len(found.cases) - _MOST_CASES:,} more cases, which --json lists"
    for seen in found.raised_for:
        state = f"not raised since {when(seen.cleared_at)}" if seen.cleared_at else f"since {when(seen.raised_at)}"
        last = f", evaluated at {when(seen.evaluated_at)}" if seen.evaluated_at else ""
        yield f"In the chain of the {seen.subject.kind} {seen.subject.name}: {state}{last}"
    for waiver in found.waivers:
        yield f"Waiver {waiver.id}: {waiver.status}, for {counted(waiver.cases, 'case')} until {when(waiver.until)}"
    for event in found.history:
        yield f"{when(event.time)}  {event.by} {event.did}"
        yield from (f"  {line}" for line in event.text.splitlines())
