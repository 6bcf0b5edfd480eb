"""What else happened to a dataset around the time at which a chain read it."""

import re
from bisect import bisect_right

from governance.chain.datasets import EVER
from governance.chain.graph import Read
from governance.chain.history import Archive, History
from governance.chain.versions import Change, RunWrite, Timeline, Write
from governance.instants import MINUTE, Instant
from governance.lineage.facets import execution
from governance.lineage.runs import Run, Runs

_SPACE = re.compile(r"\s+")


def version_time(read: Read) -> Instant:
    """From when what happens to the dataset bears on this read."""
    times = [node.write.time for node in read.nodes if node.write]
    if not times:
        return EVER if read.before_since else -EVER
    return min(times) if read.reader.continuous else times[0]


def attempts_before(timeline: Timeline, read: Read) -> list[RunWrite]:
    """Runs that tried to write the dataset between the version and its read, and made no version."""
    since = version_time(read)
    return [
        each
        for each in timeline.attempts[bisect_right(timeline.attempts, since, key=lambda write: write.time) :]
        if each.run.start <= read.reader.start and each.run is not read.reader.run
    ]


def concurrent_writes(archive: Archive, read: Read) -> list[Write]:
    """New versions that a reader which was matched by time may have seen in place of the one we chose."""
    run = read.reader.run
    if run is None or read.match not in ("time", "none") or read.reader.continuous:
        return []
    timeline = archive.history(read.dataset).timeline
    found = []
    for write in timeline.between(read.reader.start, read.reader.end + MINUTE):
        if write.run and _is_kin(archive.runs, run, write.run):
            continue
        if write.snapshot and write.snapshot.record.operation == "replace":  # the same rows
            continue
        # The extra minute is for clocks that differ. Steps of one pipeline run are ordered by its own.
        if write.time < read.reader.end or not write.run or archive.runs.root(run) != archive.runs.root(write.run):
            found.append(write)
    return found


def is_made_again(timeline: Timeline, drop: Change, at: Instant, last_read: Instant) -> bool:
    """Whether the table was there again by `at`: written, created, or read by a run in the chain."""
    written = timeline.next_after(drop.time)
    return (
        drop.time < last_read
        or (written is not None and written.time <= at)
        or any(each.change == "CREATE" and drop.time < each.time <= at for each in timeline.changes)
    )


class Twins:
    """Writes of one dataset by different jobs, with the same SQL, under one root run."""

    def __init__(self, runs: Runs, history: History) -> None:
        self._runs = runs
        self._groups: dict[tuple[str, str], list[RunWrite]] = {}
        if len({write.run.job for write in history.writes}) > 1:
            for write in history.writes:
                if key := self._key(write.run):
                    self._groups.setdefault(key, []).append(write)

    def of(self, run: Run) -> list[RunWrite]:
        key = self._key(run) if self._groups else None
        return [each for each in (self._groups.get(key, ()) if key else ()) if each.run.job != run.job]

    def _key(self, run: Run) -> tuple[str, str] | None:
        sql = run.facets.get(execution.SQL)
        return (self._runs.root(run), _SPACE.sub(" ", sql).strip("; ")) if sql else None


def _is_kin(runs: Runs, one: Run, other: Run) -> bool:
    return one is other or one.id in runs.ancestors(other) or other.id in runs.ancestors(one)
