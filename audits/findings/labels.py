"""Whether personal data is labelled as such, wherever it flows."""

from collections.abc import Iterator

from audits.evidence.chain import Chain
from audits.evidence.lookup import Lookup, when
from audits.findings.phrases import quoted
from audits.findings.registry import Gap, rule
from governance.chain.values import Profile
from governance.provenance.values import LEVELS, Classification
from governance.text import counted


@rule(
    "unclassified",
    "medium",
    "No record says whether data is personal",
    advice="Have the dataset's owner classify it in the admin.",
)
def unclassified(chain: Chain) -> Iterator[Gap]:
    for dataset in chain.datasets:
        if not dataset.labels:
            yield Gap(dataset.id, "", dataset.entries)
            continue
        labelled = {(each.column or "").casefold() for each in dataset.labels}
        entries = (*dataset.entries, *(dataset.review.entries if dataset.review else ()))
        for column in _added_since(dataset):
            if column.casefold() not in labelled:
                yield Gap(dataset.id, f"The column {quoted(column)} was added since it was classified.", entries)
        # That one column isn't personal says nothing about the others.
        if dataset.review and "" not in labelled and all(each.level == "none" for each in dataset.labels):
            known = labelled | {each.casefold() for each in dataset.review.new_columns}
            if rest := [each.name for each in dataset.columns if each.name.casefold() not in known]:
                detail = f"No label covers {counted(len(rest), 'column')}, such as {quoted(rest[0])}."
                yield Gap(dataset.id, detail, entries)


def _added_since(dataset: Profile) -> tuple[str, ...]:
    """A person's decision records the columns that they saw. For a producer's tags we have only the times."""
    if dataset.review:
        return dataset.review.new_columns
    reviewed = max(each.since for each in dataset.labels)
    first = min((each.since for each in dataset.columns), default=reviewed)
    return tuple(each.name for each in dataset.columns if each.since > max(reviewed, first))


def _unanswered(dataset: Profile) -> list[Classification]:
    """What lineage suggests above a column's label, or else the whole dataset's, unless set aside with approval."""
    whole = max((LEVELS.index(each.level) for each in dataset.labels if each.column is None), default=0)
    rejected = [each for each in dataset.overruled_labels if each.basis == "inferred" and not each.approval]
    labelled = {each.column.casefold() for each in dataset.labels if each.column}
    return [
        each
        for each in (*dataset.suggestions, *rejected)
        if (each.column or "").casefold() in labelled or LEVELS.index(each.level) > whole
    ]


def _untraced_flow(chain: Chain) -> str | None:
    untraced = (each.column is None for dataset in chain.datasets for each in _unanswered(dataset))
    return "Personal data may flow through a step whose columns can't be traced." if any(untraced) else None


@rule(
    "classification-lost",
    "high",
    "Personal data flows into a column that isn't labelled as such",
    advice="Label the column, or have an officer approve the reason why not. Hashing doesn't make data anonymous.",
    applies=lambda chain: any(label.level != "none" for each in chain.datasets for label in each.labels),
    doubt=_untraced_flow,
)
def classification_lost(chain: Chain) -> Iterator[Gap]:
    lookup = Lookup(chain)
    for dataset in chain.datasets:
        for each in _unanswered(dataset):
            if each.column is not None:
                start = each.path[0]
                source = f"{quoted(start.column or '')} in {quoted(lookup.name(start.dataset))}"
                how = "a pseudonymised form of" if each.pseudonymised else "made from"
                rejected = " A person rejected this, and no officer has approved the reason." * (
                    each.decision is not None
                )
                detail = f"{quoted(each.column)} is {how} {source}, which is {each.level}.{rejected}"
                yield Gap(dataset.id, detail, each.entries)


@rule(
    "review-overdue",
    "low",
    "An owner's confirmation of the labels is overdue",
    advice="Have the dataset's owner check its labels, and confirm them in the admin.",
    applies=lambda chain: any(each.review for each in chain.datasets),
)
def review_overdue(chain: Chain) -> Iterator[Gap]:
    for dataset in chain.datasets:
        if (review := dataset.review) and review.due < chain.at:
            yield Gap(
                dataset.id,
                f"It was due by {when(review.due)}, and none is recorded since {when(review.confirmed)}.",
                review.entries,
            )
