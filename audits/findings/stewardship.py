"""Who answers for the data and the code."""

from collections.abc import Iterator

from audits.evidence.chain import Chain
from audits.evidence.lookup import Lookup
from audits.findings.phrases import quoted, run_of, sentence
from audits.findings.registry import Gap, rule


@rule(
    "no-owner",
    "high",
    "No owner is recorded",
    advice="Have a compliance officer assign an accountable owner in the admin.",
)
def no_owner(chain: Chain) -> Iterator[Gap]:
    if metric := chain.subject.metric:
        if not metric.owners:
            yield Gap(None, f"The metric {quoted(metric.name)} has none.", metric.definition.entries)
        elif all(each.has_left for each in metric.owners):
            for each in metric.owners:
                yield Gap(None, f"The metric's owner {quoted(each.name)} has left.", each.entries)
    for dataset in chain.datasets:
        if not dataset.owners:
            yield Gap(dataset.id, "", dataset.entries)
        elif all(each.has_left for each in dataset.owners):
            for each in dataset.owners:
                yield Gap(dataset.id, f"Its owner {quoted(each.name)} has left.", each.entries)


@rule(
    "no-code-version",
    "low",
    "A run names no commit or code version",
    advice="Have the job send its commit in the sourceCodeLocation facet.",
    applies=lambda chain: chain.runs,
)
def no_code_version(chain: Chain) -> Iterator[Gap]:
    lookup = Lookup(chain)
    for version in chain.versions:
        if (run := lookup.writer(version)) and not run.authorship.code_version:
            yield Gap(version.dataset, f"{sentence(run_of(run))}.", run.entries)
