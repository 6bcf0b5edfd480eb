"""The chain as W3C PROV-JSON. PROV has no word for doubt, so each statement carries its `custody:basis`."""

from collections import defaultdict
from hashlib import sha256
from typing import Any

import msgspec

from audits.evidence.chain import Read, Version
from audits.evidence.conclusions import Evidence
from audits.evidence.lookup import Lookup
from audits.export.tables.custody import MATCHES
from governance.provenance.values import Named, Owner

Attributes = dict[str, Any]


def prov_of(evidence: Evidence, report_id: str) -> bytes:
    document = _Document(evidence)
    document.describe_datasets()
    document.describe_runs()
    for version in evidence.versions:
        document.describe_version(version)
    for read in evidence.reads:
        document.describe_read(read)
    document.describe_measure()
    prefixes = {"custody": "urn:custody:terms:", "report": f"urn:custody:report:{report_id}:"}
    return msgspec.json.format(msgspec.json.encode({"prefix": prefixes} | document.records), indent=1) + b"\n"


def _id(kind: str, *names: str) -> str:
    """Names may hold anything, and an identifier may not."""
    return f"report:{kind}-{sha256(msgspec.json.encode(names)).hexdigest()[:24]}"


def _run_id(run_id: str, job: Named) -> str:
    return _id("run", run_id, job.namespace, job.name)


def _term(name: str) -> Attributes:
    return {"$": name, "type": "xsd:QName"}


def _own(**facts: Any) -> Attributes:
    return {f"custody:{name}": value for name, value in facts.items()}


class _Document:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence, self.lookup = evidence, Lookup(evidence)
        self.records: dict[str, dict[str, Attributes]] = defaultdict(dict)

    def add(self, record: str, identifier: str, attributes: Attributes) -> str:
        known = {name: value for name, value in attributes.items() if value not in (None, "", ())}
        self.records[record].setdefault(identifier, known)
        return identifier

    def thing(self, record: str, identifier: str, kind: str, label: str, attributes: Attributes) -> str:
        return self.add(record, identifier, {"prov:type": _term(f"custody:{kind}"), "prov:label": label} | attributes)

    def relate(self, relation: str, ends: Attributes, **facts: Any) -> None:
        identifier = f"_:{relation}{len(self.records[relation]) + 1}"
        self.add(relation, identifier, {f"prov:{name}": end for name, end in ends.items()} | _own(**facts))

    def describe_datasets(self) -> None:
        for each in self.evidence.datasets:
            facts = _own(id=each.id, namespace=each.namespace, name=each.name, layer=each.detail("layer"))
            facts |= _own(
                declaredLevel=tuple(sorted({label.level for label in each.labels} - {"none"})), entry=each.entries
            )
            dataset = self.thing("entity", _id("dataset", each.id), "Dataset", each.name, facts)
            self._attribute(dataset, each.owners + each.stewards)
        for edge in self.evidence.edges:
            if edge.source != edge.target:
                ends = {"generatedEntity": _id("dataset", edge.target), "usedEntity": _id("dataset", edge.source)}
                self.relate("wasDerivedFrom", ends, basis=edge.basis)

    def _attribute(self, entity: str, owners: tuple[Owner, ...]) -> None:
        for each in owners:
            party = _id("party", each.party.id) if each.party else _id("owner", each.name)
            ends = {"entity": entity, "agent": self.thing("agent", party, "Owner", each.name, {})}
            self.relate("wasAttributedTo", ends, role=each.role, basis=each.basis, entry=each.entries)

    def describe_runs(self) -> None:
        senders = {each.id: each.name for each in self.evidence.senders}
        for run in self.evidence.runs:
            facts: Attributes = {"prov:startTime": run.started, "prov:endTime": run.ended}
            facts |= _own(runId=run.run_id, state=run.state, codeVersion=run.authorship.code_version)
            facts |= _own(sentBy=tuple(senders.get(each) or each for each in run.senders), entry=run.entries)
            activity = self.thing("activity", _run_id(run.run_id, run.job), "Run", run.job.name, facts)
            job = _id("job", run.job.namespace, run.job.name)
            agents = [self.thing("agent", job, "Job", run.job.name, _own(namespace=run.job.namespace))]
            if user := run.authorship.user:
                agents.append(self.thing("agent", _id("user", user), "ClaimedUser", user, {}))
            for agent in agents:
                self.relate("wasAssociatedWith", {"activity": activity, "agent": agent}, basis="reported")

    def describe_version(self, version: Version) -> None:
        facts = _own(snapshotId=version.snapshot_id, versionLabel=version.label, rows=version.rows, kind=version.kind)
        facts |= _own(time={"$": version.time, "type": "xsd:dateTime"}, mode=version.mode)
        entity = self._version(version.dataset, version.id, facts | _own(basis=version.basis, entry=version.entries))
        if activity := self._writer(version.id):
            tie = version.snapshot.tie if version.snapshot else None
            ends = {"entity": entity, "activity": activity}
            self.relate("wasGeneratedBy", ends, basis="inferred" if tie == "time" else "reported", tie=tie)

    def _version(self, dataset_id: str, version_id: str | None, facts: Attributes | None = None) -> str:
        """Or the dataset itself, where no version is known."""
        dataset = _id("dataset", dataset_id)
        if version_id is None:
            return dataset
        if (version := _id("version", version_id)) not in self.records["entity"]:
            name = self.lookup.datasets[dataset_id].name
            self.thing("entity", version, "Version", name, _own(id=version_id) | (facts or _own(summarised=True)))
            self.relate("specializationOf", {"specificEntity": version, "generalEntity": dataset})
        return version

    def _writer(self, version_id: str | None) -> str | None:
        version = self.lookup.versions.get(version_id or "")
        return _run_id(version.run_id, version.job) if version and version.run_id and version.job else None

    def describe_read(self, read: Read) -> None:
        made, activity = self._version(read.into, read.into_version), self._writer(read.into_version)
        is_told = read.match in ("declared", "pinned", "none")
        facts = {
            "basis": read.basis if is_told else "inferred",
            "versionIs": MATCHES[read.match],
            "entry": read.entries,
        }
        for version_id in read.versions or (None,):
            used = self._version(read.dataset, version_id)
            if used != made:
                self.relate("wasDerivedFrom", {"generatedEntity": made, "usedEntity": used}, **facts)
            if activity and read.match != "previous":
                self.relate("used", {"activity": activity, "entity": used}, **facts)

    def describe_measure(self) -> None:
        subject = self.evidence.subject
        if not (metric := subject.metric):
            return
        definition = metric.definition
        facts = _own(definition=definition.definition, formula=definition.formula, status=metric.status)
        measure = self.thing("entity", _id("metric", metric.name), "Metric", metric.name, facts)
        self._attribute(measure, metric.owners)
        bases = {}
        if figure := subject.figure:
            facts = {"prov:value": {"$": figure.value, "type": "xsd:decimal"}}
            facts |= _own(unit=figure.unit, period=figure.period, publishedIn=figure.published_in, basis=figure.basis)
            general, measure = measure, self.thing("entity", _id("figure", figure.id), "Figure", figure.name, facts)
            self.relate("specializationOf", {"specificEntity": measure, "generalEntity": general})
            bases = {pin.dataset: pin.basis for pin in figure.pins if pin.status == "pinned"}
        for start in subject.starts:
            ends = {"generatedEntity": measure, "usedEntity": self._version(start.dataset, start.version)}
            basis = bases.get(start.dataset, "inferred") if start.version else definition.basis
            self.relate("wasDerivedFrom", ends, basis=basis)
