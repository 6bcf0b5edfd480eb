from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from msgspec.structs import asdict, replace

from governance.access.actors import command_actor
from governance.errors import UsageError
from governance.ledger.projector import read_facts
from governance.ledger.storage import ledger_size
from governance.management.base import CustodyCommand
from governance.provenance.acts import Policy
from governance.provenance.register import Register
from governance.provenance.values import LEVELS, Level
from governance.stewardship.registry import set_policy, spelt_tag
from governance.text import in_quotes, visible


def _mapping(text: str) -> tuple[str, Level]:
    tag, _, level = text.rpartition(":")
    if tag and level in LEVELS:
        return tag, level
    raise ArgumentTypeError(f"write TAG:LEVEL, where the level is one of {', '.join(LEVELS)}")


class Command(CustodyCommand):
    help = "Show the policy, or change it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action")
        actions.add_parser("show", help="show it (the default)").add_argument("--json", action="store_true")
        setting = actions.add_parser("set", help="change it. What isn't given stays")
        setting.add_argument(
            "--second-person", choices=("on", "off"), help="whether a lowering needs another's approval"
        )
        setting.add_argument("--review-days", type=int, metavar="N", help="how often owners confirm their labels")
        tags = "a tag, as `key` or `key=value`, that means a level. Repeatable"
        setting.add_argument("--tag", action="append", default=[], type=_mapping, metavar="TAG:LEVEL", help=tags)
        setting.add_argument("--drop-tag", action="append", default=[], metavar="TAG", help="ends a mapping")
        setting.add_argument("--reason", required=True)

    def handle(self, *args: Any, action: str | None, **options: Any) -> None:
        size = ledger_size()
        policy = read_facts(size, lambda: Register(size).policy)
        if action == "set":
            policy = set_policy(command_actor(), _changed(policy, options), seen=size)
        if options.get("json"):
            self.write_json({key: value for key, value in asdict(policy).items() if key != "reason"})
        else:
            self.stdout.write(f"Second person: {'on' if policy.second_person else 'off'}")
            self.stdout.write(f"Days between reviews: {policy.review_days}")
            for tag, level in policy.tags.items():
                self.stdout.write(f"Tag {visible(tag)}: {level}")


def _changed(policy: Policy, options: dict[str, Any]) -> Policy:
    dropped, switch, days = set(map(spelt_tag, options["drop_tag"])), options["second_person"], options["review_days"]
    if unknown := dropped - policy.tags.keys():
        raise UsageError(f"The policy maps no tag {in_quotes(min(unknown))}.")
    kept = {tag: level for tag, level in policy.tags.items() if tag not in dropped}
    return replace(
        policy,
        second_person=switch == "on" if switch else policy.second_person,
        review_days=policy.review_days if days is None else days,
        tags=kept | {spelt_tag(tag): level for tag, level in options["tag"]},
        reason=options["reason"],
    )
