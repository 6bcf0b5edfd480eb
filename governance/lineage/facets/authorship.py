"""Who and what a producer claims was behind a run. No standard facet says so; these are the engines' own."""

from governance.lineage.facets.description import Owner, read_owners
from governance.lineage.facets.registry import Json, Place, Reading, Value, facet
from governance.lineage.facets.shapes import part, text


class Code(Value, frozen=True):
    version: str
    """A commit or a tag. A branch moves, so it is no version."""
    repository: str
    path: str
    branch: str


@facet(Place.JOB, "sourceCodeLocation")
def CODE(body: Json, reading: Reading) -> Code:
    version = text(body.get("version") or body.get("tag"))
    return Code(version, text(body.get("repoUrl") or body.get("url")), text(body.get("path")), text(body.get("branch")))


@facet(Place.JOB, "ownership")
def JOB_OWNERS(body: Json, reading: Reading) -> list[Owner]:
    return read_owners(body)


@facet(Place.RUN, "spark_applicationDetails", "hive_session", "trino_query_context", "airflow", "airflowDagRun")
def USER(body: Json, reading: Reading) -> str:
    named = body.get("userName") or body.get("username") or body.get("user")
    return text(named or part(body, "dagRun", "triggering_user_name"))
