"""Changes and requests as they are shown to programs and in a terminal."""

from datetime import datetime

from governance.instants import moment_of
from governance.provenance.acts import Decided
from governance.provenance.register import Register
from governance.provenance.values import Named, Shown
from governance.provenance.wording import in_words
from governance.stewardship.approvals import find_request


class Worded(Shown, frozen=True, kw_only=True):
    """With no `since`, it holds from when it is recorded."""

    kind: str
    text: str
    since: datetime | None


class Changed(Named, frozen=True, kw_only=True):
    statements: tuple[Worded, ...]
    request: str | None


class Settlement(Shown, frozen=True, kw_only=True):
    at: datetime
    by: str
    reason: str


class Approval(Shown, frozen=True, kw_only=True):
    id: str
    status: str
    asked_at: datetime
    asked_by: str
    reason: str
    changes: tuple[Changed, ...]
    settled: Settlement | None


def changed(act: Decided, register: Register) -> Changed:
    statements = (
        Worded(kind=type(each).__name__.lower(), text=in_words(each, register), since=each.since)
        for each in act.statements
    )
    return Changed(**act.dataset._asdict(), statements=tuple(statements), request=act.request)


def approval_of(request: str, register: Register) -> Approval:
    parts, settled = find_request(register, request)
    settlement = None
    if settled:
        who, _ = register.name_of(settled.value.by)
        settlement = Settlement(at=moment_of(settled.recorded_at), by=who, reason=settled.value.reason)
    return Approval(
        id=request,
        status=settled.value.outcome if settled else "waiting",
        asked_at=moment_of(parts[0].recorded_at),
        asked_by=register.name_of(parts[0].value.by)[0],
        reason=parts[0].value.reason,
        changes=tuple(changed(each.value, register) for each in parts),
        settled=settlement,
    )
