"""A metric over time: a person's definition outranks a manifest's, and an officer's assignment a manifest's owner."""

from functools import cached_property
from typing import NamedTuple, NoReturn

from governance.errors import UnknownSubjectError
from governance.instants import Instant
from governance.provenance.figures import Figure, ManifestMetric, Metric, MetricAssignment, metric_key
from governance.provenance.register import Register, Registered, in_force
from governance.text import in_quotes, nearest


class Definition(NamedTuple):
    metric: Metric
    since: Instant
    entry: int
    recorded_at: Instant
    project: str | None
    """None for a person's."""


class MetricHistory:
    def __init__(self, register: Register, name: str) -> None:
        key = metric_key(name)
        self.by_people = register.metrics.get(key, [])
        self.by_manifests = sorted(register.manifest_metrics.get(key, []), key=lambda each: (each.since, each.entry))
        self.assignments = register.metric_assignments.get(key, [])
        spellings = [*(each.value for each in self.by_people), *(each.value.metric for each in self.by_manifests)]
        self.name = spellings[0].name if spellings else name
        self.exists = bool(spellings)

    @cached_property
    def definitions(self) -> list[Definition]:
        """Each that came into force, in time order. A withdrawn one marks where the metric ended."""
        found: list[Definition] = []
        for time in sorted({each.since for each in self.by_people} | {each.since for each in self.by_manifests}):
            latest = self._definition(time)
            before = found[-1] if found else None
            if latest.metric.withdrawn and (before is None or before.metric.withdrawn):
                continue
            if before is None or before.entry != latest.entry:
                found.append(latest)
        return found

    @property
    def overridden(self) -> list[Definition]:
        """People's definitions that hold at no time, because a later entry was backdated over them."""
        holding = {each.entry for each in self.definitions}
        return [
            Definition(each.value, each.since, each.entry, each.recorded_at, None)
            for each in self.by_people
            if each.entry not in holding and not each.value.withdrawn
        ]

    def at(self, time: Instant) -> Definition | None:
        latest = next((each for each in reversed(self.definitions) if each.since <= time), None)
        return None if latest is None or latest.metric.withdrawn else latest

    def nearest(self, time: Instant) -> Definition | None:
        """The one in force; else the last before it ended; else the first after that time."""
        standing = [each for each in self.definitions if not each.metric.withdrawn]
        return next((each for each in reversed(standing) if each.since <= time), standing[0] if standing else None)

    def definition_for(self, time: Instant) -> Definition:
        if (found := self.nearest(time)) is None:
            raise UnknownSubjectError(f"Every definition of {in_quotes(self.name)} was withdrawn from its start.")
        return found

    def assignment(self, time: Instant) -> Registered[MetricAssignment] | None:
        return in_force(self.assignments, time)

    def manifest(self, time: Instant) -> Registered[ManifestMetric] | None:
        """Of several projects that define it, the one that spoke last."""
        latest = {(each.value.project, each.value.namespace): each for each in self.by_manifests if each.since <= time}
        standing = (each for each in latest.values() if not each.value.metric.withdrawn)
        return max(standing, key=lambda each: (each.since, each.entry), default=None)

    def _definition(self, time: Instant) -> Definition:
        person, manifest = in_force(self.by_people, time), self.manifest(time)
        if manifest is None and (person is None or person.since < time):
            ended = [each for each in self.by_manifests if each.since <= time]
            manifest = ended[-1] if ended else None
        if person and not (person.value.withdrawn and manifest):
            return Definition(person.value, time, person.entry, person.recorded_at, None)
        assert manifest  # noqa: S101 - someone spoke at that time
        return Definition(manifest.value.metric, time, manifest.entry, manifest.recorded_at, manifest.value.project)


def all_metrics(register: Register) -> list[MetricHistory]:
    names = {key: versions[0].value.metric.name for key, versions in register.manifest_metrics.items()}
    names |= {key: versions[0].value.name for key, versions in register.metrics.items()}
    found = (MetricHistory(register, name) for name in sorted(names.values(), key=str.casefold))
    return [each for each in found if each.definitions]


def all_figures(register: Register) -> list[Registered[Figure]]:
    """As last corrected, the latest publication first."""
    latest = (versions[-1] for versions in register.figures.values())
    return sorted(latest, key=lambda each: (-each.value.time, each.value.name))


def figures_of(register: Register, metric: MetricHistory, at: Instant) -> list[Registered[Figure]]:
    """Those that were published by then."""
    key = metric_key(metric.name)
    return [
        each for each in all_figures(register) if metric_key(each.value.metric) == key and each.value.earliest <= at
    ]


def find_metric(register: Register, name: str) -> MetricHistory:
    if not (found := MetricHistory(register, name.strip())).exists:
        _refuse("metric", name, [each.name for each in all_metrics(register)])
    return found


def find_figure(register: Register, name: str) -> Registered[Figure]:
    """By its name or its id, as last corrected."""
    if (found := register.figure(name.strip())) is None:
        _refuse("figure", name, [versions[-1].value.name for versions in register.figures.values()])
    return found


def _refuse(what: str, name: str, known: list[str]) -> NoReturn:
    near = " or ".join(map(in_quotes, nearest(name, known)))
    advice = f"Did you mean {near}?" if near else f"No {what} has a name like it." if known else "None is on record."
    raise UnknownSubjectError(f"No {what} is called {in_quotes(name)}. {advice}")
