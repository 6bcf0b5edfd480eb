"""What else happened to a dataset around the time at which a chain read it."""

import re

from governance.chain.datasets import EVER
from governance.chain.graph import Read
from governance.chain.history import Archive, History
from governance.chain.versions import Change, Timeline, Write
from governance.instants import MINUTE, Instant
from governance.lineage.facets import execution
from governance.lineage.runs import Run, Runs

_SPACE = re.compile(r"\s+")


def attempts_before(archive: Archive, read: Read) -> list[Write]:
    """Runs that tried to write the dataset between the version and its read, and made no version."""
    timeline = _timeline(archive, read)
    since = _since(timeline, read)
    return [
        each
        for each in timeline.attempts
        if each.run.until > since and each.run.start <= read.reader.start and each.run is not read.reader.run
    ]


def concurrent_writes(archive: Archive, read: Read) -> list[Write]:
    """New versions that a reader which was matched by time may have seen in place of the one we chose."""
    run = read.reader.run
    if run is None or read.match not in ("time", "none") or read.reader.continuous or read.declaration:
        return []
    timeline = _timeline(archive, read)
    found = []
    for write in timeline.between(read.reader.start, read.reader.end + MINUTE):
        if _is_kin(archive.runs, run, write.run):
            continue
        # The extra minute is for clocks that differ. Steps of one pipeline run are ordered by its own.
        if timeline.seen_from(write) < read.reader.end or archive.runs.root(run) != archive.runs.root(write.run):
            found.append(write)
    return found


def changes_since(archive: Archive, read: Read) -> list[Change]:
    """Drops, truncations and alterations between the version that was read and the cut."""
    timeline = _timeline(archive, read)
    since = _since(timeline, read)
    return [each for each in timeline.changes if since < each.time <= archive.cut.at]


def is_made_again(archive: Archive, read: Read, drop: Change) -> bool:
    """Whether the table was there again by the cut: written, created, or read by a run in the chain."""
    timeline, at = _timeline(archive, read), archive.cut.at
    return bool(
        timeline.between(drop.time, at)
        or any(each.change == "CREATE" and drop.time < each.time <= at for each in timeline.changes)
        or (read.into and drop.time < read.reader.start)
    )


class Twins:
    """Writes of one dataset by different jobs, with the same SQL, under one root run."""

    def __init__(self, runs: Runs, history: History) -> None:
        self._runs = runs
        self._groups: dict[tuple[str, str], list[Write]] = {}
        if len({write.run.job for write in history.writes}) > 1:
            for write in history.writes:
                if key := self._key(write):
                    self._groups.setdefault(key, []).append(write)

    def of(self, write: Write) -> list[Write]:
        key = self._key(write) if self._groups else None
        return [each for each in (self._groups.get(key, ()) if key else ()) if each.run.job != write.run.job]

    def _key(self, write: Write) -> tuple[str, str] | None:
        sql = write.run.facets.get(execution.SQL)
        return (self._runs.root(write.run), _SPACE.sub(" ", sql).strip("; ")) if sql else None


def _timeline(archive: Archive, read: Read) -> Timeline:
    return archive.history(read.dataset).timeline(read.tenure)


def _since(timeline: Timeline, read: Read) -> Instant:
    times = [timeline.seen_from(node.write) for node in read.nodes if node.write]
    if not times:
        return EVER if read.before_since else -EVER
    return min(times) if read.reader.continuous else times[0]


def _is_kin(runs: Runs, one: Run, other: Run) -> bool:
    return one is other or one.id in runs.ancestors(other) or other.id in runs.ancestors(one)
