"""The evidence as tables. Each is a sheet of the workbook, and a CSV file."""

from audits.export.tables import conclusions, custody, datasets, figures

TABLES = (
    conclusions.FINDINGS,
    conclusions.WAIVERS,
    figures.RECONCILIATION,
    figures.NOTES,
    figures.DEFINITIONS,
    figures.PINS,
    figures.CORRECTIONS,
    custody.VERSIONS,
    custody.READS,
    custody.RUNS,
    custody.INCIDENTS,
    custody.SUMMARIES,
    datasets.DATASETS,
    datasets.EDGES,
    datasets.COLUMN_SOURCES,
    datasets.HOPS,
    datasets.OWNERS,
    datasets.OWNER_HISTORY,
    custody.CHECKS,
    custody.MEASUREMENTS,
    custody.SNAPSHOTS,
    datasets.LABELS,
    datasets.DETAILS,
    datasets.DECISIONS,
    datasets.CONSUMERS,
    conclusions.ENDS,
    conclusions.RULES,
    conclusions.ENTRIES,
)
