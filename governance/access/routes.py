"""The rule that every route states. One that states none is closed to everyone."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from governance.access.permissions import Permission

V = TypeVar("V", bound=Callable[..., Any])


class Rule(NamedTuple):
    """None is open to all, signed in or not. Whether a given dataset may be edited is for the service to say."""

    to_read: Permission | None
    to_write: Permission | None

    @classmethod
    def of(cls, permission: Permission) -> "Rule":
        return cls(permission, permission)

    def needed(self, method: str | None) -> Permission | None:
        return self.to_read if method in ("GET", "HEAD", "OPTIONS") else self.to_write


PUBLIC = Rule(None, None)


def ruled(rule: Rule) -> Callable[[V], V]:
    """States a page's rule. A view of the API has the attribute `rule` instead."""

    def state(view: V) -> V:
        view.rule = rule  # type: ignore[attr-defined]
        return view

    return state


def rule_of(view: Callable[..., Any]) -> Rule | None:
    rule = getattr(getattr(view, "cls", view), "rule", None)
    return rule if isinstance(rule, Rule) else None
