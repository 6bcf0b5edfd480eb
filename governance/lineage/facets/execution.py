"""How a run ran."""

from governance.lineage.facets.registry import Json, Place, Reading, Value, facet
from governance.lineage.facets.shapes import items, part, required, text, whole_number
from governance.text import shorten

_LONGEST_MESSAGE = 500


class Parent(Value, frozen=True):
    run_id: str
    root_id: str


class JobType(Value, frozen=True):
    processing: str
    integration: str
    type: str


class Period(Value, frozen=True):
    start: str
    end: str


@facet(Place.RUN, "parent", "parentRun", recurs=False)
def PARENT(body: Json, reading: Reading) -> Parent:
    return Parent(required(body["run"]["runId"]), text(part(body, "root", "run", "runId")))


@facet(Place.JOB, "jobType")
def JOB_TYPE(body: Json, reading: Reading) -> JobType:
    return JobType(*(text(body.get(key)).upper() for key in ("processingType", "integration", "jobType")))


@facet(Place.JOB, "sql")
def SQL(body: Json, reading: Reading) -> str:
    return text(body.get("query"))


@facet(Place.JOB, "sql")
def SQL_DIALECT(body: Json, reading: Reading) -> str:
    return text(body.get("dialect"))


@facet(Place.JOB, "documentation")
def JOB_DOCUMENTATION(body: Json, reading: Reading) -> str:
    return text(body.get("description"))


@facet(Place.RUN, "nominalTime", recurs=False)
def NOMINAL_TIME(body: Json, reading: Reading) -> Period:
    return Period(text(body.get("nominalStartTime")), text(body.get("nominalEndTime")))


@facet(Place.RUN, "processing_engine")
def ENGINE(body: Json, reading: Reading) -> str:
    return f"{text(body.get('name'))} {text(body.get('version'))}".strip()


@facet(Place.RUN, "externalQuery", recurs=False)
def EXTERNAL_QUERY(body: Json, reading: Reading) -> str:
    return text(body.get("externalQueryId"))


@facet(Place.RUN, "spark_applicationDetails", "flink_job", "trino_metadata", recurs=False)
def APPLICATION(body: Json, reading: Reading) -> str:
    return text(body.get("applicationId") or body.get("jobId") or body.get("query_id"))


@facet(Place.RUN, "errorMessage", recurs=False)
def ERROR(body: Json, reading: Reading) -> str:
    return _first_line(body.get("message"))


@facet(Place.RUN, "extractionError", recurs=False)
def EXTRACTION_ERROR(body: Json, reading: Reading) -> str:
    messages = [_first_line(each.get("errorMessage")) for each in items(body.get("errors"))]
    if not messages and whole_number(body.get("failedTasks")) in ("", "0"):
        return ""
    return next(filter(None, messages), "no message was given")


def _first_line(message: object) -> str:
    """The rest is often a stack trace or a row of data, which has no place in a report."""
    return shorten(text(message).strip().partition("\n")[0], _LONGEST_MESSAGE)
