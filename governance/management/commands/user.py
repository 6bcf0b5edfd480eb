from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from governance.access.actors import command_actor
from governance.access.models import User
from governance.access.permissions import Role
from governance.accounts.links import issue_link
from governance.accounts.users import Change, change_user, create_user
from governance.management.base import CustodyCommand

_ROLES = {role.value: role for role in Role} | {
    "admin": Role.ADMINISTRATOR,
    "officer": Role.OFFICER,
    "owner": Role.OWNER,
}


def _role(text: str) -> Role:
    if role := _ROLES.get(text.lower().replace("_", "-").replace(" ", "-")):
        return role
    raise ArgumentTypeError(f"{text!r} is none of {', '.join(Role)}")


class Command(CustodyCommand):
    help = "Create, list and change users, and issue links to set a password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        create = actions.add_parser("create", help="add a user, and print a one-time link to set a password")
        change = actions.add_parser("change", help="change a user. --role replaces all of their roles")
        link = actions.add_parser("link", help="print a one-time link to set a new password")
        actions.add_parser("list", help="list users")
        for each in (create, change, link):
            each.add_argument("name", help="the name that they sign in with")
        for each in (create, change):
            roles = f"{', '.join(Role)}. Repeatable"
            each.add_argument("--role", action="append", type=_role, required=each is create, help=roles)
            each.add_argument("--email", help="for password resets and single sign-on")
            each.add_argument("--person", metavar="NAME_OR_ID", help="who they are in the register of people")
        change.add_argument("--unbind", action="store_true", help="forget who they are at the single sign-on provider")
        state = change.add_mutually_exclusive_group()
        state.add_argument("--activate", dest="active", action="store_const", const=True)
        ends = "ends their sessions, password, links and tokens"
        state.add_argument("--deactivate", dest="active", action="store_const", const=False, help=ends)

    def handle(self, *args: Any, action: str, name: str = "", **options: Any) -> None:
        if action == "list":
            for user in User.objects.order_by("username"):
                self._show(user)
        elif action == "change":
            change = Change(options["role"], options["person"], options["email"], options["active"], options["unbind"])
            self._show(change_user(command_actor(), name, change))
        else:
            if action == "create":
                create_user(command_actor(), name, options["role"], options["email"] or "", options["person"])
            issued = issue_link(command_actor(), name)
            self.stdout.write(issued.url)
            self.say(f"Give this link to its user alone. It sets their password once, until {issued.until}.")

    def _show(self, user: User) -> None:
        state = "active" if user.is_active else "deactivated"
        self.stdout.write("\t".join((user.username, user.roles or "-", user.email or "-", user.party, state)))
