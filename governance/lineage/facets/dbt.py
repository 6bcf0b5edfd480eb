"""What dbt's integration says beyond the standard facets."""

from typing import Any

from governance.lineage.facets.description import Tag, read_tags
from governance.lineage.facets.execution import JOB_TYPE
from governance.lineage.facets.registry import Facet, Json, Place, Reading, Value, facet
from governance.lineage.facets.shapes import items, part, required, text
from governance.lineage.names import Name

Found = dict[Facet[Any], Any]

MODEL_TAGS: Facet[list[Tag]] = Facet("model_tags", list[Tag])
"""A model's tags and `meta`, which dbt sends on the run."""

IS_SOURCE: Facet[bool] = Facet("is_source", bool)
"""Inferred: of a model's inputs, only sources come without a `dbt_model` facet."""


class Model(Value, frozen=True):
    materialized: str
    full_refresh: bool | None
    """The model's own setting, which overrides the command's."""


class Exposure(Value, frozen=True):
    name: str
    type: str
    url: str
    owners: list[str]


class SharedTest(Value, frozen=True):
    """A test that reads several datasets. dbt's events may pin it on any of them; its manifest knows which is meant."""

    name: str
    home: Name
    reads: list[Name]


SHARED_TESTS: Facet[list[SharedTest]] = Facet("shared_tests", list[SharedTest])


@facet(Place.DATASET, "dbt_model")
def MODEL(body: Json, reading: Reading) -> Model:
    refresh = part(body, "config", "incremental", "full_refresh")
    return Model(text(part(body, "config", "materialized")).lower(), refresh if isinstance(refresh, bool) else None)


@facet(Place.DATASET, "dbt_exposures")
def EXPOSURES(body: Json, reading: Reading) -> list[Exposure]:
    return [
        Exposure(
            required(each["name"]),
            text(each.get("type")),
            text(each.get("url")),
            list(map(text, items(each.get("owners")))),
        )
        for each in items(body.get("exposures"))
    ]


@facet(Place.RUN, "dbt_run")
def FULL_REFRESH(body: Json, reading: Reading) -> bool:
    return body.get("full_refresh") is True


@facet(Place.RUN, "tags")
def RUN_TAGS(body: Json, reading: Reading) -> list[Tag]:
    return [tag for tag in read_tags(body) if tag.source in ("DBT", "DBT_META")] if reading.by_dbt else []


def with_engine(reading: Reading, job_facets: Found) -> Reading:
    job_type = job_facets.get(JOB_TYPE)
    return reading._replace(by_dbt=True) if job_type and job_type.integration == "DBT" else reading


def mark_datasets(own: Found, inputs: list[Found], outputs: list[Found]) -> None:
    """Move what a dbt event says about its model onto the datasets that it concerns."""
    tags = own.pop(RUN_TAGS, None)
    if own[JOB_TYPE].type not in ("MODEL", "SNAPSHOT", "SEED"):
        return
    for output in outputs if tags else ():
        output[MODEL_TAGS] = tags
    if any(output.get(MODEL) for output in outputs):
        for each in inputs:
            each[IS_SOURCE] = MODEL not in each
