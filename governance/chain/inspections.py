"""Each look that a run or an event took at a dataset, and the version that it saw."""

from collections.abc import Iterator
from typing import NamedTuple

from governance.chain.history import Archive, History
from governance.chain.versions import Reader, Write
from governance.chain.wiring import Feed
from governance.instants import Instant
from governance.lineage.facets import dbt, description, quality
from governance.lineage.facets.quality import Assertion, Measurement
from governance.lineage.facts import by_run
from governance.lineage.runs import Run
from governance.lineage.statements import Mention, Role, merged
from governance.provenance.values import Basis


class Inspection(NamedTuple):
    """One look at a dataset, by a run or a dataset event."""

    time: Instant
    run: Run | None
    version: Write | None
    assertions: list[Assertion]
    measurements: list[Measurement]
    entries: tuple[int, ...]
    plausible: bool
    basis: Basis = "reported"
    unknown_version: str | None = None
    """It names this version, which we never saw."""

    @property
    def order(self) -> tuple[bool, Instant, str, tuple[str, ...], bool, list[Assertion], list[Measurement]]:
        run = self.run
        return (
            self.plausible,
            self.time,
            run.id if run else "",
            run.job if run else (),
            any(each.result == "fail" for each in self.assertions),  # so that a tie hides no failure
            self.assertions,
            self.measurements,
        )


def inspects(mention: Mention) -> bool:
    return quality.ASSERTIONS in mention.facets or quality.MEASUREMENTS in mention.facets


def inspections_of(archive: Archive, history: History, tested: set[str]) -> Iterator[Inspection]:
    def inspection(mentions: list[Mention], run: Run | None, version: Write | None, role: Role) -> Inspection:
        facets, telling = merged(mentions), [each for each in mentions if inspects(each)]
        assertions = facets.get(quality.ASSERTIONS) or []
        times, entries = [each.time for each in telling], {each.entry for each in telling}
        if run and run.id in tested and _tested_role(archive, run) == role:
            named = {each.name for each in assertions}
            assertions = assertions + [each for each in run.facets.get(quality.TESTS) or () if each.name not in named]
            times.append(run.until)
        time = max(times, default=mentions[0].time)
        entries.update(run.entries if run else ())
        measurements, plausible = (
            facets.get(quality.MEASUREMENTS) or [],
            any(each.rank[0] for each in telling or mentions),
        )
        basis: Basis = "declared" if facets.get(description.IS_DECLARED) else "reported"
        return Inspection(time, run, version, assertions, measurements, tuple(sorted(entries)), plausible, basis)

    timeline = history.timeline
    for said, write in (*((each, each) for each in history.writes), *history.repeats.items()):
        if write.is_version and (said.run.id in tested or any(map(inspects, said.mentions))):
            yield inspection(said.mentions, said.run, write, Role.OUTPUT)
    for key, mentions in by_run(each for each in history.mentions if each.role == Role.INPUT).items():
        if key.run_id in tested or any(map(inspects, mentions)):
            reader, label = Reader.of(archive.runs[key]), Feed(mentions[0].name, mentions).declared_version
            named = timeline.labelled(label, reader) if label else None
            version = named or timeline.inferred_for(reader)
            # It names a version that we never saw, and the one that we would infer goes by another name.
            if label and version and version.labels and not named:
                yield inspection(mentions, reader.run, None, Role.INPUT)._replace(unknown_version=label)
            else:
                yield inspection(mentions, reader.run, version, Role.INPUT)
    for each in {each.rank: each for each in history.mentions if each.run is None and inspects(each)}.values():
        label = each.facets.get(quality.CHECKED_VERSION)
        version = timeline.called(label, each.time) if label else timeline.newest(each.time)
        yield inspection([each], None, version, Role.SUBJECT)._replace(unknown_version=None if version else label)


def _tested_role(archive: Archive, run: Run) -> Role | None:
    """The `test` facet names no dataset. It is about the run's only output, or else its only input."""
    outputs = {
        each.name
        for each in archive.runs.mentions(run, Role.OUTPUT)
        if not ((model := each.facets.get(dbt.MODEL)) and model.materialized == "test")
    }
    inputs = archive.runs.mentions(run, Role.INPUT)
    named = {each.name for mention in inputs for each in mention.facets.get(quality.ASSERTIONS) or ()}
    if all(each.name in named for each in run.facets.get(quality.TESTS) or ()):
        return None
    if outputs:
        return Role.OUTPUT if len(outputs) == 1 else None
    return Role.INPUT if len({each.name for each in inputs}) == 1 else None
