"""A dbt metric's formula and columns. What the manifest doesn't tell is named as untraced, never guessed."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from governance.connectors.dbt.semantics import Element, Measure, MetricNode, SemanticModel, Use, called, conditions_of

_MOST_STEPS = 500
_DEEPEST = 30
_TEMPLATE = re.compile(r"\{\{(.*?)\}\}")
_REFERENCE = re.compile(r"""\s*(Dimension|TimeDimension|Entity)\(\s*['"](\w+)['"]\s*(?:,\s*['"]\w+['"]\s*)?\)\s*""")


class Layer(NamedTuple):
    metrics: Mapping[str, MetricNode]
    models: Mapping[str, SemanticModel]
    tables: Mapping[str, str]
    """Each semantic model's."""

    dialect: str | None


class Formula:
    def __init__(self, layer: Layer, metric: MetricNode) -> None:
        self._layer, self._steps = layer, 0
        self.columns: dict[str, dict[str, bool]] = {}
        """By table. True where the column gives the value."""
        self.untraced: dict[str, None] = {}
        self.text = self._metric(metric, [], 0)

    def _metric(self, metric: MetricNode, conditions: list[str], depth: int) -> str:
        said, conditions = metric.type_params, [*conditions, *conditions_of(metric.filter)]

        def inner(use: Use) -> str:
            self._steps += 1
            found = self._layer.metrics.get(use.name)
            if found is None or depth > _DEEPEST or self._steps > _MOST_STEPS:
                return self._give_up(f"the metric {use.name}")
            offset = _span(use.offset_window) or (use.offset_to_grain and f"the start of the {use.offset_to_grain}")
            text = self._metric(found, [*conditions, *conditions_of(use.filter)], depth + 1)
            return f"({text}{f', offset by {offset}' * bool(offset)})"

        if metric.type == "ratio" and said.numerator and said.denominator:
            return f"{inner(said.numerator)} / {inner(said.denominator)}"
        if metric.type == "derived" and said.metrics:
            return f"{said.expr}, with " + " and ".join(
                f"{use.alias or use.name} = {inner(use)}" for use in said.metrics
            )
        if metric.type in ("simple", "cumulative") and said.measure:
            running = said.cumulative_type_params or {}
            grain = running.get("grain_to_date") or said.grain_to_date
            span = _span(running.get("window") or said.window) or (f"the {grain} to date" if grain else "all time")
            return self._named(said.measure, conditions) + f", cumulative over {span}" * (metric.type == "cumulative")
        own = said.metric_aggregation_params
        if metric.type == "simple" and own and (model := self._layer.models.get(own.semantic_model or "")):
            expression = next(each for each in (own.expr, said.expr, metric.name) if each is not None)
            return self._measure(model, own, str(expression), conditions)
        parts = [self._named(each, conditions) for each in said.input_measures or ()]
        parts += map(inner, said.metrics or ())
        return self._give_up(f"the {metric.type} metric {metric.name}") + f", from {' and '.join(parts)}" * bool(parts)

    def _named(self, use: Use, conditions: list[str]) -> str:
        found = [
            (model, each) for model in self._layer.models.values() for each in model.measures if each.name == use.name
        ]
        if len(found) != 1:
            return self._give_up(f"the measure {use.name}")
        model, measure = found[0]
        expression = measure.name if measure.expr is None else str(measure.expr)
        return self._measure(model, measure, expression, [*conditions, *conditions_of(use.filter)])

    def _measure(self, model: SemanticModel, measure: Measure, expression: str, conditions: list[str]) -> str:
        self._use(model, expression, direct=True)
        time = measure.agg_time_dimension or (model.defaults and model.defaults.agg_time_dimension)
        if time:
            self._element(model, time, model.dimensions)
        percentile = (measure.agg_params or {}).get("percentile")
        text = f"{measure.agg}({expression}{f', {percentile}' * (percentile is not None)})"
        if only := measure.non_additive_dimension:
            self._element(model, only.name, model.dimensions)
            for each in only.window_groupings or ():
                self._element(model, each, model.entities)
            text += f" at the {only.window_choice} of {only.name}"
        for condition in conditions:
            self._filter(model, condition)
        return text + f" where {' and '.join(f'({each})' for each in conditions)}" * bool(conditions)

    def _filter(self, model: SemanticModel, condition: str) -> None:
        references = [_REFERENCE.fullmatch(each) for each in _TEMPLATE.findall(condition)]
        told = [each is not None and self._reference(model, each[1], each[2].split("__")) for each in references]
        # A bare name in a filter is looked up in the query that dbt builds, and need not be the table's column.
        if not all(told) or columns_in(_TEMPLATE.sub("NULL", condition), self._layer.dialect) != {}:
            self._give_up(f"the filter {condition}")

    def _reference(self, model: SemanticModel, kind: str, path: list[str]) -> bool:
        if path[0] == "metric_time":
            return True
        if kind == "Entity" and len(path) == 1:
            return self._element(model, path[0], model.entities)
        if kind == "Entity" or len(path) != 2:
            return False
        entity, name = path
        if model.is_keyed_by(entity) and called(name, model.dimensions):
            return self._element(model, name, model.dimensions)
        others = [
            each for each in self._layer.models.values() if each.is_keyed_by(entity) and called(name, each.dimensions)
        ]
        if len(others) != 1 or not called(entity, model.entities):
            return False
        parts = (
            (model, entity, model.entities),
            (others[0], entity, others[0].entities),
            (others[0], name, others[0].dimensions),
        )
        return all(self._element(*each) for each in parts)

    def _element(self, model: SemanticModel, name: str, among: list[Element]) -> bool:
        if found := called(name, among):
            self._use(model, found.expr or found.name, direct=False)
        else:
            self._give_up(f"{name} in the semantic model {model.name}")
        return found is not None

    def _use(self, model: SemanticModel, expression: str, *, direct: bool) -> None:
        known = self.columns.setdefault(self._layer.tables[model.name], {})
        if (found := columns_in(expression, self._layer.dialect)) is None:
            self._give_up(f"the expression {expression}")
        for column, gives_value in (found or {}).items():
            known[column] = known.get(column, False) or (direct and gives_value)

    def _give_up(self, part: str) -> str:
        self.untraced[part] = None
        return part


def columns_in(expression: str, dialect: str | None) -> dict[str, bool] | None:
    """False for those that only a condition reads. None if it can't be read, or reaches beyond the table's columns."""
    import sqlglot
    from sqlglot import exp

    try:
        tree = sqlglot.parse_one(
            f"SELECT ({expression})", dialect=dialect if sqlglot.Dialect.get(dialect or "") else None
        )
    except (sqlglot.errors.SqlglotError, RecursionError):
        return None
    columns = list(tree.find_all(exp.Column))
    if "{{" in expression or tree.find(exp.Table) or any(each.table for each in columns):
        return None
    tested = {id(each) for choice in tree.find_all(exp.If) for each in choice.this.find_all(exp.Column)}
    found: dict[str, bool] = {}
    for each in columns:
        found[each.name] = found.get(each.name, False) or id(each) not in tested
    return found


def _span(window: Mapping[str, Any] | None) -> str:
    return f"{window.get('count')} {window.get('granularity')}" if window else ""
