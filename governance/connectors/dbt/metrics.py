"""A manifest's metrics. Each is an entry of its own, since it may span datasets or outlive the model that it was on."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from governance.connectors.dbt.artifacts import Node, Project
from governance.connectors.dbt.formulas import Formula, Layer
from governance.connectors.dbt.projection import meta_of, owner_names
from governance.connectors.dbt.semantics import MetricNode, SemanticModel
from governance.errors import RefusalError
from governance.instants import moment_of
from governance.lineage.events import read_time
from governance.lineage.names import Name
from governance.provenance.figures import ManifestMetric, Metric, Source, metric_key
from governance.provenance.register import Register
from governance.stewardship.recording import MAX_TEXT
from governance.text import in_quotes, shorten, visible

T = TypeVar("T")


def metrics_of(project: Project, tables: Mapping[str, Node], namespace: str, known: Register) -> list[ManifestMetric]:
    """Those that it defines, and the end of each that the project defined before and no longer does."""
    blank = ManifestMetric(
        project=project.metadata.project_name or "",
        namespace=namespace,
        since=moment_of(read_time(project.metadata.generated_at)[0]),
        metric=Metric(name=""),
    )
    found = {metric_key(each.metric.name): each for each in _defined(project, tables, blank)}
    for key, versions in known.manifest_metrics.items():
        own = [
            each.value for each in versions if (each.value.project, each.value.namespace) == (blank.project, namespace)
        ]
        if own and key not in found:
            found[key] = replace(blank, metric=Metric(name=own[0].metric.name, withdrawn=True))
    return list(found.values())


def _defined(project: Project, tables: Mapping[str, Node], blank: ManifestMetric) -> Iterator[ManifestMetric]:
    metrics = _read(project, "metric", MetricNode)
    models = {
        model.name: (model, tables[parent].table)
        for key, model in _read(project, "semantic_model", SemanticModel).items()
        for parent in project.nodes[key].parents
        if parent in tables
    }
    layer = Layer(
        metrics={each.name: each for each in metrics.values()},
        models={name: model for name, (model, _) in models.items()},
        tables={name: table for name, (_, table) in models.items()},
        dialect=project.metadata.adapter_type,
    )
    groups = {each.name: each for each in project.nodes.values() if each.resource_type == "group"}
    for key, metric in sorted(metrics.items()):
        node, formula = project.nodes[key], Formula(layer, metric)
        meta, group = meta_of(node), groups.get(node.group or "")
        sources = (
            Source(
                dataset=Name(blank.namespace, table),
                columns=tuple(sorted(name for name, direct in columns.items() if direct)),
                row_columns=tuple(sorted(name for name, direct in columns.items() if not direct)),
            )
            for table, columns in formula.columns.items()
        )
        defined = Metric(
            name=metric.name,
            title=metric.label or "",
            definition=(node.description or "").strip(),
            formula=shorten(formula.text, MAX_TEXT),
            unit=unit if isinstance(unit := meta.get("unit"), str) else "",
            sources=tuple(sources),
            untraced=tuple(formula.untraced),
        )
        owners = owner_names(meta.get("owner")) or owner_names(group and group.owner)
        yield replace(blank, metric=defined, owners=tuple(owners))


def _read(project: Project, kind: str, shape: type[T]) -> dict[str, T]:
    """Metrics from before dbt 1.6 have no `type_params`, and are passed over."""
    found = {}
    for key, node in project.nodes.items():
        if node.resource_type == kind and (kind != "metric" or "type_params" in project.sent[key]):
            try:
                found[key] = msgspec.convert(project.sent[key], shape)
            except msgspec.ValidationError as error:
                problem = f"{in_quotes(key)} is not as dbt writes it, so nothing was imported: {visible(str(error))}."
                raise RefusalError(problem) from None
    return found
