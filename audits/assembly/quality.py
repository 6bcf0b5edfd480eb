"""Checks and measurements as evidence."""

from typing import NamedTuple

from audits.assembly.runs import version_id
from audits.evidence.chain import Check, Measurement
from governance.chain.checks import Result, quality_of
from governance.chain.graph import Graph
from governance.chain.history import Archive
from governance.instants import Instant, moment_of


class QualityEvidence(NamedTuple):
    checks: tuple[Check, ...]
    log: tuple[Check, ...]
    measurements: tuple[Measurement, ...]


def quality_evidence(archive: Archive, graph: Graph, until: Instant | None = None) -> QualityEvidence:
    results, measured = quality_of(archive, graph, until)
    return QualityEvidence(
        checks=tuple(_check(each) for each in results if each.stands),
        log=tuple(_check(each) for each in results if not each.stands),
        measurements=tuple(
            Measurement(
                dataset=dataset.id,
                version=version_id(dataset, write) if write else None,
                column=each.column or None,
                name=each.name,
                value=each.value,
                time=moment_of(inspection.time),
                basis=inspection.basis,
                entries=inspection.entries,
            )
            for dataset, write, inspection, each in measured
        ),
    )


def _check(result: Result) -> Check:
    assertion, inspection = result.assertion, result.inspection
    return Check(
        dataset=result.dataset.id,
        version=version_id(result.dataset, result.version) if result.version else None,
        name=assertion.name,
        column=assertion.column or None,
        result=assertion.result,
        expected=assertion.expected or None,
        actual=assertion.actual or None,
        time=moment_of(inspection.time),
        run_id=inspection.run.id if inspection.run else None,
        nearest_in_time=result.by_nearness,
        basis=inspection.basis,
        entries=inspection.entries,
    )
