"""The OpenLineage events that the fictional company in `fixtures/demo_company.json` would have sent."""

import hashlib
import uuid
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

import msgspec

from governance.site.shipped import FIXTURES

Json = dict[str, Any]

_LAKE = "iceberg://lake.example.com"
_PRODUCER = "https://git.example.com/data/pipelines"
_STEP_LENGTH = timedelta(minutes=7)
_STEP_PITCH = timedelta(minutes=15)


class Failure(msgspec.Struct):
    on: str
    error: str = ""
    rows: int = 0


class Check(msgspec.Struct):
    name: str
    column: str
    fails: Failure | None = None


class Handover(msgspec.Struct):
    day: str = msgspec.field(name="from")
    name: str


class Table(msgspec.Struct):
    columns: list[str]
    namespace: str = _LAKE
    owner: str | None = None
    next_owner: Handover | None = None
    description: str | None = None
    personal: list[str] | None = None


class Step(msgspec.Struct):
    job: str
    output: str
    rows: list[int]
    columns: dict[str, list[str]]
    """Each source is a dataset's name, a space, and a column's."""
    shaping: dict[str, list[str]] = {}
    checks: list[Check] = []
    appends: bool = False
    fails: Failure | None = None


class Company(msgspec.Struct):
    organisation: str
    subject: str
    days: list[str]
    datasets: dict[str, Table]
    steps: list[Step]


def load_company() -> Company:
    return msgspec.json.decode((FIXTURES / "demo_company.json").read_bytes(), type=Company)


def events_of(company: Company) -> Iterator[Json]:
    snapshots: dict[str, int] = {}
    for number, day in enumerate(company.days):
        for position, step in enumerate(company.steps):
            start = datetime.fromisoformat(f"{day}T22:00:00Z") + position * _STEP_PITCH
            yield from _Night(company, day, number, snapshots).run(step, start)


class _Night:
    def __init__(self, company: Company, day: str, number: int, snapshots: dict[str, int]) -> None:
        self.tables, self.day, self.number, self.snapshots = company.datasets, day, number, snapshots

    def run(self, step: Step, start: datetime) -> Iterator[Json]:
        sources = {each.rpartition(" ")[0] for group in step.columns.values() for each in group}
        inputs = [self.read(name) for name in sorted(sources)]
        output = self.describe(step.output)
        output["facets"]["columnLineage"] = self.lineage(step)
        yield self.event(step.job, "START", start, inputs, [output])
        end = start + _STEP_LENGTH
        if step.fails and step.fails.on == self.day:
            error = {"errorMessage": {"message": step.fails.error, "programmingLanguage": "python"}}
            yield self.event(step.job, "FAIL", end, inputs, [output], error)
            return
        yield self.event(step.job, "COMPLETE", end, inputs, [self.written(step, output)])
        if step.checks:
            checked = self.read(step.output)
            checked["inputFacets"]["dataQualityAssertions"] = {"assertions": list(map(self.result, step.checks))}
            yield self.event(f"check_{step.output}", "COMPLETE", end + timedelta(minutes=2), [checked], [])

    def event(
        self, job: str, state: str, time: datetime, inputs: list[Json], outputs: list[Json], more: Json | None = None
    ) -> Json:
        code = {"type": "git", "url": _PRODUCER, "path": f"jobs/{job}.py", "version": _digest("commit")[:12]}
        engine = {
            "processing_engine": {"name": "spark", "version": "3.5.3"},
            "spark_applicationDetails": {"userName": "nightly"},
        }
        return {
            "eventType": state,
            "eventTime": time.isoformat(),
            "producer": _PRODUCER,
            "run": {"runId": str(uuid.uuid5(uuid.NAMESPACE_URL, f"{job} {self.day}")), "facets": engine | (more or {})},
            "job": {"namespace": "nightly", "name": job, "facets": {"sourceCodeLocation": code}},
            "inputs": inputs,
            "outputs": outputs,
        }

    def describe(self, name: str) -> Json:
        table = self.tables[name]
        facets: Json = {"schema": {"fields": [{"name": each} for each in table.columns]}}
        handover = table.next_owner
        if owner := handover.name if handover and handover.day <= self.day else table.owner:
            facets["ownership"] = {"owners": [{"name": owner}]}
        if table.description:
            facets["documentation"] = {"description": table.description}
        if table.personal is not None:
            tags = [{"key": "pii", "value": "true", "field": column} for column in table.personal]
            facets["tags"] = {"tags": tags or [{"key": "pii", "value": "false"}]}
        return {"namespace": table.namespace, "name": name, "facets": facets}

    def read(self, name: str) -> Json:
        scan = {"icebergScanReport": {"snapshotId": self.snapshots[name]}} if name in self.snapshots else {}
        return self.describe(name) | {"inputFacets": scan}

    def written(self, step: Step, output: Json) -> Json:
        rows = step.rows[self.number]
        facets: Json = {"outputStatistics": {"rowCount": rows}}
        if output["namespace"] == _LAKE:
            self.snapshots[step.output] = int(_digest(f"{step.output} {self.day}")[:15], 16)
            total = sum(step.rows[: self.number + 1]) if step.appends else rows
            facets["icebergCommitReport"] = {
                "snapshotId": self.snapshots[step.output],
                "operation": "append" if step.appends else "overwrite",
                "commitMetrics": {"addedRecords": rows, "totalRecords": total},
            }
        return output | {"outputFacets": facets}

    def lineage(self, step: Step) -> Json:
        def source(text: str, kind: str, subtype: str) -> Json:
            name, _, column = text.rpartition(" ")
            how = [{"type": kind, "subtype": subtype}]
            return {"namespace": self.tables[name].namespace, "name": name, "field": column, "transformations": how}

        return {
            "fields": {
                column: {"inputFields": [source(each, "DIRECT", "TRANSFORMATION") for each in sources]}
                for column, sources in step.columns.items()
            },
            "dataset": [source(each, "INDIRECT", how) for how, sources in step.shaping.items() for each in sources],
        }

    def result(self, check: Check) -> Json:
        bad_rows = check.fails.rows if check.fails and check.fails.on == self.day else 0
        outcome = {"success": not bad_rows, "expected": "0", "actual": str(bad_rows)}
        return {"assertion": "custom_sql", "name": check.name, "column": check.column, **outcome}


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
