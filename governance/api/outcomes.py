"""What came of changes to datasets."""

from governance.api.paging import freshen, from_register
from governance.provenance.register import Register
from governance.provenance.values import Shown
from governance.stewardship.changes import Outcome
from governance.stewardship.telling import Changed, changed


class ChangeOutcome(Shown, frozen=True, kw_only=True):
    """What is `waiting` has no effect until its `request` is approved, and makes the status 202."""

    summary: str
    applied: tuple[Changed, ...]
    waiting: tuple[Changed, ...]
    dry_run: bool

    @property
    def http_status(self) -> int:
        return 202 if self.waiting and not self.dry_run else 200


def told(outcome: Outcome, *, dry_run: bool = False) -> ChangeOutcome:
    def tell(register: Register) -> ChangeOutcome:
        return ChangeOutcome(
            summary="This was a dry run, so nothing was recorded." if dry_run else outcome.summary,
            applied=tuple(changed(each, register) for each in outcome.applied),
            waiting=tuple(changed(each, register) for each in outcome.waiting),
            dry_run=dry_run,
        )

    freshen()
    return from_register(tell)[0]
