from argparse import ArgumentParser
from typing import Any

from msgspec.structs import replace

from governance.access.actors import command_actor
from governance.anchoring import targets
from governance.anchoring.delivering import send_now
from governance.anchoring.models import AnchorTarget
from governance.errors import RefusalError
from governance.management.base import CustodyCommand

_ADDRESSES = {
    "folder": ("PATH", "an existing folder that someone else controls"),
    "webhook": ("URL", f"or '${{{targets.VARIABLE_PREFIX}NAME}}', where the address is a secret"),
    "mailbox": ("ADDRESS", "needs CUSTODY_MAIL_URL"),
}


class Command(CustodyCommand):
    help = "Have checkpoints sent on a schedule to a folder, webhook or mailbox outside this service."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        add = actions.add_parser("add", help="set a target up")
        change = actions.add_parser("change", help="change what is given, and keep the rest")
        send = actions.add_parser("send", help="send a checkpoint now")
        remove = actions.add_parser("remove", help="stop sending to a target")
        actions.add_parser("list", help="list targets, with their last success and error")
        for each in (add, change, send, remove):
            each.add_argument("name", metavar="NAME")
        for each in (add, change):
            where = each.add_mutually_exclusive_group(required=each is add)
            for kind, (metavar, text) in _ADDRESSES.items():
                where.add_argument(f"--{kind}", metavar=metavar, help=text)
            each.add_argument(
                "--secret-variable",
                metavar=f"{targets.VARIABLE_PREFIX}NAME",
                help="holds the secret that a webhook is signed with",
            )
            each.add_argument("--hours", type=int, help=f"between checkpoints (default: {targets.DEFAULT_HOURS})")

    def handle(self, *args: Any, action: str, name: str = "", **options: Any) -> None:
        if action == "add":
            targets.add_target(command_actor(), name, _changed(targets.Destination("", ""), options))
            self.say(f"Added. The scheduler sends to it from now on, and `custody anchor send {name}` does at once.")
        elif action == "change":
            before = targets.destination_of(targets.target_named(name))
            targets.change_target(command_actor(), name, _changed(before, options))
            self.say("Changed.")
        elif action == "send":
            if (target := send_now(command_actor(), name)).error:
                raise RefusalError(target.error)
            self.say(f"The checkpoint of {target.sent_size:,} entries was delivered.")
        elif action == "remove":
            targets.remove_target(command_actor(), name)
            self.say("Removed.")
        else:
            for each in AnchorTarget.objects.order_by("name"):
                sent = f"sent {each.succeeded_at:%Y-%m-%dT%H:%M:%SZ}" if each.succeeded_at else "never sent"
                self.stdout.write(
                    "\t".join((each.name, each.kind, each.address, f"every {each.hours} h", sent, each.error))
                )


def _changed(before: targets.Destination, options: dict[str, Any]) -> targets.Destination:
    given = {key: options[key] for key in ("secret_variable", "hours") if options[key] is not None}
    for kind in _ADDRESSES:
        if options[kind] is not None:
            given |= {"kind": kind, "address": options[kind]}
    return replace(before, **given)
