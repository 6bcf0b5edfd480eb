"""A reconciliation in sentences, the same in the report, the admin and the terminal. Free of Django."""

from collections.abc import Iterator
from decimal import Decimal

from governance.provenance.amounts import amount_in_words
from governance.reconciling.values import Comparison, Outcome, Reconciliation, Value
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
    left = f"its reasons leave {signed(step.unexplained, step.unit)} unexplained"
    return (
        f"it differs from step {step.compared_with} by {signed(step.difference, step.unit)}, "
        f"and {left if step.reasons else 'no reason is given'}{tolerance}"
    )


def verdict(reconciliation: Reconciliation) -> Iterator[str]:
    steps, values = reconciliation.steps, [value for *_, value in reconciliation.values]
    unknown = [each.number for each in steps if each.status == "not evaluated"]
    if (first := reconciliation.first_unexplained) is not None:
        among = "Of the steps that could be compared, the" if unknown and unknown[0] < first else "The"
        step = steps[first - 1]
        yield f"{among} first step where the number changes without a reason is {step_name(step)}: {gap(step)}."
    elif unknown:
        yield "The reconciliation is incomplete."
    else:
        reasons = dict.fromkeys(f"“{shorten(each.label, 60)}”" for step in steps for each in step.reasons)
        named = ", ".join(list(reasons)[:3]) + f" and {len(reasons) - 3} more" * (len(reasons) > 3)
        beyond = f", once these reasons are counted: {named}" * bool(reasons)
        count = counted(len(steps) - 1, "step")
        within = "within the stated tolerances" if any(Decimal(each.unexplained or 0) for each in steps) else "exactly"
        yield f"Over {count}, the number reconciles {within} with the published value{beyond}."
    if unknown:
        yield f"{len(unknown)} of {len(steps)} steps could not be evaluated."
    if typed := sum(each.basis == "declared" for each in values):
        yield f"Typed in, and not computed by Custody: {typed} of {counted(len(values), 'value')}."
    if changed := sum(bool(each.changed) for each in values):
        yield f"Computed again, {counted(changed, 'value')} met other data files or gave another result."
    if expired := reconciliation.expired:
        others = f" and {len(expired) - 1} more" * (len(expired) > 1)
        yield (
            f"The figure can't be computed again: snapshot {expired[0].snapshot_id} of "
            f"{shorten(expired[0].table, 80)}{others} can no longer be read. The values recorded before are kept."
        )


def provenance(value: Value) -> Iterator[str]:
    """How a value is known, a line at a time."""
    if value.missing:
        yield value.missing
    elif value.computations:
        *earlier, latest = value.computations
        yield f"Computed by Custody with {latest.engine} on {_run(latest)}."
        yield from _scanned(latest)
        differing = [each for each in earlier if (each.amount, each.scanned) != (latest.amount, latest.scanned)]
        if differing:
            was = differing[0]
            files = "the same data files" if was.scanned == latest.scanned else "other data files"
            gave = f"read {files}, and gave {plain(was.amount)}"
            yield f"Changed: on {_run(was)}, the same SQL on the same snapshots {gave}."
            yield from _scanned(was) if was.scanned != latest.scanned else ()
        elif earlier:
            yield f"Computed {len(earlier) + 1} times, with the same files and result."
    else:
        yield f"Typed in by {value.by} on {value.time:%Y-%m-%d}." + " Custody did not run its SQL." * bool(value.sql)
    if value.file_sha256:
        yield f"Supporting file {value.file_name or '(no name)'}, not kept: SHA-256 {value.file_sha256}"


def _run(outcome: Outcome) -> str:
    return f"{outcome.time:%Y-%m-%d %H:%M} UTC, for {outcome.by}"


def _scanned(outcome: Outcome) -> Iterator[str]:
    for each in outcome.scanned:
        yield f"{each.table} at snapshot {each.snapshot_id}: {counted(each.files, 'file')}, digest {each.files_sha256}"
