"""A figure's steps."""

from collections.abc import Iterator

from audits.evidence.chain import Chain
from audits.findings.phrases import quoted, sentence
from audits.findings.registry import Gap, rule
from governance.reconciling.wording import contradiction, gap, step_name


def _doubt(chain: Chain) -> str | None:
    if chain.reconciliation is None:
        return "No reconciliation of this figure is recorded." if chain.subject.figure else None
    unknown = [each for each in chain.reconciliation.steps if each.status == "not evaluated"]
    return f"A value is missing for comparing {step_name(unknown[0])}." if unknown else None


@rule(
    "unreconciled",
    "high",
    "The number changes at a step without a reason",
    advice="Look at what was done to the data on the way to that step. Correct it, or record a reason with its amount.",
    applies=lambda chain: chain.subject.figure,
    doubt=_doubt,
)
def unreconciled(chain: Chain) -> Iterator[Gap]:
    if (found := chain.reconciliation) is None or (figure := chain.subject.figure) is None:
        return
    for step in found.steps:
        if step.status == "unexplained" and step.compared_with:
            values = (found.steps[step.compared_with - 1].value, step.value, *(each.value for each in step.reasons))
            entries = {*found.entries, *(entry for each in values for entry in each.entries)}
            yield Gap(step.dataset, sentence(f"{step_name(step)}: {gap(step)}."), entries, mark=figure.id)


def changed_results(chain: Chain) -> Iterator[Gap]:
    """A snapshot never changes, so neither should what is computed from it."""
    for step, label, value in chain.reconciliation.values if chain.reconciliation else ():
        if value.changed:
            yield Gap(
                step.dataset, f"The computations of {quoted(label)} disagree. {contradiction(value)}", value.entries
            )
