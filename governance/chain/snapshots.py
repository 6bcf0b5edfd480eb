"""The timeline of a table whose history we have read: its snapshots, joined with the writes that runs reported."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from governance.chain.ties import Ties, committed
from governance.chain.versions import Change, Mode, Observed, RunWrite, Timeline, Write
from governance.instants import Instant
from governance.lineage.statements import Flag
from governance.provenance.tables import MILLISECOND, Table

Head = tuple[Instant, Write]


def observed_timeline(tables: list[Table], ties: Ties, reported: Sequence[RunWrite], changes: list[Change]) -> Timeline:
    logs = {table: _log(table) for table in tables}
    snapshots = [each for table in tables for each in _snapshots(table, logs[table])]
    made = _writes(ties, snapshots)
    untied = [each for each in reported if not each.snapshot]
    heads = [(time, made[table, key]) for table in tables for time, key in logs[table]]
    heads += [(each.time, each) for each in untied if each.is_version]
    heads.sort(key=lambda head: head[0])

    found = [*_drops(tables, changes), *(each for table in tables for each in _rollbacks(table, logs[table], made))]
    changes = sorted([*changes, *found], key=lambda each: each.time)
    _link(made, heads, [each.time for each in changes if each.change == "DROP"], tables)
    return Timeline(sorted([*made.values(), *untied], key=lambda each: each.order), changes, heads)


def _log(table: Table) -> list[tuple[Instant, str]]:
    """When each became current. Before the log begins, as where it was trimmed, by their ancestors' commits."""
    logged = sorted(
        ((ms * MILLISECOND, key) for ms, key in table.log if key in table.snapshots), key=lambda each: each[0]
    )
    latest = table.latest
    if latest.current in table.snapshots and latest.current and (not logged or logged[-1][1] != latest.current):
        time = (None if logged else table.snapshots[latest.current].snapshot.committed) or latest.updated
        logged.append((max([time * MILLISECOND, *(each for each, _ in logged[-1:])]), latest.current))
    earlier: list[tuple[Instant, str]] = []
    seen = {key for _, key in logged}
    parent = table.snapshots[logged[0][1]].snapshot.parent if logged else None
    while parent and parent not in seen and (known := table.snapshots.get(parent)) and known.snapshot.committed:
        earlier.append((min(known.snapshot.committed * MILLISECOND, (earlier or logged[:1])[-1][0]), parent))
        seen.add(parent)
        parent = known.snapshot.parent
    log = [*reversed(earlier), *logged]
    return [each for number, each in enumerate(log) if not number or each[1] != log[number - 1][1]]


def _snapshots(table: Table, log: list[tuple[Instant, str]]) -> Iterator[Observed]:
    first = {key: time for time, key in reversed(log)}
    cited: dict[str, set[int]] = defaultdict(set)
    for (_, key), entry in table.log.items():
        cited[key].add(entry)
    for key, (record, entries) in table.snapshots.items():
        time = first.get(key, (record.committed or table.latest.updated) * MILLISECOND)
        yield Observed(table, record, time, tuple(sorted({*entries, *cited[key]})))


def _writes(ties: Ties, snapshots: list[Observed]) -> dict[tuple[Table, str], Write]:
    """A run's own write becomes its last snapshot, so that the checks on its output are about that one."""
    tied = list(ties.of(snapshots))
    parents = {(each.table, each.record.parent, write) for each, write in tied}
    last = {write: each for each, write in tied if (each.table, each.record.id, write) not in parents}
    made: dict[tuple[Table, str], Write] = {}
    for snapshot, reported in tied:
        write = (
            Write(None, [], False)
            if reported is None
            else reported
            if last.get(reported) is snapshot
            else replace(reported)
        )
        write.snapshot = snapshot
        made[snapshot.table, snapshot.record.id] = write
    return made


