"""Short ways to write OpenLineage events. Times are hours after the start of 2026-03-01."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

DATA = Path(__file__).parents[1] / "data"
NAMESPACE = "postgres://warehouse.example.com:5432"
PRODUCER = "https://example.com/pipeline"
STREAMING = {"jobType": {"processingType": "STREAMING", "integration": "FLINK"}}
DBT_MODEL = {"jobType": {"processingType": "BATCH", "integration": "DBT", "jobType": "MODEL"}}
DBT_TEST = {"jobType": {"processingType": "BATCH", "integration": "DBT", "jobType": "TEST"}}
VIEW = {"datasetType": "VIEW"}
DELETED = {"_deleted": True}
MINUTE = 1 / 60


def hour(hours):
    return (datetime(2026, 3, 1, tzinfo=UTC) + timedelta(hours=hours)).isoformat().replace("+00:00", "Z")


def table(name, namespace=NAMESPACE, **facets):
    return {"namespace": namespace, "name": name} | ({"facets": facets} if facets else {})


def _tables(datasets):
    """From names separated by spaces, one dataset, or a list of either."""
    listed = datasets.split() if isinstance(datasets, str) else [datasets] if isinstance(datasets, dict) else datasets
    return [table(each) if isinstance(each, str) else each for each in listed]


def job_event(job, time, inputs=(), outputs=(), *, job_facets=None, producer=PRODUCER):
    return {
        "eventTime": time if isinstance(time, str) else hour(time),
        "producer": producer,
        "job": {"namespace": "etl", "name": job, "facets": job_facets or {}},
        "inputs": _tables(inputs),
        "outputs": _tables(outputs),
    }


def event(run_id, state, time, inputs=(), outputs=(), *, job=None, parent=None, facets=None, **more):
    """The job is named after the run, less its digits, unless it is given."""
    family = {"parent": {"run": {"runId": parent}, "job": {"namespace": "etl", "name": "parent"}}} if parent else {}
    base = job_event(job or run_id.rstrip("0123456789"), time, inputs, outputs, **more)
    return base | {"eventType": state, "run": {"runId": run_id, "facets": family | (facets or {})}}


def run(run_id, start, inputs=(), outputs=(), *, end=None, state="COMPLETE", **more):
    """A START, and a terminal event ten minutes later."""
    times = {"START": start, state: start + 10 * MINUTE if end is None else end}
    return [event(run_id, each, time, inputs, outputs, **more) for each, time in times.items()]


def dataset_event(time, dataset, producer=PRODUCER):
    return {"eventTime": time if isinstance(time, str) else hour(time), "producer": producer, "dataset": dataset}


def owned_by(*names):
    return {"owners": [{"name": each} for each in names]}


def schema(*columns):
    return {"fields": [{"name": each, "type": "text"} for each in columns]}


def lifecycle(change, previous=None):
    return {"lifecycleStateChange": change} | ({"previousIdentifier": table(previous)} if previous else {})


def replacing(name, **facets):
    return table(name, lifecycleStateChange=lifecycle("OVERWRITE"), **facets)


def renamed(time, old, new):
    return dataset_event(time, table(new, lifecycleStateChange=lifecycle("RENAME", old)))


def symlink(name, kind="TABLE", namespace=NAMESPACE):
    return {"identifiers": [{"namespace": namespace, "name": name, "type": kind}]}


def versioned(name, label, **facets):
    return table(name, version={"datasetVersion": label}, **facets)


def materialized(name, how, **facets):
    return table(name, dbt_model={"config": {"materialized": how}}, **facets)


def column_lineage(rows=(), **columns):
    """Each source is "dataset.column"; one that starts with ~ is indirect."""

    def source(text):
        name, column = text.lstrip("~").rsplit(".", 1)
        kind = {"type": "INDIRECT", "subtype": "FILTER"} if text.startswith("~") else {"type": "DIRECT"}
        return table(name) | {"field": column, "transformations": [kind]}

    fields = {name: {"inputFields": [source(each) for each in sources.split()]} for name, sources in columns.items()}
    return {"fields": fields, "dataset": [source(each) for each in rows]}


def checked(name, *assertions, **facets):
    """Each assertion is a dict, or a check's name and whether it succeeded."""
    listed = [each if isinstance(each, dict) else {"assertion": each[0], "success": each[1]} for each in assertions]
    return table(name, **facets) | {"inputFacets": {"dataQualityAssertions": {"assertions": listed}}}


def pipeline():
    """raw feeds silver, which feeds gold."""
    return run("clean1", 1, "raw", "silver") + run("sum1", 2, "silver", "gold")
