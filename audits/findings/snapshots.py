"""What tables' own histories show."""

from collections.abc import Iterator

from audits.evidence.chain import Chain, Version
from audits.evidence.lookup import when
from audits.findings.phrases import quoted
from audits.findings.registry import Gap, rule
from governance.chain.values import Snapshot
from governance.text import counted


def _unread(chain: Chain) -> str | None:
    if not chain.tables:
        return "No Iceberg table's history has been read for this chain."
    is_partial = any(each.snapshot_id and not each.snapshot for each in chain.versions)
    return "A run reported a snapshot that we have not read." if is_partial else None


@rule(
    "unexplained-write",
    "high",
    "No run or person accounts for a snapshot",
    advice="Find out who wrote it, and have them account for it in the admin. Have jobs stamp openlineage.run-id.",
    applies=lambda chain: any(each.snapshot for each in chain.versions),
    doubt=_unread,
)
def unexplained_write(chain: Chain) -> Iterator[Gap]:
    for version in chain.versions:
        if (snapshot := version.snapshot) and snapshot.is_unexplained:
            what = ", ".join(filter(None, (snapshot.operation, version.rows and counted(int(version.rows), "row"))))
            detail = f"The snapshot {snapshot.snapshot_id} of {when(version.time)}{f' ({what})' * bool(what)}."
            yield Gap(version.dataset, detail + _claims(snapshot), snapshot.entries, (version.id,))


def _claims(snapshot: Snapshot) -> str:
    named = (("the run", "openlineage.run-id"), ("the user", "trino_user"), ("the engine", "engine-name"))
    said = [f"{what} {quoted(snapshot.summary[key])}" for what, key in named if key in snapshot.summary]
    return f" It names {' and '.join(said)}." if said else ""


def _read_or_pinned(chain: Chain) -> list[Version]:
    """Expiry of an ancestor takes nothing from the snapshot that holds its rows."""
    kept = {each for read in chain.reads if read.match == "previous" for each in read.versions}
    read = {each for read in chain.reads if read.match != "previous" for each in read.versions}
    read.update(each.version for each in chain.subject.starts if each.version)
    return [each for each in chain.versions if each.snapshot and (each.id in read or each.id not in kept)]


@rule(
    "snapshot-expired",
    "medium",
    "A snapshot that was used can no longer be read",
    advice="Tag the snapshots behind reported numbers, so that expiry keeps them. Our record of their history stays.",
    applies=_read_or_pinned,
    doubt=_unread,
)
def snapshot_expired(chain: Chain) -> Iterator[Gap]:
    for version in _read_or_pinned(chain):
        if (snapshot := version.snapshot) and (snapshot.expired or snapshot.dropped):
            why = "has expired" if snapshot.expired else "was of a table that is gone, or hidden from us"
            detail = f"The snapshot {snapshot.snapshot_id} of {when(version.time)} {why}."
            yield Gap(version.dataset, detail, snapshot.entries, (version.id,))
