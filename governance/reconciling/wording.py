"""A reconciliation in sentences, the same in the report, the admin and the terminal. Free of Django."""

from collections.abc import Iterator
from decimal import Decimal, localcontext

from governance.provenance.amounts import amount_in_words
from governance.reconciling.comparing import EXACT
from governance.reconciling.values import Comparison, Outcome, Reconciliation, TableVersion, Value
from governance.text import counted, shorten


def signed(amount: str | None, unit: str = "") -> str:
    if amount is None:
        return "unknown"
    sign = "" if not (number := Decimal(amount)) else "+" if number > 0 else "\N{MINUS SIGN}"
    return sign + amount_in_words(number.copy_abs(), unit)


def plain(amount: str | None, unit: str = "") -> str:
    return signed(amount, unit).removeprefix("+")


def step_name(step: Comparison) -> str:
    return f"step {step.number}, “{shorten(step.label, 80)}”"


def gap(step: Comparison) -> str:
    """Of a step that is unexplained."""
    tolerance = f", beyond the tolerance of {plain(step.tolerance)}" * bool(Decimal(step.tolerance))
    differs = f"it differs from step {step.compared_with} by {signed(step.difference, step.unit)}"
    if step.reasons:
        return f"{differs}, and its reasons leave {signed(step.unexplained, step.unit)} unexplained{tolerance}"
    return f"{differs}{tolerance}, and no reason is given"


def verdict(reconciliation: Reconciliation) -> Iterator[str]:
    steps, values = reconciliation.steps, [value for *_, value in reconciliation.values]
    unknown = [each.number for each in steps if each.status == "not evaluated"]
    if (first := reconciliation.first_unexplained) is not None:
        among = "Of the steps that could be compared, the" if unknown and unknown[0] < first else "The"
        step = steps[first - 1]
        yield f"{among} first step where the number changes without a reason is {step_name(step)}: {gap(step)}."
    else:
        yield "The reconciliation is incomplete." if unknown else _reconciled(reconciliation.series[0])
    if unknown:
        yield f"{len(unknown)} of {len(steps)} steps could not be evaluated."
    if steps[-1].compared_with is None:
        yield "No step is in the published value's unit."
    if typed := sum(each.basis == "declared" for each in values):
        yield f"Of {counted(len(values), 'value')} behind the figure, {counted(typed, 'was', 'were')} typed in."
    if changed := sum(bool(each.changed) for each in values):
        yield f"For {counted(changed, 'value')}, the data files or the result changed between computations."
    if reconciliation.expired:
        yield _expiry(reconciliation.expired)


def _reconciled(own: list[Comparison]) -> str:
    """Of the series in the figure's unit. Another's reasons explain nothing about the published value."""
    with localcontext(prec=EXACT):
        left = sum(Decimal(each.unexplained or 0).copy_abs() for each in own)
    told = f"From {plain(own[0].value.amount, own[0].unit)} at {step_name(own[0])}, the number reconciles"
    told += f"{'' if left else ' exactly'} with the published value"
    if reasons := [f"“{shorten(e.label, 80)}” ({signed(e.value.amount)})" for step in own for e in step.reasons]:
        named = ", ".join(reasons[:3]) + f" and {len(reasons) - 3} more" * (len(reasons) > 3)
        told += f", given the reason{'s' * (len(reasons) > 1)} {named}"
    return (
        told
        + f", but for {amount_in_words(Decimal(left), own[0].unit)} within the stated tolerances" * bool(left)
        + "."
    )


def _expiry(expired: tuple[TableVersion, ...]) -> str:
    """The figure needs only its pinned snapshots."""
    pinned = [each for each in expired if each.pinned]
    first, *others = pinned or expired
    return (
        f"{'The figure' if pinned else 'Some of the steps'} can't be computed again: snapshot {first.snapshot_id} of "
        f"{shorten(first.table, 80)}{f' and {len(others)} more' * bool(others)} can no longer be read. "
        "What was recorded before is kept."
    )


def unreadable(table: TableVersion) -> str:
    return f"It can't be computed: snapshot {table.snapshot_id} of {table.table} has expired, or its table is gone."


def contradiction(value: Value) -> str:
    """Of a value that has changed. It is empty for any other."""
    if (other := value.contradicted_by) is None:
        return ""
    if value.changed == "files":
        return f"On {_run(other)}, a computation met other data files in the same snapshot."
    files = "the same data files" if other.scanned == value.computations[-1].scanned else "other data files"
    return f"On {_run(other)}, the same SQL on the same snapshots met {files}, and gave {plain(other.amount)}."


def provenance(value: Value) -> Iterator[str]:
    """How a value is known, a line at a time."""
    if value.missing:
        yield value.missing
    elif value.computations:
        latest, times = value.computations[-1], len(value.computations)
        yield f"Computed by Custody with {latest.engine} on {_run(latest)}."
        yield from _scanned(latest)
        if other := value.contradicted_by:
            yield contradiction(value)
            yield from _scanned(other) if other.scanned != latest.scanned else ()
        elif times > 1:
            yield f"Computed {times} times, with the same files and result."
    else:
        yield f"Typed in by {value.by} on {value.time:%Y-%m-%d}." + " Custody did not run its SQL." * bool(value.sql)
    if value.file_sha256:
        yield f"Supporting file {value.file_name or '(no name)'}, not kept: SHA-256 {value.file_sha256}"


def _run(outcome: Outcome) -> str:
    return f"{outcome.time:%Y-%m-%d %H:%M} UTC, for {outcome.by}"


def _scanned(outcome: Outcome) -> Iterator[str]:
    for each in outcome.scanned:
        yield f"{each.table} at snapshot {each.snapshot_id}: {counted(each.files, 'file')}, digest {each.files_sha256}"
