"""A metric as it stood at a time."""

from collections.abc import Iterator
from typing import Literal

from msgspec.structs import replace

from governance.chain.metric_values import MetricDefinition, MetricProfile, MetricSource
from governance.instants import Instant, moment_of
from governance.provenance.figures import Metric
from governance.provenance.metrics import Definition, MetricHistory
from governance.provenance.ownership import BY_OFFICER, contact_of
from governance.provenance.register import Register
from governance.provenance.values import Owner

_PARTS = ("business definition", "formula", "unit", "datasets or columns")


def metric_profile(
    register: Register, history: MetricHistory, at: Instant, time: Instant | None = None
) -> MetricProfile:
    """With the definition for `time`, and the owner at `at`."""
    time = at if time is None else time
    chosen = history.definition_for(time)
    known = [each for each in history.definitions if each.since <= max(at, chosen.since)]
    shown = [_shown(register, each, before) for each, before in zip(known, [None, *known], strict=False)]
    status: Literal["in force", "ended", "reconstructed"] = (
        "reconstructed" if chosen.since > time else "in force" if history.at(time) else "ended"
    )
    assigned = history.assignment(at)
    return MetricProfile(
        name=history.name,
        definition=shown[known.index(chosen)],
        status=status,
        history=tuple(shown),
        overridden=tuple(
            replace(_shown(register, each, each), overridden=True) for each in history.overridden if each.since <= at
        ),
        owners=tuple(owners_of(register, history, at)),
        critical=assigned is not None and assigned.value.critical,
        entries=(assigned.entry,) if assigned else (),
    )


def owners_of(register: Register, history: MetricHistory, at: Instant) -> Iterator[Owner]:
    assigned, manifest = history.assignment(at), history.manifest(at)
    if assigned and (key := assigned.value.party):
        party = register.party(key)
        yield Owner(
            name=register.party_name(key),
            type=party.value.kind if party else "",
            basis="declared",
            source=BY_OFFICER,
            named_by_reader=False,
            since=moment_of(assigned.since),
            entries=tuple(sorted(each.entry for each in (assigned, party) if each)),
            party=contact_of(register, party, at),
            assigned=True,
        )
    elif manifest:
        for name in manifest.value.owners:
            party = register.party_known_as(name)
            yield Owner(
                name=name,
                type="",
                basis="declared",
                source=f"dbt project {manifest.value.project}",
                named_by_reader=False,
                since=moment_of(manifest.since),
                entries=tuple(sorted(each.entry for each in (manifest, party) if each)),
                party=contact_of(register, party, at),
            )


def _shown(register: Register, definition: Definition, before: Definition | None) -> MetricDefinition:
    metric = definition.metric
    by, by_entries = register.name_of(metric.by) if metric.by else (f"dbt project {definition.project}", ())
    return MetricDefinition(
        title=metric.title,
        definition=metric.definition,
        formula=metric.formula,
        unit=metric.unit,
        sources=tuple(
            MetricSource(**each.dataset._asdict(), columns=each.columns, row_columns=each.row_columns)
            for each in metric.sources
        ),
        untraced=metric.untraced,
        withdrawn=metric.withdrawn,
        since=moment_of(definition.since),
        recorded=moment_of(definition.recorded_at),
        by=by,
        from_manifest=definition.project is not None,
        reason=metric.reason,
        changes=_changes(before.metric, metric) if before else (),
        is_first=before is None,
        basis="declared",
        entries=tuple(sorted({definition.entry, *by_entries})),
    )


def _changes(old: Metric, new: Metric) -> tuple[str, ...]:
    if old.withdrawn != new.withdrawn:
        return ("ended" if new.withdrawn else "defined again",)
    return tuple(part for part, was, now in zip(_PARTS, old.meaning, new.meaning, strict=False) if was != now)
