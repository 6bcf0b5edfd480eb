"""The soundness of the record itself."""

from collections.abc import Iterator
from datetime import timedelta

from audits.evidence.chain import Chain
from audits.evidence.lookup import Lookup, when
from audits.findings.phrases import quoted, run_of, sentence
from audits.findings.reconciling import changed_results
from audits.findings.registry import Gap, rule

RECENT_ANCHOR = timedelta(days=31)

_HOLES = {
    "redacted": "An entry about it was redacted.",
    "refused": "An event about it was refused as malformed.",
    "out-of-scope": "A sender reported writing it, outside its token's limits. That write is not in the chain.",
    "unreadable": "Some entries could not be read, and we can't tell what they were about.",
}


@rule(
    "conflicting-evidence",
    "medium",
    "The evidence contradicts itself",
    advice="Check the producer's run ids, retries and clock. Where data files changed, find out who can write to them.",
)
def conflicting_evidence(chain: Chain) -> Iterator[Gap]:
    lookup = Lookup(chain)
    for version in chain.versions:
        if (run := lookup.writer(version)) and run.other_jobs:
            detail = f"The id of {run_of(run)} was also used by {quoted(run.other_jobs[0].name)}."
            yield Gap(version.dataset, detail, run.entries, (version.id,))
        if run and len(run.outcomes) > 1:
            detail = f"{run_of(run)} was reported as {' and as '.join(run.outcomes)}."
            yield Gap(version.dataset, sentence(detail), run.entries, (version.id,))
    for each in chain.incidents:
        if each.run and each.kind == "twin":
            detail = f"{run_of(each.run)} reports the same SQL and output as its writer, in the same pipeline run."
        elif each.run and each.kind == "attempt" and each.note:
            detail = f"{run_of(each.run)} was reported as {each.note}."
        elif each.kind == "future-time":
            detail = f"An event about it is dated {when(each.time)}, over a day after it was received."
        else:
            continue
        yield Gap(each.dataset, sentence(detail), each.entries, each.versions)
    yield from changed_results(chain)


@rule(
    "missing-evidence",
    "medium",
    "Some evidence is missing",
    advice="Read the cited entries for the cause. Have the producer send again what was refused or incomplete.",
)
def missing_evidence(chain: Chain) -> Iterator[Gap]:
    for hole in chain.holes:
        yield Gap(hole.dataset, _HOLES[hole.kind], hole.entries, mark=" ".join(map(str, hole.entries)))
    lookup = Lookup(chain)
    for version in chain.versions:
        if (run := lookup.writer(version)) and run.extraction_error:
            detail = f"The producer could not extract all lineage of {run_of(run)}: {quoted(run.extraction_error)}"
            yield Gap(version.dataset, detail, run.entries, (version.id,))
        if run and run.unreadable_facets:
            detail = f"{run_of(run)} sent malformed facets: {', '.join(run.unreadable_facets)}."
            yield Gap(version.dataset, sentence(detail), run.entries, (version.id,))


def _only_a_word(chain: Chain) -> str | None:
    is_word = chain.anchor is not None and not chain.anchor.delivered_to
    return "The latest handing over of a checkpoint rests on a person's word." if is_word else None


@rule(
    "unanchored",
    "low",
    "No recent checkpoint is known to be held elsewhere",
    advice="Have an administrator add a checkpoint target, which is then sent checkpoints on a schedule.",
    doubt=_only_a_word,
)
def unanchored(chain: Chain) -> Iterator[Gap]:
    if chain.anchor is None:
        yield Gap(None, "Without one, whoever holds the keys could have rewritten the ledger unnoticed.", ())
    elif chain.at - chain.anchor.time > RECENT_ANCHOR:
        how = "delivered" if chain.anchor.delivered_to else "said to be handed over"
        yield Gap(None, f"The latest was {how} at {when(chain.anchor.time)}.", chain.anchor.entries)
