"""The datasets, how they are linked, and what people say of them."""

from audits.export.tables.table import Rows, Source, Table, cited, job, listed, yes


def _datasets(source: Source) -> Rows:
    for each in source.evidence.datasets:
        origin = each.origin and f"{each.origin.system} ({each.origin.basis}{', later' * each.origin.reconstructed})"
        owners = listed(dict.fromkeys(one.name + " (has left)" * one.has_left for one in each.owners)) or "unknown"
        levels = listed(sorted({label.level for label in each.labels} - {"none"}))
        levels = levels or ("none declared" if each.labels else "not classified")
        what = each.name, each.namespace, each.detail("layer"), owners, levels, origin or None, yes(each.is_view)
        yield *what, each.description, listed(map(job, each.aliases)), each.id, cited(each.entries)


def _edges(source: Source) -> Rows:
    for each in source.evidence.edges:
        yield source.name(each.source), source.name(each.target), listed(map(job, each.jobs)), each.basis


def _column_sources(source: Source) -> Rows:
    for each in source.evidence.subject_columns:
        column = source.name(each.dataset or source.evidence.subject.dataset), each.column
        for origin in each.sources:
            yield *column, source.name(origin.dataset), origin.column, origin.influence, yes(each.inferred), None
        for gap in each.gaps:
            yield *column, source.name(gap.dataset), gap.column, None, yes(each.inferred), "not traced beyond here"
        if each.missing or not (each.sources or each.gaps):
            yield *column, None, None, None, None, "not in the schema" if each.missing else "no source is recorded"


def _hops(source: Source) -> Rows:
    for each in source.evidence.column_hops:
        ends = (
            source.name(each.source.dataset),
            each.source.column,
            source.name(each.target.dataset),
            each.target.column,
        )
        yield *ends, each.influence, yes(each.masking), each.how, each.basis, cited(each.entries)


def _owners(source: Source) -> Rows:
    metric = source.evidence.subject.metric
    groups = [(f"{metric.name} (metric)", metric.owners, "in force")] if metric else []
    for dataset in source.evidence.datasets:
        name = source.lookup.name(dataset.id)
        groups += [(name, dataset.owners + dataset.stewards, "in force"), (name, dataset.overruled_owners, "overruled")]
    for name, owners, status in groups:
        for each in owners:
            party = (each.party.title, each.party.contact, yes(each.party.has_left)) if each.party else (None,) * 3
            yield name, each.role, each.name, *party, status, each.since, each.basis, each.source, cited(each.entries)


def _owner_history(source: Source) -> Rows:
    for dataset in source.evidence.datasets:
        for each in dataset.owner_history:
            yield source.name(dataset.id), each.since, listed(each.owners) or "nobody", cited(each.entries)


def _labels(source: Source) -> Rows:
    for dataset in source.evidence.datasets:
        groups = {"in force": dataset.labels, "suggested": dataset.suggestions, "overruled": dataset.overruled_labels}
        for status, labels in groups.items():
            for each in labels:
                what = source.name(dataset.id), each.column or "(whole dataset)", each.level, status, each.category
                how = each.confidentiality, yes(each.pseudonymised or None), each.since, each.basis, each.source
                yield *what, *how, each.approval, cited(each.entries)


def _details(source: Source) -> Rows:
    for dataset in source.evidence.datasets:
        for field, each in dataset.details.items():
            yield source.name(dataset.id), field, each.text, each.since, cited(each.entries)


def _decisions(source: Source) -> Rows:
    for dataset in source.evidence.datasets:
        for each in dataset.decisions:
            approver = "self-approved" if each.self_approved else each.approved_by
            for said in each.statements:
                what = each.recorded, source.name(dataset.id), said.text, said.since
                yield *what, each.by, approver, each.reason, cited(each.entries)


def _consumers(source: Source) -> Rows:
    for reader in source.evidence.readers:
        yield job(reader), reader.kind or "dataset", None, listed(reader.owners), reader.basis, cited(reader.entries)
    for each in source.evidence.consumers:
        yield each.name, each.type, each.url, listed(each.owners), each.basis, cited(each.entries)


DATASETS = Table(
    "Datasets",
    "Each dataset in the chain.",
    {"Dataset": 32, "Namespace": 30, "Layer": 10, "Owners": 26, "Personal data": 18, "Origin": 30, "View": 8}
    | {"Description": 50, "Other names": 36, "Id": 35, "Entries": 18},
    _datasets,
)
EDGES = Table("Lineage", "Which dataset feeds which.", {"From": 32, "To": 32, "Jobs": 50, "Basis": 11}, _edges)
COLUMN_SOURCES = Table(
    "Column sources",
    "Where each of the subject's columns begins.",
    {"Dataset": 30, "Column": 22, "Source dataset": 30, "Source column": 22, "Influence": 12}
    | {"Partly inferred from SQL": 16, "Gap": 24},
    _column_sources,
)
HOPS = Table(
    "Column lineage",
    "Each step between those columns, with its SQL or rule.",
    {"From dataset": 30, "From column": 22, "To dataset": 30, "To column": 22, "Influence": 12, "Masks": 9, "How": 60}
    | {"Basis": 11, "Entries": 18},
    _hops,
)
OWNERS = Table(
    "Owners",
    "Who answers for each, at the report's time.",
    {"Of": 30, "Role": 14, "Who": 24, "Title": 26, "Contact": 28, "Has left": 10, "Status": 11, "Since (UTC)": 20}
    | {"Basis": 11, "Source": 28, "Entries": 18},
    _owners,
)
OWNER_HISTORY = Table(
    "Owner history",
    "Each dataset's owners over time.",
    {"Dataset": 32, "Since (UTC)": 20, "Owners": 40, "Entries": 18},
    _owner_history,
)
LABELS = Table(
    "Classifications",
    "Personal data as it was declared or suggested. Of a column with no row, nothing was said.",
    {"Dataset": 30, "Column": 22, "Level": 11, "Status": 11, "Category": 18, "Confidentiality": 17}
    | {"Pseudonymised": 17, "Since (UTC)": 20, "Basis": 11, "Source": 28, "Approval": 14, "Entries": 18},
    _labels,
)
DETAILS = Table(
    "Declarations",
    "Kinds, layers, source systems, business rules and the like, as people declared them.",
    {"Dataset": 30, "Field": 22, "Text": 70, "Since (UTC)": 20, "Entries": 18},
    _details,
)
DECISIONS = Table(
    "Decisions",
    "Who changed an owner, a label or a declaration, and why.",
    {"Recorded (UTC)": 20, "Dataset": 30, "Decided": 56, "Holds since (UTC)": 20, "By": 22, "Approved by": 22}
    | {"Reason": 40, "Entries": 18},
    _decisions,
)
CONSUMERS = Table(
    "Consumers",
    "What is recorded as using the subject's datasets.",
    {"Consumer": 44, "Kind": 14, "Address": 40, "Owners": 26, "Basis": 11, "Entries": 18},
    _consumers,
)
