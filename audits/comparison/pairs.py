"""Comparing one value, or one set of them. Nothing is unchanged unless both sides are known."""

from collections.abc import Iterable, Iterator, Mapping

from audits.comparison.values import Aspect, Comparison, Kind, Told
from governance.provenance.values import Entries


def cited(groups: Iterable[Iterable[int]]) -> Entries:
    return tuple(sorted({entry for group in groups for entry in group}))


def pair(aspect: Aspect, before: Told, after: Told, *, item: str | None = None, sure: bool = True) -> Comparison:
    """Unless `sure`, equal values don't show that nothing changed."""
    kind: Kind = "changed" if before.value != after.value else "unchanged" if sure else "unknown"
    is_known = before.value is not None and after.value is not None
    return Comparison(aspect=aspect, kind=kind if is_known else "unknown", item=item, before=before, after=after)


def by_item(
    aspect: Aspect, before: Mapping[str, Told], after: Mapping[str, Told], *, sure: bool = True
) -> Iterator[Comparison]:
    """Each item that differs; or else one comparison for them all."""
    was, now = (Told(entries=cited(each.entries for each in side.values())) for side in (before, after))
    differing = [
        Comparison(
            aspect=aspect,
            kind="added" if item not in before else "gone" if item not in after else "changed",
            item=item,
            before=before.get(item, was),
            after=after.get(item, now),
        )
        for item in {**before, **after}
        if before.get(item, was).value != after.get(item, now).value
    ]
    kind: Kind = "unchanged" if before and sure else "unknown"
    yield from differing or [Comparison(aspect=aspect, kind=kind, before=was, after=now)]
