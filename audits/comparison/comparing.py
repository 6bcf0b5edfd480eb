"""From two sides to what differs between them. It names no cause."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import asdict, replace

from audits.comparison import stewardship
from audits.comparison.code import code, jobs, work_pairs
from audits.comparison.columns import columns
from audits.comparison.figures import figures, metrics
from audits.comparison.pairs import by_item, cited, pair
from audits.comparison.rows import ratios, rows
from audits.comparison.sides import Meanwhile, Side, State
from audits.comparison.values import FORMAT, Changes, Compared, ComparedDataset, Comparison, Told
from audits.comparison.versions import versions
from governance.provenance.values import Named

_OF_NO_VERSION = frozenset({"name", "business-rules", "labels", "owners"})


def compare(before: Side, after: Side, meanwhile: Mapping[str, Meanwhile], ledger_size: int) -> Changes:
    states = before.datasets | after.datasets
    names = names_of({key: each.profile for key, each in states.items()})
    guessed = _guessed(before) | _guessed(after)
    subject: list[Comparison] = []
    if before.figure and after.figure:
        subject += figures(before.figure, after.figure)
    if before.metric and after.metric:
        subject += metrics(before.metric, after.metric)

    def changes(key: str) -> ComparedDataset:
        is_shared, profile = key in before.datasets and key in after.datasets, states[key].profile
        found: Iterable[Comparison] = (
            _dataset(before, after, key, meanwhile.get(key, Meanwhile()), names) if is_shared else ()
        )
        found = map(_doubted, found) if key in guessed else found
        return ComparedDataset(
            **asdict(_sorted(found)),
            id=key,
            namespace=profile.namespace,
            name=profile.name,
            found_in="both" if is_shared else "after" if key in after.datasets else "before",
            entries=cited(side.datasets[key].profile.entries for side in (before, after) if key in side.datasets),
        )

    return Changes(
        format=FORMAT,
        ledger_size=ledger_size,
        before=before.end,
        after=after.end,
        caveats=tuple(dict.fromkeys(_caveats(before, after))),
        subject=_sorted(subject),
        datasets=tuple(map(changes, _sources_first(before, after))),
    )


def names_of(datasets: Mapping[str, Named | ComparedDataset]) -> dict[str, str]:
    """With its namespace, and then its id, where another has that name."""
    uses = Counter(each.name for each in datasets.values())
    full_uses = Counter((each.name, each.namespace) for each in datasets.values())
    return {
        key: each.name
        + f" ({each.namespace}{f', {key[:6]}' * (full_uses[each.name, each.namespace] > 1)})" * (uses[each.name] > 1)
        for key, each in datasets.items()
    }


def _dataset(
    before: Side, after: Side, key: str, meanwhile: Meanwhile, names: Mapping[str, str]
) -> Iterator[Comparison]:
    old, new = before.datasets[key], after.datasets[key]
    whole = not (before.end.truncated or after.end.truncated)
    yield from stewardship.name(old.profile, new.profile)
    yield from _inputs(old, new, names) if whole else [Comparison(aspect="inputs", kind="unknown")]
    yield from versions(old, new, meanwhile, whole=whole)
    yield from jobs(old, new)
    yield from code(old, new, meanwhile)
    yield from stewardship.business_rules(old.profile, new.profile)
    yield from columns(old, new)
    yield from stewardship.labels(old.profile, new.profile)
    yield from stewardship.owners(*((*each.profile.owners, *each.profile.stewards) for each in (old, new)))
    yield from rows(old, new, meanwhile)
    yield from ratios(work_pairs(old, new))
    yield from stewardship.checks(old, new)


def _guessed(side: Side) -> set[str]:
    """The datasets at or behind a version that is stated to be unknown, or that isn't on record."""
    waiting = [pin.dataset for pin in side.figure.pins if pin.status != "pinned"] if side.figure else []
    waiting += [key for key, each in side.datasets.items() if each.unseen.value]
    found: set[str] = set()
    while waiting:
        if (key := waiting.pop()) in side.datasets and key not in found:
            found.add(key)
            waiting += side.datasets[key].upstream
    return found


def _doubted(each: Comparison) -> Comparison:
    return replace(each, kind="unknown") if each.kind == "unchanged" and each.aspect not in _OF_NO_VERSION else each


def _inputs(before: State, after: State, names: Mapping[str, str]) -> Iterator[Comparison]:
    was, now = (
        {names[each.dataset]: Told(value="read", basis=each.basis, entries=each.entries) for each in side.inputs}
        for side in (before, after)
    )
    if was and now:
        sure = not any(each.reconstructed for each in (*before.inputs, *after.inputs))
        yield from by_item("inputs", was, now, sure=sure)
    else:  # a write that names no inputs may still have had some
        told = (
            Told(value=", ".join(side) or None, entries=cited(each.entries for each in side.values()))
            for side in (was, now)
        )
        yield pair("inputs", *told)


def _sorted(found: Iterable[Comparison]) -> Compared:
    """An aspect is unchanged only if all of it is."""
    differences, unchanged, unknown = [], [], []
    for each in found:
        if each.kind == "unchanged":
            unchanged.append(each)
        elif each.kind == "unknown" and each.before.value == each.after.value and not each.turns:
            unknown.append(each.aspect)
        else:
            differences.append(each)
    others = {*unknown, *(each.aspect for each in differences)}
    return Compared(
        differences=tuple(differences),
        unchanged=tuple(each for each in unchanged if each.aspect not in others),
        unknown=tuple(dict.fromkeys(unknown)),
    )


def _sources_first(before: Side, after: Side) -> list[str]:
    """Each after all that feeds it, as far as cycles allow."""
    order: list[str] = []
    seen: set[str] = set()
    stack = [(key, False) for key in reversed((*before.starts, *after.starts))]
    while stack:
        key, is_done = stack.pop()
        if is_done:
            order.append(key)
        elif key not in seen:
            seen.add(key)
            feeds = [each for side in (before, after) if key in side.datasets for each in side.datasets[key].upstream]
            stack += [(key, True), *((each, False) for each in reversed(feeds))]
    return order


def _caveats(before: Side, after: Side) -> Iterator[str]:
    if before.end.kind == "dataset" and before.starts != after.starts:
        yield "The name meant one dataset at the first time, and another at the second."
    for side, which in ((before, "first"), (after, "second")):
        if side.end.truncated:
            yield f"The {which} chain was cut short at its limit (CUSTODY_MAX_VERSIONS), and may hold more."
        if side.metric and side.metric.status != "in force":
            held = "only later" if side.metric.status == "reconstructed" else "only earlier"
            yield f"No definition of the metric was in force on the {which} side. One that held {held} is used."
        for each in side.datasets.values():
            if each.unseen.value:
                yield f"A version of {each.profile.name} that was read is not on record; what lies behind is inferred."
        for pin in side.figure.pins if side.figure else ():
            if pin.status != "pinned":
                yield f"The version of {pin.name} behind {side.end.name} is not known, and is inferred from the date."
