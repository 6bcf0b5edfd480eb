"""The section on Iceberg history."""

from collections.abc import Iterator

from reportlab.platypus import Flowable

from audits.evidence.chain import Version
from audits.evidence.lookup import when
from audits.render.pdf.sheet import MOST_ROWS, Cell, Sheet, entries, short, stamp
from audits.render.pdf.text import ALERT, NOTE, STRONG, Line
from governance.chain.values import IcebergTable, Snapshot

_TIES = {
    "commit-report": "the run reported this commit",
    "run-id": "the snapshot names the run",
    "version": "the run reported this version",
    "engine-id": "both name one application or query",
    "time": "inferred: committed while only this run ran",
}
_WRITER_KEYS = ("engine-name", "trino_user", "spark.app.id", "app-id", "trino_query_id", "flink.job-id")


def tie_lines(snapshot: Snapshot) -> list[Line]:
    if snapshot.account:
        return [Line(f"Manual: {short(snapshot.account.by)}", STRONG), Line(short(snapshot.account.reason), NOTE)]
    if snapshot.is_unexplained:
        return [Line("No run or person accounts for it", ALERT)]
    return [Line(_TIES.get(snapshot.tie or "", "maintenance"), NOTE)]


def iceberg_section(sheet: Sheet) -> Iterator[Flowable]:
    if not sheet.evidence.tables:
        yield sheet.paragraph("No Iceberg table's history has been read for this chain.")
        return
    yield sheet.paragraph(
        "We read these from the tables' own metadata, and keep them after they expire there. Listed are the snapshots "
        "in the chain. Tags, branches and expiry are as of our latest reading, even if that is after the date "
        "asked about."
    )
    tables = sorted(sheet.evidence.tables, key=lambda each: sheet.name(each.dataset))
    yield from sheet.table(
        {"Table": 46, "Last change read": 23, "Tags and branches": 23, "Entries": 8},
        (_table(sheet, each) for each in tables),
    )
    versions = [(each, each.snapshot) for each in sheet.evidence.versions if each.snapshot]
    versions.sort(
        key=lambda pair: (len(versions) > MOST_ROWS and not pair[1].is_unexplained, sheet.name(pair[0].dataset))
    )
    if versions:
        columns = {"Snapshot": 29, "Current from (UTC)": 13, "Operation": 20, "Writer": 30, "Entries": 8}
        yield from sheet.table(columns, (_snapshot(sheet, *each) for each in versions))


def _table(sheet: Sheet, table: IcebergTable) -> list[Cell]:
    about = (f"uuid {table.uuid or 'not stated'}; format {table.format_version}", table.location)
    source = f"from the catalog {short(table.catalog)}" if table.catalog else "from a file that was imported"
    return [
        [
            Line(sheet.name(table.dataset), STRONG),
            *(Line(short(each), NOTE) for each in about),
            Line("since dropped" * table.dropped, ALERT),
        ],
        [when(table.read_at), Line(source, NOTE)],
        [short(f"{each.name} ({each.type})") for each in table.refs] or "None",
        Line(entries(table.entries), NOTE),
    ]


def _snapshot(sheet: Sheet, version: Version, snapshot: Snapshot) -> list[Cell]:
    claimed = "; ".join(snapshot.summary[key] for key in _WRITER_KEYS if key in snapshot.summary)
    return [
        [
            Line(f"{sheet.numbers[version.id]}  {sheet.name(version.dataset)}", STRONG),
            Line(snapshot.snapshot_id + "".join(f" ({short(each)})" for each in snapshot.refs)),
            Line(f"parent {snapshot.parent_id or 'not recorded'}", NOTE),
            Line("expired" * bool(snapshot.expired), ALERT),
        ],
        stamp(version.time),
        [short(snapshot.operation or "not stated"), Line(snapshot.row_counts, NOTE)],
        [short(version.job.name) if version.job else "", *tie_lines(snapshot), Line(short(claimed), NOTE)],
        Line(entries(snapshot.entries, 4), NOTE),
    ]
