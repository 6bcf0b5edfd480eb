"""What the company's jobs say of themselves, built with OpenLineage's own client."""

import hashlib
import uuid
from collections.abc import Sequence
from datetime import date, datetime

import duckdb
import pyarrow as pa
from openlineage.client.event_v2 import InputDataset, Job, OutputDataset, Run, RunEvent, RunState
from openlineage.client.facet_v2 import (
    data_quality_assertions_dataset,
    dataset_version_dataset,
    output_statistics_output_dataset,
    processing_engine_run,
    schema_dataset,
    source_code_location_job,
    sql_job,
)
from openlineage.client.generated.base import DatasetFacet, InputDatasetFacet, JobFacet, RunFacet

from audits.demo.company import LAKE, SHOP, Check

_REPOSITORY = "https://git.example.com/data/pipelines"


def run_id(job: str, day: date) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{job} {day}"))


def event(
    job: str,
    state: RunState,
    moment: datetime,
    inputs: Sequence[InputDataset],
    outputs: Sequence[OutputDataset] = (),
    sql: str = "",
) -> RunEvent:
    commit = hashlib.sha256(job.encode()).hexdigest()[:12]
    code = source_code_location_job.SourceCodeLocationJobFacet(
        type="git", url=_REPOSITORY, path=f"jobs/{job}.sql", version=commit, producer=_REPOSITORY
    )
    job_facets: dict[str, JobFacet] = {"sourceCodeLocation": code}
    if sql:
        job_facets["sql"] = sql_job.SQLJobFacet(query=sql, dialect="duckdb", producer=_REPOSITORY)
    engine = processing_engine_run.ProcessingEngineRunFacet(duckdb.__version__, name="duckdb", producer=_REPOSITORY)
    run_facets: dict[str, RunFacet] = {"processing_engine": engine}
    return RunEvent(
        eventType=state,
        eventTime=moment.isoformat(),
        producer=_REPOSITORY,
        run=Run(run_id(job, moment.date()), run_facets),
        job=Job("nightly", job, job_facets),
        inputs=list(inputs),
        outputs=list(outputs),
    )


def shop_input(name: str, schema: pa.Schema) -> InputDataset:
    fields = [schema_dataset.SchemaDatasetFacetFields(each.name, str(each.type)) for each in schema]
    facets: dict[str, DatasetFacet] = {"schema": schema_dataset.SchemaDatasetFacet(fields, producer=_REPOSITORY)}
    return InputDataset(SHOP, name, facets=facets)


def lake_input(name: str, snapshot: int, faults: Sequence[tuple[Check, int]] = ()) -> InputDataset:
    """Its schema is left to its metadata. `faults` has each check that ran, with the number of rows at fault."""
    version = dataset_version_dataset.DatasetVersionDatasetFacet(str(snapshot), producer=_REPOSITORY)
    results = [
        data_quality_assertions_dataset.Assertion(
            "custom_sql", not found, column=check.column, name=check.name, expected="0", actual=str(found)
        )
        for check, found in faults
    ]
    checked = data_quality_assertions_dataset.DataQualityAssertionsDatasetFacet(results, producer=_REPOSITORY)
    checks: dict[str, InputDatasetFacet] = {"dataQualityAssertions": checked} if results else {}
    return InputDataset(LAKE, name, facets={"version": version}, inputFacets=checks)


def output(namespace: str, name: str, rows: int | None = None) -> OutputDataset:
    counted = output_statistics_output_dataset.OutputStatisticsOutputDatasetFacet(rowCount=rows, producer=_REPOSITORY)
    return OutputDataset(namespace, name, outputFacets={} if rows is None else {"outputStatistics": counted})
