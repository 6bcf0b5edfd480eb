"""Changes in words, for a terminal and for a page alike."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

from audits.comparison.comparing import names_of
from audits.comparison.values import Aspect, Changes, Compared, Comparison, End, RowRatio, Told, Turn
from audits.evidence.lookup import when
from governance.text import counted, shorten, shorten_name

MOST_LISTED = 20
NO_CAUSE = (
    "Each dataset is compared as its chain used it. That two things differ doesn't show that one caused the other."
)

T = TypeVar("T", Comparison, Turn)

_TITLES = {"sql": "SQL", "code": "code version", "rows": "rows in total", "ratio": "rows per input row"}
_MEASURES = {"total": "in total", "written": "written", "read": "read"}
_UPSETS = {"rolled-back": "rolled back at", "dropped": "dropped by", "emptied": "emptied at"}
_GONE = {"columns": "dropped", "inputs": "no longer read", "checks": "no result now"}
_ADDED = {"columns": "added", "inputs": "added"}


class Line(NamedTuple):
    title: str
    text: str
    details: tuple[str, ...] = ()
    stands_out: bool = False
    sides: tuple[tuple[str, Told], ...] = ()
    """Those that cite entries."""


class Section(NamedTuple):
    title: str
    lines: list[Line]


def heading(changes: Changes) -> str:
    before, after = changes.before, changes.after
    if before.kind == "figure":
        return f"From the figure {_dated(before)} to {_dated(after)}"
    return f"The {after.kind} {shorten_name(after.name, 200)}, from {when(before.at)} to {when(after.at)}"


def sections(changes: Changes) -> Iterator[Section]:
    if changes.before.kind != "dataset":
        title = "The figures and their metric" if changes.before.kind == "figure" else "The metric"
        yield Section(title, list(_lines(changes.subject)))
    names = names_of({each.id: each for each in changes.datasets})
    quiet: dict[tuple[bool, tuple[Aspect, ...]], list[str]] = defaultdict(list)
    for each in changes.datasets:
        name = shorten_name(names[each.id], 300)
        if each.found_in != "both":
            which, other = ("first", changes.after) if each.found_in == "before" else ("second", changes.before)
            text = f"only in the {which} chain" + ", as far as the other was followed" * other.truncated
            yield Section(name, [Line("Dataset", text)])
        elif each.differences:
            yield Section(name, list(_lines(each)))
        else:
            quiet[bool(each.unchanged), each.unknown].append(name)
    lines = [
        Line("Unchanged", _listed(group))
        if not unknown
        else Line("Partly unknown", _listed(group), (f"Unknown: {_titles(unknown)}.",))
        if is_known
        else Line("Unknown", _listed(group), ("Nothing is on record that could be compared.",))
        for (is_known, unknown), group in sorted(quiet.items(), key=lambda pair: len(pair[0][1]))
    ]
    if lines:
        yield Section("No difference found", lines)


def _lines(compared: Compared) -> Iterator[Line]:
    for aspect, found in groupby(compared.differences, key=lambda each: each.aspect):
        group, title = list(found), _title(aspect)[0].upper() + _title(aspect)[1:]
        for each in _most(group):
            sides = tuple(side for side in (("Before", each.before), ("After", each.after)) if side[1].entries)
            yield Line(title, _text(each), tuple(_details(each)), each.stands_out, sides)
        if len(group) > MOST_LISTED:
            yield Line(title, f"and {len(group) - MOST_LISTED:,} more, which the JSON lists")
    if compared.unchanged:
        yield Line("Unchanged", _titles(each.aspect for each in compared.unchanged))
    if compared.unknown:
        yield Line("Unknown", _titles(compared.unknown))


def _most(found: Sequence[T]) -> list[T]:
    """In their order. The first, and those that stand out, are the last to be left off."""
    ranked = sorted(range(len(found)), key=lambda number: number > 0 and not found[number].stands_out)
    return [found[number] for number in sorted(ranked[:MOST_LISTED])]


def _text(each: Comparison) -> str:
    was, now = _value(each.aspect, each.before), _value(each.aspect, each.after)
    item = "" if each.item is None else f"{shorten_name(each.item, 300)}: "
    if each.kind in _UPSETS:
        return f"{_UPSETS[each.kind]} {now}"
    if each.kind == "unexplained":
        return f"unexplained: {now}"
    if each.kind == "added":
        return item + _ADDED.get(each.aspect, "new") + f" ({now})" * (each.aspect != "inputs")
    if each.kind == "gone":
        return item + _GONE.get(each.aspect, "gone") + f" (was {was})" * (each.aspect != "inputs")
    return f"{item}{was} -> {now}"


def _value(aspect: Aspect, told: Told) -> str:
    if told.value is None:
        return "unknown"
    if aspect in ("rows", "rows-written"):
        return f"{int(told.value):,}"
    return f"text {told.value[:8]}" if aspect == "sql" else shorten(told.value, 1000)


def _details(each: Comparison) -> Iterator[str]:
    if each.note:
        yield each.note
    for word, ratio in zip(("Before", "After"), each.ratios, strict=False):
        if ratio:
            yield f"{word}: {_counts(ratio)}."
    if each.aspect == "sql" and each.turns:
        later = f" It changed {counted(len(each.turns) - 1, 'more time')}." * (len(each.turns) > 1)
        yield f"Another text: {_first(each.turns[0])}{later}"
    elif each.turns:
        yield from (f"{shorten(turn.value, 200)}: {_first(turn)}{_ratios(turn)}" for turn in _most(each.turns))
        if len(each.turns) > MOST_LISTED:
            yield f"And {len(each.turns) - MOST_LISTED:,} more, which the JSON lists."


def _first(turn: Turn) -> str:
    run = f"run {shorten(turn.run_id, 200)} of {when(turn.time)}"
    if turn.untold_before:
        return f"first named by {run}; {counted(turn.untold_before, 'run')} just before it named none."
    return f"first in {run}."


def _ratios(turn: Turn) -> str:
    was, now = turn.ratio_before, turn.ratio
    if not (was and now and turn.stands_out):
        return ""
    rows = "rows per row" if now.of_new_rows is None else "rows added per new row"
    return f" In that run, {rows} of {shorten_name(now.input_name, 200)} rose from {was.of_run:f} to {now.of_run:f}."


def _counts(ratio: RowRatio) -> str:
    own = f"{counted(int(ratio.rows), 'row')} {_MEASURES[ratio.measure]}"
    theirs = f"{int(ratio.input_rows):,} {_MEASURES[ratio.input_measure]}"
    others = "; another input has no count" * (not ratio.all_counted)
    return f"{own}, against {theirs} of {shorten_name(ratio.input_name, 200)}{others}"


def _dated(end: End) -> str:
    return f"{end.name} ({when(end.at)})"


def _title(aspect: Aspect) -> str:
    return _TITLES.get(aspect, aspect.replace("-", " "))


def _titles(aspects: Iterable[Aspect]) -> str:
    return ", ".join(map(_title, dict.fromkeys(aspects)))


def _listed(names: list[str]) -> str:
    return ", ".join(names[:100]) + f" and {len(names) - 100:,} more" * (len(names) > 100)
