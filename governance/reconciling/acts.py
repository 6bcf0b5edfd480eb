"""The bodies of a reconciliation's entries. They are permanent: a new field needs a default."""

from collections.abc import Iterator

from governance.provenance.acts import Body, Hand

DESCRIBED = "reconciliation.described"
COMPUTED = "reconciliation.computed"

LATEST = "latest"


class Quantity(Body, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """With an `amount` it is declared, and any `sql` only says how it was found. Without, Custody runs the `sql`."""

    amount: str | None = None
    sql: str = ""
    snapshots: dict[str, str] = {}
    """For each table that the chain read at several snapshots: an id, or `latest`."""

    file_name: str = ""
    file_sha256: str = ""


class Reason(Quantity, frozen=True, kw_only=True):
    """A part of the difference from the step before. What is taken away is negative."""

    label: str


class Step(Quantity, frozen=True, kw_only=True):
    """It is compared with the nearest step before it that has its unit. The unit is the figure's unless given."""

    label: str
    dataset: str
    namespace: str | None = None
    unit: str = ""
    tolerance: str = "0"
    reasons: tuple[Reason, ...] = ()


class Closing(Body, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The last comparison, which is with the value that was published."""

    tolerance: str = "0"
    reasons: tuple[Reason, ...] = ()


class Plan(Body, frozen=True, kw_only=True, forbid_unknown_fields=True):
    steps: tuple[Step, ...]
    published: Closing = Closing()

    def quantities(self) -> Iterator[tuple[str, Quantity]]:
        """Each with its place, in words."""
        for number, step in enumerate(self.steps, 1):
            yield f"Step {number}", step
            yield from ((f"Step {number}, reason {n}", each) for n, each in enumerate(step.reasons, 1))
        yield from ((f"As published, reason {n}", each) for n, each in enumerate(self.published.reasons, 1))


class Described(Body, frozen=True, kw_only=True):
    """All of a figure's steps. It replaces those before it."""

    figure: str
    plan: Plan
    reason: str
    by: Hand


class Input(Body, frozen=True, kw_only=True):
    schema: str
    name: str
    uuid: str | None
    snapshot: str
    files: int
    files_sha256: str


class Computed(Body, frozen=True, kw_only=True):
    figure: str
    sql: str
    amount: str
    engine: str
    inputs: tuple[Input, ...]
    by: Hand
