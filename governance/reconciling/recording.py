"""Recording a figure's steps, and what was concluded from them."""

from collections.abc import Iterator

from msgspec.structs import replace

from governance.access.permissions import Permission, require
from governance.errors import UsageError
from governance.instants import moment_of
from governance.ledger.append import Actor, Draft, append
from governance.provenance.conclusions import CONCLUDED, Concluded, conclusions_in
from governance.reconciling.acts import DESCRIBED, Described, Plan
from governance.reconciling.checking import checked_plan
from governance.reconciling.finding import worksheet
from governance.stewardship.recording import checked_reason, checked_text, draft, hand_of, planned, require_unchanged

MAX_CONCLUSION = 4000


def record_steps(actor: Actor, figure: str, plan: Plan, reason: str = "", *, seen: int | None = None) -> None:
    """They replace all that were there. Changing or removing one takes a reason."""

    def drafts(size: int) -> list[Draft]:
        require(actor, Permission.RECONCILE)
        sheet = worksheet(figure, size)
        require_unchanged(sheet.versions, seen, sheet.archive.register)
        if (checked := checked_plan(sheet, plan)) == sheet.plan:
            return []
        if not (reason.strip() or _only_adds(sheet.plan, checked)):
            raise UsageError("This changes or removes what is on record, so say why.")
        why = checked_reason(reason) if reason.strip() else ""
        act = Described(figure=sheet.figure.value.id, plan=checked, reason=why, by=hand_of(actor))
        return [draft(actor, DESCRIBED, act)]

    with planned(drafts) as found:
        append(found)


def _only_adds(old: Plan, new: Plan) -> bool:
    def parts(plan: Plan) -> Iterator[object]:
        for each in plan.steps:
            yield from (replace(each, reasons=()), *each.reasons)
        yield from (plan.published.tolerance, *plan.published.reasons)

    later = parts(new)
    return not old.steps or all(each in later for each in parts(old))


def conclude(actor: Actor, figure: str, dataset: str, namespace: str | None, text: str) -> None:
    """Leave a note beside a dataset of the figure's chain. With no text, withdraw it."""

    def drafts(size: int) -> list[Draft]:
        require(actor, Permission.RECONCILE)
        sheet = worksheet(figure, size)
        found, name = sheet.reach.require(dataset, namespace)
        act = Concluded(
            figure=sheet.figure.value.id,
            dataset=name,
            named_at=moment_of(sheet.archive.when_named(found, name.key)),
            text=checked_text("The conclusion", text, most=MAX_CONCLUSION),
            by=hand_of(actor),
        )
        notes = conclusions_in(sheet.archive.history(found).notes, sheet.archive.register)
        standing = next((each.text for each in notes if each.figure == sheet.figure.value.name), "")
        return [] if act.text == standing else [draft(actor, CONCLUDED, act)]

    with planned(drafts) as found:
        append(found)