def _link(made: dict[tuple[Table, str], Write], heads: list[Head], drops: list[Instant], tables: list[Table]) -> None:
    """Say of each write what it builds on."""
    before: dict[Write, Write | None] = {}
    for number, (time, write) in enumerate(heads):
        is_cut_off = not number or any(heads[number - 1][0] < each <= time for each in drops)
        before.setdefault(write, None if is_cut_off else heads[number - 1][1])

    for (table, _), write in made.items():
        if (snapshot := write.snapshot) is None:
            continue
        parent = made.get((table, snapshot.record.parent or ""))
        write.observed_mode = _mode(write, snapshot, parent)
        if write.observed_mode != "replaced":
            snapshot.lacks_parent = parent is None
            write.builds_on = parent or before.get(write)
            write.observed_mode = "unknown" if write.builds_on and not parent else write.observed_mode
    for write, previous in before.items():
        # Up to our last reading it left no snapshot that we can tell is its own, whatever it says that it did.
        is_unread = write.time > tables[-1].read_at or bool(write.commits)
        if not write.snapshot and previous and previous.observed_mode and not (is_unread and write.mode == "replaced"):
            write.observed_mode, write.builds_on = write.mode if is_unread else "unknown", previous
    _count_depths([*made.values(), *before])


def _mode(write: Write, snapshot: Observed, parent: Write | None) -> Mode:
    operation, total = snapshot.record.operation, snapshot.count("total-records")
    is_all_new = total is not None and total == snapshot.count("added-records")
    if total == "0" or (parent and parent.snapshot and parent.snapshot.count("total-records") == "0"):
        return "replaced"
    if is_all_new and operation == "append":
        return "replaced"
    if is_all_new and operation == "overwrite":
        # A delete or an update that rewrote every file looks just the same, but brings in nothing from outside.
        from_others = write.run is not None and write.run.has(Flag.INPUTS) and not write.reads_itself
        is_first = not snapshot.record.parent and not snapshot.count("deleted-records")
        return "replaced" if is_first or from_others else "unknown"
    return "added" if operation and (parent or total) else "unknown"


def _count_depths(writes: list[Write]) -> None:
    done: set[Write] = set()
    for start in writes:
        path: dict[Write, None] = {}
        write: Write | None = start
        while write and write not in done:
            path[write] = None
            if write.builds_on in path and write.snapshot:  # damaged metadata may go in a circle
                write.snapshot.lacks_parent = True
            write.builds_on = None if write.builds_on in path else write.builds_on
            write = write.builds_on
        for each in reversed(path):
            each.depth = each.builds_on.depth + 1 if each.builds_on else 0
        done.update(path)


def _rollbacks(table: Table, log: list[tuple[Instant, str]], made: dict[tuple[Table, str], Write]) -> Iterator[Change]:
    seen: set[str] = set()
    for number, (time, key) in enumerate(log):
        this, last = (made[table, each].snapshot for each in (key, log[number - 1][1]))
        if number and this and last and (key in seen or (committed(this) < committed(last) and _is_beside(this, last))):
            yield Change(time, "ROLLBACK", None, this.entries)
        seen.add(key)


def _is_beside(snapshot: Observed, earlier_head: Observed) -> bool:
    """Its known ancestors lead back without passing the other. Writers' clocks alone may be out of order."""
    known, key = snapshot.table.snapshots, snapshot.record.parent
    for _ in known:
        if key == earlier_head.record.id or (key and key not in known):
            return False
        key = known[key].snapshot.parent if key else None
    return True


def _drops(tables: list[Table], reported: list[Change]) -> Iterator[Change]:
    """We know only by when a table was gone: when the next one began, or when the catalog said so."""
    for table in tables:
        ends = [(table.read_at, table.entry)] * table.latest.is_gone
        ends += [(table.successor.began - 1, table.successor.entry)] if table.successor else []
        time, entry = min(ends, default=(None, 0))
        since = table.latest.updated * MILLISECOND
        if time is not None and not any(each.change == "DROP" and since <= each.time <= time + 1 for each in reported):
            yield Change(time, "DROP", None, tuple(sorted({table.entry, entry})))
            if table.successor:
                yield Change(table.successor.began, "CREATE", None, (table.successor.entry,))
