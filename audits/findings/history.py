"""What happened around the versions in the chain."""

from collections.abc import Iterator

from audits.evidence.chain import Chain
from audits.evidence.lookup import Lookup, when
from audits.findings.phrases import quoted, run_of, sentence
from audits.findings.registry import Gap, rule

_ENDED_BADLY = {"FAIL": "failed", "ABORT": "was aborted"}


@rule(
    "failed-run",
    "high",
    "A run that wrote a dataset, or was to, failed",
    advice="Confirm that the run left the data unchanged, or run it and its readers again.",
)
def failed_run(chain: Chain) -> Iterator[Gap]:
    lookup = Lookup(chain)
    for version in chain.versions:
        if (run := lookup.writer(version)) and run.state in _ENDED_BADLY:
            detail = f"The version was written by {run_of(run)}, which {_ENDED_BADLY[run.state]}."
            yield Gap(version.dataset, detail, run.entries, (version.id,))
    for each in chain.incidents:
        if each.kind == "attempt" and each.run and each.run.state in _ENDED_BADLY:
            after = ", after the version that was used" if each.versions else ""
            error = f" It reported: {quoted(each.run.error)}" if each.run.error else ""
            detail = f"{run_of(each.run)} was to write it, and {_ENDED_BADLY[each.run.state]} at {when(each.time)}"
            yield Gap(each.dataset, f"{sentence(detail)}{after}.{error}", each.entries, each.versions)


@rule(
    "history-rewritten",
    "high",
    "A table was rolled back, emptied, or dropped and made again",
    advice="Keep a copy of the version that was used, or a record of why the table was changed.",
    applies=lambda chain: chain.versions,
)
def history_rewritten(chain: Chain) -> Iterator[Gap]:
    for each in chain.incidents:
        if each.kind == "remade" and each.versions:
            detail = f"It was dropped at {when(each.time)}, after the version in this chain, and was there again later."
        elif each.kind == "emptied" and each.versions:
            detail = f"It was emptied at {when(each.time)}, between the version in this chain and its read."
        elif each.kind == "rollback" and each.versions:
            detail = f"It was rolled back to an earlier snapshot at {when(each.time)}, after the version in this chain."
        else:
            continue
        yield Gap(each.dataset, detail, each.entries, each.versions)


@rule(
    "concurrent-write",
    "medium",
    "An input was written while it was being read",
    advice="Order the two jobs, or have the reader report the version that it read.",
    applies=lambda chain: any(read.match in ("time", "none") for read in chain.reads),
)
def concurrent_write(chain: Chain) -> Iterator[Gap]:
    for each in chain.incidents:
        if each.kind == "concurrent":
            writer = run_of(each.run) if each.run else "a commit with no run"
            detail = f"{writer} wrote it at {when(each.time)}, while a reader ran or in the minute after."
            yield Gap(
                each.dataset, sentence(detail) + " We can't tell which version was read.", each.entries, each.versions
            )
