"""Settling a request: a second person approves or declines it whole, or whoever asked withdraws it."""

from msgspec.structs import replace

from governance.access.permissions import Permission
from governance.chain.cut import Cut
from governance.chain.datasets import Dataset
from governance.chain.history import Archive
from governance.errors import ConflictError, DeniedError, UsageError
from governance.instants import instant_of
from governance.ledger.append import Actor, Draft, append
from governance.lineage.names import Name
from governance.provenance import kinds
from governance.provenance.acts import Creation, Decided, Settled
from governance.provenance.register import Register, Registered
from governance.provenance.wording import is_same_person
from governance.stewardship.recording import checked_reason, checked_text, draft, planned
from governance.stewardship.rights import Rights
from governance.text import in_quotes


class UnknownRequestError(UsageError):
    pass


def approve(actor: Actor, request: str, reason: str = "") -> None:
    def plan(size: int) -> list[Draft]:
        archive = Archive(Cut.of(ledger_size=size))
        rights, parts = Rights(actor, archive), _open_request(archive, request)
        rights.require(Permission.APPROVE)
        if archive.register.policy.second_person and is_same_person(parts[0].value.by, rights.hand):
            raise DeniedError("You asked for this change, so someone else must approve it.")
        if name := overtaken(archive, parts):
            raise ConflictError(
                f"{in_quotes(name.name)} has changed since this was asked for. Decline the request, and make it again."
            )
        note = checked_text("The reason", reason, most=2000)
        return [
            *(draft(actor, kinds.DECIDED, replace(each.value, approved_by=rights.hand)) for each in parts),
            draft(actor, kinds.SETTLED, Settled(request=request, outcome="approved", reason=note, by=rights.hand)),
        ]

    with planned(plan) as drafts:
        append(drafts)


def decline(actor: Actor, request: str, reason: str) -> None:
    """One's own request is withdrawn."""

    def plan(size: int) -> Settled:
        archive = Archive(Cut.of(ledger_size=size))
        rights, parts = Rights(actor, archive), _open_request(archive, request)
        is_own = is_same_person(parts[0].value.by, rights.hand)
        rights.require(Permission.EDIT if is_own else Permission.APPROVE)
        return Settled(
            request=request,
            outcome="withdrawn" if is_own else "declined",
            reason=checked_reason(reason),
            by=rights.hand,
        )

    with planned(plan) as settled:
        append([draft(actor, kinds.SETTLED, settled)])


def datasets_of(archive: Archive, parts: list[Registered[Decided]]) -> list[Dataset]:
    archive.facts.names.update((each.value.dataset.key, each.value.dataset) for each in parts)
    archive.identity.load(each.value.dataset.key for each in parts)
    datasets = [archive.dataset(each.value.dataset.key, instant_of(each.value.named_at)) for each in parts]
    archive.load(datasets)
    return datasets


def find_request(register: Register, request: str) -> tuple[list[Registered[Decided]], Registered[Settled] | None]:
    parts, settled = register.request(request) if request.isascii() and request.isalnum() else ([], None)
    if not parts:
        raise UnknownRequestError(f"There is no request {in_quotes(request)}.")
    return parts, settled


def _open_request(archive: Archive, request: str) -> list[Registered[Decided]]:
    parts, settled = find_request(archive.register, request)
    if settled:
        who, _ = archive.register.name_of(settled.value.by)
        raise ConflictError(f"This request was already {settled.value.outcome} by {who}.")
    return parts


def overtaken(archive: Archive, parts: list[Registered[Decided]]) -> Name | None:
    """Nobody may approve, unawares, the lowering of a level that was decided after the request."""
    for part, dataset in zip(parts, datasets_of(archive, parts), strict=True):
        history, topics = archive.history(dataset), {each.topic for each in part.value.statements}
        later = history.decisions.since_entry(part.entry)
        if any(each.topic in topics for act in later for each in act.body.statements):
            return part.value.dataset
        # Whoever asked for a new dataset may already have entered it as an input of their own.
        if (Creation,) in topics and (later or history.is_reported):
            return part.value.dataset
    return None
