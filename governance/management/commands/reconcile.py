import hashlib
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from governance.access.actors import command_actor
from governance.errors import RefusalError, UsageError
from governance.jobs.running import see_through
from governance.management.base import CustodyCommand, progress
from governance.reconciling.acts import Closing, Plan, Quantity, Step
from governance.reconciling.computations import request_computation
from governance.reconciling.finding import ReconciliationState, state_of
from governance.reconciling.recording import conclude, record_steps
from governance.reconciling.tasks import compute_figure
from governance.reconciling.wording import contradiction, plain, signed, verdict
from governance.text import visible

_MAX_BYTES = 8 << 20

Q = TypeVar("Q", bound=Quantity)
C = TypeVar("C", Step, Closing)


class Command(CustodyCommand):
    help = "Reconcile a pinned figure: record its steps, have their SQL run, and leave a conclusion."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        showing = actions.add_parser("show", help="show the steps, and the tables that SQL may read")
        setting = actions.add_parser("set", help="record all of the steps, from a JSON file")
        computing = actions.add_parser("compute", help="run the SQL that has no result yet, and wait for it")
        concluding = actions.add_parser("conclude", help="leave a note beside a dataset of the chain")
        for each in (showing, setting, computing, concluding):
            each.add_argument("figure", metavar="FIGURE")
            each.add_argument("--json", action="store_true")
        setting.add_argument("file", metavar="FILE", help="`steps` and `published`, or - for standard input")
        setting.add_argument("--reason", default="", help="why: needed to change or remove steps")
        computing.add_argument("--again", action="store_true", help="run all of it; exit 1 if anything has changed")
        concluding.add_argument("dataset", metavar="DATASET")
        concluding.add_argument("text", metavar="TEXT", help="an empty one withdraws the note")
        concluding.add_argument("--namespace")

    def handle(self, *args: Any, action: str, figure: str, **options: Any) -> None:
        problem = ""
        if action == "set":
            record_steps(command_actor(), figure, _read_plan(options["file"]), options["reason"])
        elif action == "conclude":
            conclude(command_actor(), figure, options["dataset"], options["namespace"], options["text"])
        elif action == "compute":
            job = request_computation(command_actor(), figure, again=options["again"])
            with progress("Computing", None):
                problem = see_through(compute_figure, job).error
        state = state_of(figure)
        if options["json"]:
            self.write_json(state)
        else:
            self.stdout.write("\n".join(map(visible, _lines(state, with_tables=action == "show"))))
        if problem:
            raise RefusalError(problem)
        if (
            options.get("again")
            and state.reconciliation
            and any(each.changed for *_, each in state.reconciliation.values)
        ):
            raise RefusalError("A snapshot's data files, or a result from them, have changed between computations.")


def _read_plan(name: str) -> Plan:
    with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
        if len(data := file.read(_MAX_BYTES + 1)) > _MAX_BYTES:
            raise UsageError(f"{visible(name)} is over {_MAX_BYTES >> 20} MB.")
    try:
        plan = msgspec.json.decode(data.removeprefix(b"\xef\xbb\xbf"), type=Plan)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise UsageError(f"{visible(name)} can't be read as steps in JSON: {visible(str(error)[:300])}.") from None
    folder = Path(name).parent

    def with_reasons(step: C) -> C:
        return replace(step, reasons=tuple(_with_digest(each, folder) for each in step.reasons))

    steps = tuple(with_reasons(_with_digest(each, folder)) for each in plan.steps)
    return Plan(steps=steps, published=with_reasons(plan.published))


def _with_digest(quantity: Q, folder: Path) -> Q:
    """A supporting file that is named with no digest is looked for beside the steps' own file."""
    if quantity.file_sha256 or not quantity.file_name:
        return quantity
    if "\x00" in quantity.file_name or not (path := folder / quantity.file_name).is_file():
        raise UsageError(f"There is no file {visible(quantity.file_name)}. Give its path, or its `file_sha256`.")
    with path.open("rb") as file:
        return replace(quantity, file_name=path.name, file_sha256=hashlib.file_digest(file, "sha256").hexdigest())


def _lines(state: ReconciliationState, *, with_tables: bool) -> Iterator[str]:
    if found := state.reconciliation:
        for step in found.steps:
            known = step.value.missing or f"{plain(step.value.amount, step.unit)} ({step.value.basis})"
            yield f"{step.number:>2}  {step.label} [{step.dataset_name}]: {known}"
            if step.difference:
                yield f"      {step.status}: {signed(step.difference)} from step {step.compared_with}"
            for each in step.reasons:
                yield f"      {each.label}: {each.value.missing or f'{signed(each.value.amount)} ({each.value.basis})'}"
        yield from verdict(found)
        yield from (f"{label}: {contradiction(each)}" for _, label, each in found.values if each.changed)
        yield from (
            f"Note on {each.dataset_name} by {each.by}: {' '.join(each.text.split())}" for each in found.conclusions
        )
    else:
        yield f"No step of {state.figure} is recorded."
    if with_tables:
        yield "SQL may read:" if state.tables else "The chain holds no table from a catalog, so no SQL can be run."
        for table in state.tables:
            yield f"  {table.table}  {table.snapshot_id}  {table.time:%Y-%m-%d %H:%M} UTC{'  expired' * table.expired}"
