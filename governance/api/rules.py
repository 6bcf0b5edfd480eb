"""Ownership by namespace or name pattern."""

from datetime import datetime

from rest_framework.views import APIView

from governance import instants
from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.api.operations import operation
from governance.api.paging import Page, Paged, freshen, from_register
from governance.api.shapes import Reasoned, Start, Text, moment
from governance.ledger.append import Actor
from governance.provenance.acts import OwnerRule
from governance.provenance.register import Register, Registered, in_force, rule_key
from governance.provenance.values import Shown
from governance.provenance.vocabulary import OwnerRole
from governance.stewardship.registry import set_owner_rule


class RuleVersion(Shown, frozen=True, kw_only=True):
    party: str | None
    since: datetime
    reason: str
    entry: int


class RuleItem(Shown, frozen=True, kw_only=True):
    """`party` is whom it assigns now. `history` is in the order of recording, and includes what is dated ahead."""

    namespace: str
    name: str
    role: OwnerRole
    party: str | None
    history: tuple[RuleVersion, ...]


class RulePage(Page, frozen=True, kw_only=True):
    results: tuple[RuleItem, ...]


class RuleChange(Reasoned, frozen=True, kw_only=True):
    """In `namespace` and `name`, `*` stands for any text. A null `party` ends the rule."""

    namespace: Text
    name: Text
    role: OwnerRole = "accountable"
    party: str | None
    since: Start | None = None


class RulesView(APIView):
    rule = Rule(Permission.READ, Permission.ASSIGN)

    @operation("list_rules")
    def get(self, actor: Actor, query: Paged) -> RulePage:
        """Rules of ownership, ended ones included."""
        return RulePage(**query.of_register(_all))

    @operation("set_rule")
    def post(self, actor: Actor, body: RuleChange) -> RuleItem:
        """A rule is known by its two patterns and its role. This adds one, gives it to another party, or ends it."""
        rule = OwnerRule(
            namespace=body.namespace,
            name=body.name,
            role=body.role,
            party=body.party,
            since=moment(body.since),
            reason=body.reason,
        )
        key = rule_key(set_owner_rule(actor, rule, seen=body.seen))
        freshen()
        return from_register(lambda register: _item(register.rules[key]))[0]


def _all(register: Register) -> list[RuleItem]:
    return sorted(map(_item, register.rules.values()), key=lambda each: (each.namespace, each.name, each.role))


def _item(versions: list[Registered[OwnerRule]]) -> RuleItem:
    rule, now = versions[0].value, in_force(versions, instants.now())
    history = (
        RuleVersion(
            party=each.value.party, since=instants.moment_of(each.since), reason=each.value.reason, entry=each.entry
        )
        for each in versions
    )
    party = now.value.party if now else None
    return RuleItem(namespace=rule.namespace, name=rule.name, role=rule.role, party=party, history=tuple(history))
