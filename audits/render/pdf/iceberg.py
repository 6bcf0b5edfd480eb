"""The section on Iceberg history."""

from collections import defaultdict
from collections.abc import Iterator

from reportlab.platypus import CondPageBreak, Flowable

from audits.evidence.chain import Version
from audits.evidence.lookup import when
from audits.render.pdf.sheet import MOST_ROWS, Cell, Sheet, entries, short, stamp
from audits.render.pdf.text import ALERT, NOTE, STRONG, Line
from governance.chain.values import IcebergTable, Snapshot
from governance.text import counted

_TIES = {
    "commit-report": "the run reported this commit",
    "run-id": "the snapshot names the run",
    "version": "the run reported this version",
    "engine-id": "both name one application or query",
    "time": "inferred: committed while only this run ran",
}
_WRITERS = {
    "engine-name": "engine",
    "trino_user": "user",
    "spark.app.id": "app",
    "app-id": "app",
    "trino_query_id": "query",
    "flink.job-id": "job",
}
_COLUMNS = {"": 6, "Snapshot": 23.5, "From (UTC)": 12, "Operation": 22.5, "Writer": 28, "Entries": 8}
_MOST_TABLES, _FEWEST_ROWS, _MOST_NAMES = 30, 10, 8

_Listed = tuple[Version, Snapshot]


def tie_lines(snapshot: Snapshot) -> list[Line]:
    if snapshot.account:
        return [Line(f"Manual: {short(snapshot.account.by)}", STRONG), Line(short(snapshot.account.reason), NOTE)]
    if snapshot.is_unexplained:
        return [Line("No run or person accounts for it", ALERT)]
    return [Line(_TIES.get(snapshot.tie or "", "no run; marked as a compaction"), NOTE)]


def iceberg_section(sheet: Sheet) -> Iterator[Flowable]:
    evidence = sheet.evidence
    if not evidence.tables:
        yield sheet.paragraph("No Iceberg table's history has been read for this chain.")
        return
    yield sheet.paragraph(
        "We read these from the tables' own metadata, and keep them after they expire there. Row counts and engines "
        "are as each writer stated them. Tags, branches and expiry are as of our latest reading, even if that is "
        "after the date asked about. A commit since that reading, or since an imported file was written, is not "
        "known here."
    )
    listed: dict[tuple[str, str | None], list[_Listed]] = defaultdict(list)
    for version in evidence.versions:
        if version.snapshot:
            listed[version.dataset, version.snapshot.table_uuid].append((version, version.snapshot))
    places = {each.id: place for place, each in enumerate(sheet.datasets)}
    tables = sorted(evidence.tables, key=lambda each: places[each.dataset])
    if len(tables) > _MOST_TABLES and not evidence.parameters.full:
        tables[1:] = sorted(
            tables[1:], key=lambda each: not any(one.is_unexplained for _, one in listed[each.dataset, each.uuid])
        )
        del tables[_MOST_TABLES:]
    for table in tables:
        yield from _table(sheet, table, listed[table.dataset, table.uuid], max(_FEWEST_ROWS, MOST_ROWS // len(tables)))
    if left := len(evidence.tables) - len(tables):
        yield sheet.paragraph(f"evidence.json has {counted(left, 'more table')}; --full prints them.", NOTE)


def _table(sheet: Sheet, table: IcebergTable, listed: list[_Listed], most: int) -> Iterator[Flowable]:
    yield CondPageBreak(150)
    yield from sheet.subheading(sheet.name(table.dataset))
    source = f"from the catalog {short(table.catalog)}" if table.catalog else "from a file that was imported"
    refs = [f"{short(each.name)} ({each.type})" for each in table.refs[:_MOST_NAMES]]
    ids, unexplained = {each.id for each, _ in listed}, sum(each.is_unexplained for _, each in listed)
    rollbacks = [
        when(each.time)
        for each in sheet.evidence.incidents
        if each.kind == "rollback" and not ids.isdisjoint(each.versions)
    ]
    count = f"{counted(table.snapshot_count, 'snapshot')} recorded, {len(listed):,} listed in this chain"
    lines = [
        Line(f"uuid {table.uuid or 'not stated'}; format {table.format_version}; {short(table.location)}", NOTE),
        Line(f"Last change read {when(table.read_at)}, {source} (entry {entries(table.entries)})", NOTE),
        Line(f"Tags and branches: {_some(refs, len(table.refs)) or 'none'}", NOTE),
        Line(f"{count}; {unexplained:,} unexplained." if unexplained else f"{count}."),
        Line(f"Rolled back at {_some(rollbacks, len(rollbacks))}." * bool(rollbacks), ALERT),
        Line("The table has since been dropped, or its catalog no longer shows it to us." * table.dropped, ALERT),
    ]
    yield sheet.text(lines, after=4)
    shown = listed
    if len(listed) > most and not sheet.evidence.parameters.full:
        chosen = {each.id for each, _ in sorted(listed, key=lambda pair: pair[1].is_unexplained)[-most:]}
        shown = [pair for pair in listed if pair[0].id in chosen]
    yield from sheet.table(_COLUMNS, (_snapshot(sheet, *each) for each in shown))
    if left := len(listed) - len(shown):
        note = (
            f"The unexplained are chosen first, then the latest. evidence.json has {left:,} more; --full prints them."
        )
        yield sheet.paragraph(note, NOTE)


def _snapshot(sheet: Sheet, version: Version, snapshot: Snapshot) -> list[Cell]:
    claimed = "; ".join(
        f"{label} {snapshot.summary[key]}" for key, label in _WRITERS.items() if key in snapshot.summary
    )
    changes = [short(each) for each in snapshot.schema_changes[:_MOST_NAMES]]
    return [
        Line(sheet.numbers[version.id], STRONG),
        [
            Line(snapshot.snapshot_id),
            Line(f"parent {snapshot.parent_id or 'not recorded'}", NOTE),
            Line(_some(list(map(short, snapshot.refs)), len(snapshot.refs)), STRONG),
            Line("expired" * bool(snapshot.expired), ALERT),
        ],
        stamp(version.time),
        [
            short(snapshot.operation or "not stated"),
            Line(f"rows: {snapshot.row_counts}" * bool(snapshot.row_counts), NOTE),
            Line(f"schema: {_some(changes, len(snapshot.schema_changes))}" * bool(changes), NOTE),
        ],
        [short(version.job.name) if version.job else "", *tie_lines(snapshot), Line(short(claimed), NOTE)],
        Line(entries(snapshot.entries, 4), NOTE),
    ]


def _some(names: list[str], count: int) -> str:
    return ", ".join(names[:_MOST_NAMES]) + f" and {count - _MOST_NAMES:,} more" * (count > _MOST_NAMES)
