"""The organisation's policy."""

from typing import Annotated

from msgspec import UNSET, Meta, UnsetType
from rest_framework.views import APIView

from governance.access.permissions import Permission
from governance.access.routes import Rule
from governance.api.operations import operation
from governance.api.paging import freshen, from_register
from governance.api.shapes import Reasoned, patched
from governance.ledger.append import Actor
from governance.provenance.values import Level, Shown
from governance.stewardship.registry import MAX_REVIEW_DAYS, set_policy


class PolicyState(Shown, frozen=True, kw_only=True):
    """`tags` maps more tags to levels, each as `key` or as `key=value`."""

    second_person: bool
    review_days: int
    tags: dict[str, Level]
    ledger_size: int


class PolicyChange(Reasoned, frozen=True, kw_only=True):
    second_person: bool | UnsetType = UNSET
    review_days: Annotated[int, Meta(ge=1, le=MAX_REVIEW_DAYS)] | UnsetType = UNSET
    tags: dict[str, Level] | UnsetType = UNSET


class PolicyView(APIView):
    rule = Rule(Permission.READ, Permission.SET_POLICY)

    @operation("read_policy")
    def get(self, actor: Actor) -> PolicyState:
        """Whether a lowering needs a second person, how often labels are confirmed, and which tags mean a level."""
        return _state()

    @operation("change_policy")
    def patch(self, actor: Actor, body: PolicyChange) -> PolicyState:
        """Change the fields that are sent. `tags` is replaced whole."""
        policy, size = from_register(lambda register: register.policy)
        set_policy(actor, patched(policy, body), seen=min(size, body.seen or size))
        freshen()
        return _state()


def _state() -> PolicyState:
    policy, size = from_register(lambda register: register.policy)
    return PolicyState(
        second_person=policy.second_person, review_days=policy.review_days, tags=policy.tags, ledger_size=size
    )
