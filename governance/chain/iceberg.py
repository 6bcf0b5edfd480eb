"""Tables and snapshots as they are shown."""

from collections.abc import Iterator

from governance.chain.history import History
from governance.chain.values import Account, IcebergTable, Snapshot, TableRef
from governance.chain.versions import Observed, Write
from governance.instants import Instant, moment_of
from governance.lineage.facets import versions
from governance.provenance.register import Register
from governance.provenance.tables import MILLISECOND


def tables_shown(history: History) -> Iterator[IcebergTable]:
    for table in history.tables:
        latest = table.latest
        yield IcebergTable(
            dataset=history.dataset.id,
            uuid=table.uuid,
            format_version=latest.format_version,
            location=latest.location,
            catalog=latest.catalog,
            read_at=moment_of(table.read_at),
            dropped=table.is_gone,
            refs=tuple(
                TableRef(name=name, type=ref.type, snapshot_id=ref.snapshot) for name, ref in latest.refs.items()
            ),
            snapshot_count=len(table.snapshots),
            entries=(table.entry,),
        )


def snapshot_shown(write: Write, observed: Observed, register: Register) -> Snapshot:
    """Its expiry and refs are as we last knew them, whatever moment is asked about."""
    table, record, account = observed.table, observed.record, None
    expiry = table.expired.get(record.id)
    if act := observed.account:
        by, cited = register.name_of(act.body.by)
        entries = tuple(sorted({act.entry, *cited}))
        account = Account(by=by, reason=act.body.reason, recorded=moment_of(act.recorded_at), entries=entries)
    later = (expiry, table.entry, table.successor.entry if table.successor else None)
    changes, schema_entries = _schema_changes(observed)
    return Snapshot(
        snapshot_id=record.id,
        parent_id=record.parent,
        operation=record.operation,
        expired=expiry is not None,
        basis="observed",
        entries=tuple(sorted({*observed.entries, *schema_entries, *(each for each in later if each is not None)})),
        table_uuid=table.uuid,
        time=moment_of(observed.time),
        dropped=table.is_gone,
        summary=record.summary,
        schema_id=record.schema,
        schema_changes=changes,
        refs=tuple(name for name, ref in table.latest.refs.items() if ref.snapshot == record.id),
        run_id=write.run.id if write.run else None,
        tie=observed.tie,
        account=account,
    )


def _schema_changes(observed: Observed) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """With the entries that show them. A field keeps its id, so a rename is told from a drop and an addition."""
    table, record = observed.table, observed.record
    if (parent := table.snapshots.get(record.parent or "")) is None:
        return (), ()
    ids = [each for each in (parent.snapshot.schema, record.schema) if each is not None and each in table.schemas]
    if len(set(ids)) < 2:
        return (), ()
    old, new = ({field: (name, kind) for field, name, kind in table.schemas[each].columns} for each in ids)
    changes = [f"dropped {name}" for field, (name, _) in old.items() if field not in new]
    for field, (name, kind) in new.items():
        old_name, old_kind = old.get(field, (name, kind))
        changes += [f"added {name}"] * (field not in old)
        changes += [f"renamed {old_name} to {name}"] * (old_name != name)
        changes += [f"retyped {name} from {old_kind} to {kind}"] * (old_kind != kind)
    return tuple(changes), (*parent.entries, *(table.schema_entries[each] for each in ids))


def snapshots_of(history: History, at: Instant) -> tuple[Snapshot, ...]:
    """Oldest first: those that we read, and those of which only a run has told."""
    writes = [each for each in history.timeline.versions if each.time <= at]
    observed = {key for table in history.tables for key in table.snapshots}
    found: dict[object, Snapshot] = {}
    for write in writes:
        for mention in sorted(write.mentions, key=lambda each: each.rank):
            if (
                (commit := mention.facets.get(versions.COMMIT))
                and commit.snapshot_id
                and commit.snapshot_id not in observed
            ):
                found[commit.snapshot_id] = Snapshot(
                    snapshot_id=commit.snapshot_id,
                    parent_id=None,
                    operation=commit.operation or None,
                    expired=None,
                    basis="reported",
                    entries=(mention.entry,),
                )
        if write.snapshot:
            found[write] = snapshot_shown(write, write.snapshot, history.register)
    return tuple(found.values())


def current_snapshot_id(history: History, at: Instant) -> str | None:
    write = history.timeline.newest(at)
    while (
        write
        and not write.snapshot_id
        and write.builds_on
        and history.tables
        and write.time <= history.tables[-1].read_at
    ):
        write = write.builds_on
    if write and write.snapshot:
        table, wipe = write.snapshot.table, history.timeline.first_wipe_after(write.time)
        is_empty = table.latest.current is None and table.latest.updated * MILLISECOND <= at
        if is_empty or (table.is_gone and wipe and wipe.time <= at):
            return None
    return write.snapshot_id if write else None
