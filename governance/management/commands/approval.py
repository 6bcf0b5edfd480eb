from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from governance.access.actors import command_actor
from governance.ledger.projector import read_facts
from governance.ledger.storage import ledger_size
from governance.management.base import CustodyCommand
from governance.provenance.register import Register
from governance.stewardship.approvals import approve, decline
from governance.stewardship.telling import Approval, approval_of
from governance.text import visible


class Command(CustodyCommand):
    help = "List the changes that wait for a second person, and approve or decline them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        listing = actions.add_parser("list", help="list the waiting requests, with all that they would change")
        listing.add_argument("--json", action="store_true")
        approving = actions.add_parser("approve", help="approve someone else's request, whole")
        declining = actions.add_parser("decline", help="decline a request, or withdraw your own")
        for each in (approving, declining):
            each.add_argument("request", metavar="ID")
            each.add_argument("--reason", required=each is declining, default="")

    def handle(self, *args: Any, action: str, request: str | None = None, **options: Any) -> None:
        if request is not None:
            settle = approve if action == "approve" else decline
            settle(command_actor(), request, options["reason"])
        size = ledger_size()
        found = read_facts(size, lambda: _approvals(Register(size), request))
        if options.get("json"):
            self.write_json(found)
        elif found:
            self.stdout.write("\n".join(visible(line) for each in found for line in _lines(each)))
        else:
            self.say("Nothing is waiting.")


def _approvals(register: Register, request: str | None) -> list[Approval]:
    return [approval_of(each, register) for each in ([request] if request else register.waiting)]


def _lines(approval: Approval) -> Iterator[str]:
    asked = f"asked by {approval.asked_by} at {approval.asked_at:%Y-%m-%d %H:%M} UTC"
    yield f"{approval.id}  {approval.status}  {asked}: {approval.reason}"
    for change in approval.changes:
        yield f"  {change.name} ({change.namespace})"
        for each in change.statements:
            yield f"    {each.text}" + (f", from {each.since:%Y-%m-%d %H:%M} UTC" if each.since else "")
