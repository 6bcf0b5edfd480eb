"""The parts of dbt's semantic layer that tell which columns a metric uses."""

from typing import Any

import msgspec


class Where(msgspec.Struct):
    where_sql_template: str


class Filter(msgspec.Struct):
    where_filters: list[Where] = []


class Use(msgspec.Struct):
    """Of a measure, or of another metric."""

    name: str
    filter: Filter | None = None
    alias: str | None = None
    offset_window: dict[str, Any] | None = None
    offset_to_grain: str | None = None


class Element(msgspec.Struct):
    """An entity or a dimension."""

    name: str
    type: str = ""
    expr: str | None = None


class NonAdditive(msgspec.Struct):
    name: str
    window_choice: str = ""
    window_groupings: list[str] | None = None


class Measure(msgspec.Struct, kw_only=True):
    name: str = ""
    agg: str
    agg_params: dict[str, Any] | None = None
    expr: str | int | None = None
    agg_time_dimension: str | None = None
    non_additive_dimension: NonAdditive | None = None
    semantic_model: str | None = None
    """Where a metric holds its own aggregation."""


class Defaults(msgspec.Struct):
    agg_time_dimension: str | None = None


class SemanticModel(msgspec.Struct):
    name: str
    defaults: Defaults | None = None
    primary_entity: str | None = None
    entities: list[Element] = []
    measures: list[Measure] = []
    dimensions: list[Element] = []

    def is_keyed_by(self, entity: str) -> bool:
        found = called(entity, self.entities)
        return entity == self.primary_entity or (found is not None and found.type != "foreign")


class Parameters(msgspec.Struct):
    measure: Use | None = None
    input_measures: list[Use] | None = None
    numerator: Use | None = None
    denominator: Use | None = None
    expr: str | int | None = None
    metrics: list[Use] | None = None
    window: dict[str, Any] | None = None
    grain_to_date: str | None = None
    cumulative_type_params: dict[str, Any] | None = None
    metric_aggregation_params: Measure | None = None


class MetricNode(msgspec.Struct):
    name: str
    type: str
    type_params: Parameters
    label: str | None = None
    filter: Filter | None = None


def called(name: str | None, elements: list[Element]) -> Element | None:
    return next((each for each in elements if each.name == name), None)


def conditions_of(*filters: Filter | None) -> list[str]:
    return [" ".join(where.where_sql_template.split()) for each in filters if each for where in each.where_filters]
