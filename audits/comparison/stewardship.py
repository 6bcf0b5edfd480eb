"""What people and producers say of a dataset: its name, owners, labels, business rules and checks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from audits.comparison.pairs import by_item, cited, pair
from audits.comparison.sides import State
from audits.comparison.values import Comparison, Told
from audits.evidence.chain import Check
from governance.chain.values import Profile
from governance.provenance.values import Classification, Owner
from governance.provenance.vocabulary import BUSINESS_RULES, DETAILS


def name(before: Profile, after: Profile) -> Iterator[Comparison]:
    is_moved = before.namespace != after.namespace
    if is_moved or before.name != after.name:
        was, now = (
            Told(value=each.name + f" ({each.namespace})" * is_moved, basis="reported", entries=each.entries)
            for each in (before, after)
        )
        yield pair("name", was, now)


def owners(before: Sequence[Owner], after: Sequence[Owner]) -> Iterator[Comparison]:
    """Only an officer names a steward or a technical owner, so that where there is none, that is known."""
    for role in dict.fromkeys(["accountable", *(each.role for each in (*before, *after))]):
        was, now = ([each for each in side if each.role == role] for side in (before, after))
        item, nobody = (None, Told()) if role == "accountable" else (role, Told(value="nobody"))
        found = pair("owners", _names(was) if was else nobody, _names(now) if now else nobody, item=item)
        if found.kind == "unchanged" and _people(was) != _people(now):
            found = replace(found, kind="changed", note="It is someone else of the same name.")
        yield found


def _names(side: Sequence[Owner]) -> Told:
    names = ", ".join(sorted({each.party.name if each.party else each.name for each in side}))
    return Told(value=names, basis=side[0].basis, entries=cited(each.entries for each in side))


def _people(side: Sequence[Owner]) -> set[str]:
    return {each.party.id if each.party else each.name for each in side}


def business_rules(before: Profile, after: Profile) -> Iterator[Comparison]:
    was, now = (
        {
            DETAILS[field]: Told(value=said.text, basis="declared", entries=said.entries)
            for field in BUSINESS_RULES
            if (said := side.details.get(field))
        }
        for side in (before, after)
    )
    if was or now:
        yield from by_item("business-rules", was, now)


def labels(before: Profile, after: Profile) -> Iterator[Comparison]:
    def told(side: Profile) -> dict[str, Told]:
        groups: dict[str, list[Classification]] = defaultdict(list)
        for each in side.labels:
            groups["(whole dataset)" if each.column is None else each.column].append(each)
        return {
            column: Told(
                value=" and ".join(sorted(set(map(_label, group)))),
                basis=group[0].basis,
                entries=cited(each.entries for each in group),
            )
            for column, group in groups.items()
        }

    return by_item("labels", told(before), told(after))


def _label(label: Classification) -> str:
    parts = (label.level, label.category, label.confidentiality, "pseudonymised" * label.pseudonymised)
    return ", ".join(filter(None, parts))


def checks(before: State, after: State) -> Iterator[Comparison]:
    def told(side: State) -> dict[str, Told]:
        groups: dict[str, list[Check]] = defaultdict(list)
        for each in side.checks:
            groups[_title(each)].append(each)
        return {
            title: Told(
                value=" and ".join(sorted(set(map(_result, group)))),
                basis=group[0].basis,
                entries=cited(each.entries for each in group),
            )
            for title, group in groups.items()
        }

    # One result may be the nearest in time to both reads, and then tells of one of them at most.
    nearest = {each.entries for each in before.checks if each.nearest_in_time}
    sure = not any(each.entries in nearest for each in after.checks)
    failing = {_title(each) for each in after.checks if each.result == "fail"}
    for each in by_item("checks", told(before), told(after), sure=sure):
        yield replace(each, stands_out=each.item in failing)


def _title(check: Check) -> str:
    return check.name + f" of {check.column}" * bool(check.column) + " (declared)" * (check.basis == "declared")


def _result(check: Check) -> str:
    """With what it expected: a check that was loosened still passes."""
    return check.result + f", expecting {check.expected}" * bool(check.expected)
