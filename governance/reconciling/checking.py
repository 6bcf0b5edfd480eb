"""Whether steps can be recorded. They come back in the form in which they are kept."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from governance.chain.datasets import Dataset
from governance.errors import UsageError
from governance.ledger.masking import mask_json
from governance.provenance.amounts import plain_amount
from governance.reconciling.acts import Closing, Plan, Quantity, Reason, Step
from governance.reconciling.reading import PUBLISHED, Worksheet
from governance.stewardship.recording import MAX_TEXT, checked_text
from governance.text import in_quotes

MAX_STEPS = 50
MAX_REASONS = 10
MAX_LABEL = 200

Q = TypeVar("Q", bound=Quantity)
C = TypeVar("C", Step, Closing)


def checked_plan(sheet: Worksheet, plan: Plan) -> Plan:
    """A step that is on record isn't checked again, so that those which a new pin broke can be mended in turn."""
    if len(plan.steps) > MAX_STEPS:
        raise UsageError(f"There may be at most {MAX_STEPS} steps.")
    steps: list[Step] = []
    for number, step in enumerate(plan.steps, 1):
        with _at(f"Step {number}"):
            step = step if step in sheet.plan.steps else _step(sheet, step)
            if step.reasons and all(each.unit.casefold() != step.unit.casefold() for each in steps):
                raise UsageError("It is the first step in its unit, so there is no difference for a reason to explain.")
            steps.append(step)
    with _at(PUBLISHED):
        closing = plan.published if plan.published == sheet.plan.published else _compared(sheet, plan.published)
    return Plan(steps=tuple(steps), published=closing)


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{place}: {error}") from None


def _step(sheet: Worksheet, step: Step) -> Step:
    dataset, name = sheet.reach.require(step.dataset, step.namespace)
    step = replace(
        _compared(sheet, _quantity(sheet, step)),
        label=checked_text("The label", step.label, most=MAX_LABEL, required=True),
        dataset=name.name,
        namespace=name.namespace,
        unit=checked_text("The unit", step.unit, most=50) or sheet.figure.value.unit,
    )
    if step.amount is None:
        _require_own(sheet, step, dataset)
    return step


def _require_own(sheet: Worksheet, step: Step, dataset: Dataset) -> None:
    """Or the report would show as observed in one dataset what was computed from another."""
    holders = sheet.reach.holders_of(dataset)
    if not (own := [each.version.table for each in sheet.reach.tables if each.version.dataset in holders]):
        raise UsageError(f"No snapshot of {in_quotes(step.dataset)} is in the chain, so its value has to be typed in.")
    if all(each.version.dataset not in holders for each in sheet.sources(step)):
        raise UsageError(f"Its SQL must read its own dataset, whose rows are in the table {in_quotes(own[0])}.")


def _compared(sheet: Worksheet, step: C) -> C:
    if len(step.reasons) > MAX_REASONS:
        raise UsageError(f"There may be at most {MAX_REASONS} reasons.")
    if (tolerance := plain_amount(step.tolerance)) < 0:
        raise UsageError("The tolerance can't be negative.")
    reasons: list[Reason] = []
    for number, reason in enumerate(step.reasons, 1):
        with _at(f"Reason {number}"):
            label = checked_text("The label", reason.label, most=MAX_LABEL, required=True)
            reasons.append(replace(_quantity(sheet, reason), label=label))
    return replace(step, tolerance=f"{tolerance:f}", reasons=tuple(reasons))


def _quantity(sheet: Worksheet, quantity: Q) -> Q:
    quantity = replace(
        quantity,
        sql=checked_text("The SQL", quantity.sql, most=MAX_TEXT),
        file_name=checked_text("The file's name", quantity.file_name),
        file_sha256=quantity.file_sha256.lower(),
    )
    if (quantity.file_name or quantity.file_sha256) and not re.fullmatch("[0-9a-f]{64}", quantity.file_sha256):
        raise UsageError("A supporting file needs its SHA-256, as 64 hexadecimal digits.")
    if quantity.amount is not None:
        if quantity.snapshots:
            raise UsageError("Snapshots are chosen only for SQL that Custody runs, and this has an amount.")
        return replace(quantity, amount=f"{plain_amount(quantity.amount):f}")
    if not quantity.sql:
        raise UsageError("Give an amount, or SQL for Custody to run.")
    if quantity.file_sha256:
        raise UsageError("A supporting file goes with an amount that is typed in.")
    if mask_json(msgspec.json.encode({"sql": quantity.sql, "snapshots": quantity.snapshots}))[1]:
        raise UsageError("The SQL seems to hold a credential. The ledger would mask that, and so change the SQL.")
    read = {f"{each.source.schema}.{each.source.name}" for each in sheet.sources(quantity)}
    if stray := sorted(each for each in quantity.snapshots if each.lower() not in read):
        raise UsageError(f"A snapshot is chosen for {in_quotes(stray[0])}, which the SQL doesn't read.")
    return quantity
