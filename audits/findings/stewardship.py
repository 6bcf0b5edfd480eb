"""Who answers for the data and the code."""

from collections.abc import Iterator

from audits.evidence.chain import Chain
from audits.evidence.lookup import Lookup
from audits.findings.phrases import quoted, run_of, sentence
from audits.findings.registry import Gap, rule
from governance.provenance.values import LEVELS


@rule(
    "no-owner",
    "high",
    "A dataset has no recorded owner",
    advice="Name an owner in the dataset's ownership facet (in dbt, meta.owner).",
)
def no_owner(chain: Chain) -> Iterator[Gap]:
    return (Gap(each.id, "", each.entries) for each in chain.datasets if not each.owners)


@rule(
    "unclassified",
    "medium",
    "No record says whether data is personal",
    advice="Tag the dataset or its columns with “pii”, as true or false.",
)
def unclassified(chain: Chain) -> Iterator[Gap]:
    for dataset in chain.datasets:
        if not dataset.labels:
            yield Gap(dataset.id, "", dataset.entries)
            continue
        reviewed = max(each.since for each in dataset.labels)
        first = min((each.since for each in dataset.columns), default=reviewed)
        labelled = {each.column for each in dataset.labels}
        for column in dataset.columns:
            if column.since > max(reviewed, first) and column.name not in labelled:
                yield Gap(
                    dataset.id, f"The column {quoted(column.name)} was added since it was classified.", dataset.entries
                )


def _untraced_flow(chain: Chain) -> str | None:
    untraced = (
        each.basis == "inferred" and each.column is None
        for dataset in chain.datasets
        for each in dataset.classifications
    )
    return "Personal data may flow through a step whose columns can't be traced." if any(untraced) else None


@rule(
    "classification-lost",
    "high",
    "Personal data flows into a column that isn't labelled as such",
    advice="Label the column. Hashing or masking makes data pseudonymous, not anonymous.",
    applies=lambda chain: any(label.level != "none" for each in chain.datasets for label in each.labels),
    doubt=_untraced_flow,
)
def classification_lost(chain: Chain) -> Iterator[Gap]:
    lookup = Lookup(chain)
    for dataset in chain.datasets:
        whole = max((LEVELS.index(each.level) for each in dataset.labels if each.column is None), default=0)
        for each in dataset.classifications:
            if each.basis == "inferred" and each.column is not None and LEVELS.index(each.level) > whole:
                start = each.path[0]
                source = f"{quoted(start.column or '')} in {quoted(lookup.name(start.dataset))}"
                how = "a hash or masked form of" if each.pseudonymised else "made from"
                yield Gap(dataset.id, f"{quoted(each.column)} is {how} {source}, which is {each.level}.", each.entries)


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
