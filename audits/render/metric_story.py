"""Page one's three sentences on a metric or a figure. Each says only what the evidence holds."""

from audits.evidence.chain import Version
from audits.evidence.conclusions import Evidence
from audits.evidence.lookup import Lookup, when
from audits.render import narrative
from governance.chain.metric_values import FigureProfile, MetricProfile, PinState
from governance.text import counted


def story(evidence: Evidence, lookup: Lookup, metric: MetricProfile) -> tuple[str, str, str]:
    figure = evidence.subject.figure
    first = _pins(evidence, lookup, figure) if figure else _defined(evidence, lookup, metric)
    return first, _path(evidence, lookup), _certainty(evidence)


def _defined(evidence: Evidence, lookup: Lookup, metric: MetricProfile) -> str:
    starts = evidence.subject.starts
    verb = {"in force": "is", "ended": "has ended, and was last", "reconstructed": "was only later"}[metric.status]
    told = f"The metric {verb} defined on {narrative.listed([lookup.name(each.dataset) for each in starts])}"
    if len(starts) == 1 and (version := lookup.versions.get(starts[0].version or "")) and version.kind == "write":
        return f"{told}, whose version at this time dates from {when(version.time)}."
    return told + ", of which no write is recorded by this time" * (not any(each.version for each in starts)) + "."


def _pins(evidence: Evidence, lookup: Lookup, figure: FigureProfile) -> str:
    pinned = [each for each in figure.pins if each.status == "pinned"]
    others = [each for each in figure.pins if each.status != "pinned"]
    parts = []
    if len(pinned) == 1 and (version := pinned[0].version):
        which = f"its snapshot {version.snapshot_id}" if version.snapshot_id else "its version"
        parts.append(f"it is declared to come from {_name(lookup, pinned[0])}, in {which} of {when(version.time)}")
        parts += [narrative.written(evidence, each) for each in evidence.versions if is_pinned(pinned[0], each)]
    elif pinned:
        names = narrative.listed([_name(lookup, each) for each in pinned])
        parts.append(f"it is declared to come from pinned versions of {names}")
    if others:
        inferred = sum(each.version is not None for each in others)
        which = "" if inferred == len(others) else "where one is on record, "
        guess = f", so {which}the one current at publication is inferred" * bool(inferred)
        names = narrative.listed([_name(lookup, each) for each in others])
        parts.append(f"which version of {names} it came from is unknown{guess}")
    told = "; ".join(parts) or "it is declared to come from views, behind which no table is recorded"
    return f"{told[0].upper()}{told[1:]}."


def is_pinned(pin: PinState, version: Version) -> bool:
    """Whether it is the one that the pin leads to."""
    known, key = pin.version, (version.dataset, version.time, version.snapshot_id, version.run_id)
    return known is not None and key == (pin.dataset, known.time, known.snapshot_id, known.run_id)


def _name(lookup: Lookup, pin: PinState) -> str:
    """A walk that was cut short may not have reached a pinned table."""
    return lookup.name(pin.dataset) if pin.dataset in lookup.datasets else pin.name


def _path(evidence: Evidence, lookup: Lookup) -> str:
    is_partial = evidence.truncated or any(read.before_since for read in evidence.reads)
    beyond = {edge.target for edge in evidence.edges if edge.source != edge.target}
    if not beyond:
        return "No other dataset is recorded as feeding it" + " in the writes that were followed" * is_partial + "."
    beyond |= {end.dataset for end in evidence.ends if end.reason == "limit"}
    starts = sorted(lookup.name(each.id) for each in evidence.datasets if each.id not in beyond)
    ending = f", and begins at {narrative.listed(starts)}" * bool(starts)
    so_far = " as far as it was followed" * is_partial
    return f"The recorded chain{so_far} holds {counted(len(evidence.datasets), 'dataset')}{ending}."


def _certainty(evidence: Evidence) -> str:
    unknown = sum(each.rule == "unknown-origin" for each in evidence.findings)
    reads = [each for each in evidence.reads if each.match not in ("previous", "pinned")]
    named, later = sum(each.match == "declared" for each in reads), sum(each.reconstructed for each in reads)
    inputs = counted(len(reads), "earlier input")
    if not reads:
        told = "No earlier step is recorded" if not evidence.truncated else "The walk reached its limit"
    elif named == len(reads):
        told = "Each job along the way named the version that it read"
    elif named:
        told = f"The jobs named the version of {named:,} of {inputs}, and the rest are inferred or unknown"
    else:
        told = "Which version went into each earlier step is inferred from the times, or unknown"
    rebuilt = f"; {later:,} of {inputs} had to be reconstructed from a later declaration"
    return (
        told + rebuilt * bool(later) + f"; the origin of {counted(unknown, 'dataset')} is unknown" * bool(unknown) + "."
    )
