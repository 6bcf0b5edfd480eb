"""What is asked of `decide`, and what comes of it."""

from collections.abc import Sequence
from typing import NamedTuple

from governance.errors import UsageError
from governance.lineage.names import Name
from governance.provenance.acts import AnyStatement, Decided
from governance.provenance.wording import count_of
from governance.text import counted, in_quotes

_MOST_LISTED = 20


class Change(NamedTuple):
    dataset: Name
    statements: Sequence[AnyStatement]
    any_name: bool = False
    """The dataset was picked from a list and not by this name, so any name that the actor may edit will do."""


class Outcome(NamedTuple):
    applied: list[Decided]
    waiting: list[Decided]
    """Each with the id of its request, unless this was a dry run."""

    @property
    def summary(self) -> str:
        def counts(acts: list[Decided]) -> str:
            changes = counted(sum(count_of(each) for each in acts), "change")
            return f"{changes} to {counted(len(acts), 'dataset')}"

        parts = [f"Recorded {counts(self.applied)}."] * bool(self.applied)
        parts += [f"Waiting for an officer's approval: {counts(self.waiting)}."] * bool(self.waiting)
        return " ".join(parts) or "Nothing differs from what is on record."


class Problem(NamedTuple):
    dataset: Name
    statement: AnyStatement | None
    """The very object that was passed in. None where the dataset itself is unknown."""

    message: str


class InvalidChangesError(UsageError):
    def __init__(self, problems: list[Problem]) -> None:
        lines = [f"{in_quotes(each.dataset.name)}: {each.message}" for each in problems[:_MOST_LISTED]]
        lines += [f"And {len(problems) - _MOST_LISTED:,} more."] * (len(problems) > _MOST_LISTED)
        super().__init__("\n".join(lines))
        self.problems = problems
