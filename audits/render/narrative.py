"""The plain sentences of page one. Each says only what the evidence holds."""

from collections.abc import Iterator, Sequence

from audits.evidence.conclusions import Evidence
from audits.evidence.lookup import Lookup, when
from governance.text import counted, shorten

_MOST_NAMED = 3
_LONGEST_NAME = 60


def listed(names: Sequence[str], most: int = _MOST_NAMED) -> str:
    shown = [shorten(name, _LONGEST_NAME) for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def story(evidence: Evidence, lookup: Lookup) -> tuple[str, str, str]:
    return _last_step(evidence, lookup), _path(evidence, lookup), _certainty(evidence)


def _last_step(evidence: Evidence, lookup: Lookup) -> str:
    version = lookup.versions.get(evidence.subject.version or "")
    if version is None or version.job is None:
        return f"No write of this dataset is recorded up to {when(evidence.at)}."
    job, time = f"the job “{shorten(version.job.name, 80)}”", when(version.time)
    if version.kind == "view":
        return f"This is a view, which holds no data of its own; {job} reported defining it at {time}."
    if version.kind == "stream":
        return f"This dataset is written continuously by {job}, which reported starting at {time}."
    return f"The last recorded write of this dataset was reported by {job} at {time}."


def _path(evidence: Evidence, lookup: Lookup) -> str:
    others = len(evidence.datasets) - 1
    if not others:
        return "No other dataset is recorded as feeding it."
    fed = {edge.target for edge in evidence.edges if edge.source != edge.target}
    cut = {end.dataset for end in evidence.ends if end.reason == "limit"}
    starts = [lookup.name(each.id) for each in evidence.datasets[1:] if each.id not in fed | cut]
    ending = f", and begins at {listed(sorted(starts))}" if starts else ""
    so_far = " as far as it was followed" * evidence.truncated
    return f"The recorded chain behind it{so_far} holds {counted(others, 'other dataset')}{ending}."


def _certainty(evidence: Evidence) -> str:
    unknown = sum(each.rule == "unknown-origin" for each in evidence.findings)
    origins = f"the origin of {counted(unknown, 'dataset')} is unknown"
    pinned = evidence.coverage.inputs_pinned
    if not pinned.whole:
        return f"No input was reported, and {origins}." if unknown else "The job that wrote it reported no inputs."
    inputs = counted(pinned.whole, "input")
    if pinned.part == pinned.whole:
        versions = "Each job along the way named the version that it read"
    elif pinned.part:
        versions = f"The jobs named the version of {pinned.part:,} of {inputs}, and the rest are inferred or unknown"
    else:
        versions = "Which version each job read is inferred from the times of the runs, or unknown"
    return f"{versions}{f'; {origins}' * bool(unknown)}."


def personal_data(evidence: Evidence, lookup: Lookup) -> str:
    def labelled(*levels: str) -> list[str]:
        return [lookup.name(d.id) for d in evidence.datasets if any(c.level in levels for c in d.classifications)]

    parts = [
        f"{label} is declared in {listed(names)}."
        for label, names in (
            ("Special-category or criminal data", labelled("special", "criminal")),
            ("Personal data", labelled("personal")),
        )
        if names
    ]
    unlabelled = sum(not each.classifications for each in evidence.datasets)
    silence = (
        f"No classification is recorded for {unlabelled:,} of {counted(len(evidence.datasets), 'dataset')}."
        * bool(unlabelled)
    )
    return " ".join([*(parts or ["None declared."]), silence]).strip()


def omissions(evidence: Evidence) -> Iterator[str]:
    """What was reconstructed or left out."""
    if earlier := sum(each.time < evidence.ledger.recording_began for each in evidence.versions):
        yield f"Dated before recording began, and received later: {counted(earlier, 'version')}."
    if reconstructed := sum(read.reconstructed for read in evidence.reads):
        yield f"Reconstructed from a later declaration: {counted(reconstructed, 'input')}."
    if summarised := sum(each.count for each in evidence.summaries):
        yield f"Judged, but summarised and not listed: {counted(summarised, 'earlier write')}."
    if evidence.parameters.since:
        left_out = "were left out" if any(read.before_since for read in evidence.reads) else "would have been left out"
        yield f"Earlier writes from before {when(evidence.parameters.since)} {left_out}, as asked."
    if evidence.truncated:
        yield f"The walk was cut short at {counted(evidence.parameters.version_limit, 'version')}."
    if redacted := sum(hole.kind == "redacted" for hole in evidence.holes):
        yield f"Entries about {counted(redacted, 'dataset')} were redacted."
