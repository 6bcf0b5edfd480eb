"""What a run did to a dataset, for comparing: its code, its SQL, and its rows beside its inputs'."""

from collections.abc import Iterator
from decimal import Context, Decimal
from hashlib import sha256
from typing import NamedTuple

from audits.assembly.runs import cited
from audits.comparison.sides import Work
from audits.comparison.values import Measure, RowRatio, Told
from governance.chain.graph import Node, Read
from governance.chain.history import Archive
from governance.chain.mappings import Mappings, Step
from governance.chain.profiles import named, rows_written
from governance.chain.versions import Write
from governance.chain.walk import step_of
from governance.instants import moment_of
from governance.lineage.facets import execution, versions
from governance.lineage.statements import Role
from governance.provenance.authorship import authorship_of

_DIGITS = 4
_LONGEST_COUNT = 30


class _Count(NamedTuple):
    rows: int
    measure: Measure
    entries: tuple[int, ...]


def work_of(archive: Archive, node: Node) -> Work:
    write, run = node.write, node.run
    time = write.time if write else node.reader.start
    in_force = [each for each in node.declarations if each.time <= time]
    job = run.job if run else next((each.job for each in node.declarations if each.job), None)
    authorship = authorship_of(run, archive.runs) if run else None
    telling = Mappings(archive).sql_of(Step(node.dataset, (), (), run, in_force, time))
    script = "\n".join((said.facets.get(execution.SQL) or "").strip() for said in telling)
    return Work(
        run_id=run.id if run else None,
        job=named(job) if job else None,
        time=moment_of(time),
        position=archive.history(node.dataset).timeline.positions.get(write, -1) if write else -1,
        code=Told(value=authorship.code_version, basis="reported", entries=authorship.entries)
        if authorship and authorship.code_version
        else Told(entries=tuple(run.entries) if run else ()),
        sql=Told(
            value=sha256(script.encode(errors="replace")).hexdigest(),
            basis="reported" if telling[0].run_id else "declared",
            entries=cited(said.entry for said in telling),
        )
        if script.strip()
        else Told(),
        ratios=tuple(_ratios(archive, node)),
        entries=cited(write.entries if write else (), *(each.entries for each in node.declarations if not run)),
    )


def inputs_of(node: Node) -> list[Read]:
    return [read for read in node.reads if read.dataset is not node.dataset]


def total_of(write: Write | None) -> Told:
    commit = write.facets.get(versions.COMMIT) if write else None
    total = write.snapshot.count("total-records") if write and write.snapshot else commit and commit.total_records
    return _told(write, total or None)


def written_by(write: Write | None) -> Told:
    counts = [rows_written(each) for each in _commits(write)] if write else []
    known = [int(each) for each in counts if _is_count(each) and each]
    return _told(write, str(sum(known)) if known and _is_count(counts[0]) else None)


def _commits(write: Write) -> Iterator[Write]:
    """Newest first. A batch run may commit several snapshots, one upon another."""
    yield write
    while write.run and not write.run.streaming and write.builds_on and write.builds_on.is_by(write.run):
        yield (write := write.builds_on)


def _is_count(text: str | None) -> bool:
    return text is not None and text.isdecimal() and len(text) <= _LONGEST_COUNT


def _told(write: Write | None, count: str | None) -> Told:
    """A stream's count is its last, and tells nothing of the time at which it was read."""
    if write is None or write.is_stream or not _is_count(count):
        return Told()
    return Told(value=count, basis="observed" if write.snapshot else "reported", entries=tuple(write.entries))


def _count(told: Told, measure: Measure) -> _Count | None:
    return _Count(int(told.value), measure, told.entries) if told.value else None


def _ratios(archive: Archive, node: Node) -> Iterator[RowRatio]:
    if node.is_view or node.write is None or node.write.is_stream:
        return
    reads = inputs_of(node)
    counted = [(read, *both) for read in reads if (both := _counts(archive, node, node.write, read))]
    filled = (each for each in counted if each[2].rows)
    for read, own, theirs in sorted(filled, key=lambda each: (each[2].rows, each[0].dataset.id), reverse=True):
        added, gained = _count(written_by(node.write), "written"), _gained(archive, node.write, read, theirs)
        yield RowRatio(
            value=_quotient(own.rows, theirs.rows),
            rows=str(own.rows),
            measure=own.measure,
            input=read.dataset.id,
            input_name=read.dataset.name_at(archive.cut.at).name,
            input_rows=str(theirs.rows),
            input_measure=theirs.measure,
            all_counted=len(counted) == len(reads),
            of_new_rows=_quotient(added.rows, gained.rows) if added and gained else None,
            entries=cited(own.entries, theirs.entries, gained.entries if gained else ()),
        )


def _gained(archive: Archive, write: Write, read: Read, now: _Count) -> _Count | None:
    """The rows that an input has gained since the same job last added to this table."""
    if read.into is None or write.run is None or now.measure != "total" or _rebuilds(write):
        return None
    *_, first = _commits(write)
    earlier = first.builds_on
    while earlier and earlier.run is None:
        earlier = earlier.builds_on
    if not (earlier and earlier.run and earlier.run.job == write.run.job):
        return None
    reads = (each for each in step_of(archive, read.into.dataset, earlier).reads if each.dataset is read.dataset)
    then = next((_count(total_of(_version_read(each)), "total") for each in reads), None)
    return _Count(now.rows - then.rows, "total", then.entries) if then and then.rows < now.rows else None


def _version_read(read: Read) -> Write | None:
    is_known = read.nodes and not read.nodes[0].is_view and not (read.declared_version and read.match == "time")
    return read.nodes[0].write if is_known else None


def _quotient(rows: int, input_rows: int) -> Decimal:
    """It is 1 only if the counts are equal: one repeated row in a million must show."""
    digits = _DIGITS
    while (value := Context(prec=digits).divide(rows, input_rows)) == 1 and rows != input_rows:
        digits += 1
    return Decimal(f"{value.normalize(Context(prec=digits)):f}")


def _counts(archive: Archive, node: Node, write: Write, read: Read) -> tuple[_Count, _Count] | None:
    """Total against total, unless a table that grows is fed from one that is replaced."""
    source = _version_read(read)
    own_total, their_total = _count(total_of(write), "total"), _count(total_of(source), "total")
    rebuilds, is_fed_whole = _rebuilds(write), source is not None and _rebuilds(source)
    if own_total and their_total and (rebuilds or not is_fed_whole):
        return own_total, their_total
    own = (own_total if rebuilds else None) or _count(written_by(write), "written")
    # A table that is rebuilt isn't made from just the last rows that were added to its input.
    is_comparable = source is not None and (is_fed_whole or not rebuilds)
    last = _count(written_by(source), "written") if is_comparable else None
    theirs = _rows_read(archive, node, read) or (their_total if rebuilds else None) or last
    return (own, theirs) if own and theirs else None


def _rebuilds(write: Write) -> bool:
    *_, first = _commits(write)
    return "replaced" in (first.observed_mode, first.mode)


def _rows_read(archive: Archive, node: Node, read: Read) -> _Count | None:
    keys = {each.key for each in read.dataset.names}
    mentions = archive.runs.mentions(node.run, Role.INPUT) if node.run else []
    for each in sorted((each for each in mentions if each.name in keys), key=lambda each: each.rank, reverse=True):
        if _is_count(count := each.facets.get(versions.ROW_COUNT)) and count:
            return _Count(int(count), "read", (each.entry,))
    return None
