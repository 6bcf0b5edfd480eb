"""Finding the dataset that a person means."""

import difflib
from collections.abc import Iterable

import msgspec
from django.db.models import Exists, Min, OuterRef

from governance.chain.datasets import Dataset
from governance.chain.history import Archive
from governance.errors import UnknownSubjectError, UsageError
from governance.ledger.bulk import chunks
from governance.ledger.masking import mask_name
from governance.lineage.models import DatasetName, LinkFact, MentionFact, NoteFact
from governance.lineage.names import Key, Name, folded, key_of
from governance.text import in_quotes

_NAMING = ((MentionFact, "name"), (NoteFact, "name"), (LinkFact, "other"))
_MOST_LISTED = 10
_MOST_SEARCHED = 200_000


def find_subject(archive: Archive, name: str, namespace: str | None = None) -> Dataset:
    return archive.locate(find_name(archive, name, namespace).key, archive.cut.at)


def find_name(archive: Archive, name: str, namespace: str | None = None) -> Name:
    """The name as the ledger has it, which is without any password that was typed."""
    name = as_stored(name)
    namespace = None if namespace is None else as_stored(namespace)
    exact = [each for each in spellings_of(archive, [name]) if each.name == name]
    matches = [each for each in exact if namespace in (None, each.namespace)]
    if not matches:
        where = f" in the namespace {in_quotes(namespace)}" if namespace is not None else ""
        near = exact or near_names(archive, name)
        advice = f" Did you mean:\n{_listed(near)}" if near else " No dataset has a name like it."
        raise UnknownSubjectError(f"No dataset is called {in_quotes(name)}{where}.{advice}")
    archive.identity.load(each.key for each in matches)
    if len({archive.locate(each.key, archive.cut.at) for each in matches}) > 1:
        raise UsageError(f"{in_quotes(name)} is in more than one namespace. Say which:\n{_listed(matches)}")
    return matches[0]


def spellings_of(archive: Archive, names: list[str]) -> list[Name]:
    """The known names that equal one of these but for case and quoting."""
    keys = sorted({key_of(folded(name).encode()) for name in names})
    found = [
        msgspec.json.decode(text, type=Name)
        for chunk in chunks(keys)
        for text in DatasetName.objects.filter(folded__in=chunk).values_list("text", flat=True)
    ]
    known = known_keys(archive, [each.key for each in found])
    return sorted(each for each in found if each.key in known)


def as_stored(text: str) -> str:
    return mask_name(text.encode(errors="replace").decode())


def known_keys(archive: Archive, keys: Iterable[Key]) -> set[Key]:
    """Those of the names that an entry under the cut gives."""
    facts, wanted = archive.facts, set(keys)
    known = {key for key in wanted if facts.mentions.get(key) or facts.links.get(key) or facts.notes.get(key)}
    facts.looked_for |= wanted - known
    for model, field in _NAMING:
        naming = model.objects.filter(entry__lt=archive.cut.ledger_size, **{field: OuterRef("key")})
        for chunk in chunks(sorted(wanted - known)):
            found = DatasetName.objects.filter(Exists(naming), key__in=chunk)
            known.update(map(bytes, found.values_list("key", flat=True)))
    return known


def first_naming(archive: Archive, keys: Iterable[Key]) -> set[int]:
    """For each of the names, the first entry under the cut that gives it."""
    found: dict[Key, int] = {}
    for chunk in chunks(sorted(set(keys))):
        for model, field in _NAMING:
            naming = model.objects.filter(entry__lt=archive.cut.ledger_size, **{f"{field}__in": chunk})
            for key, entry in naming.values_list(field).annotate(Min("entry")):
                found[key] = min(entry, found.get(key, entry))
    return set(found.values())


def near_names(archive: Archive, name: str) -> list[Name]:
    wanted = folded(name)[:200]
    matcher = difflib.SequenceMatcher(b=wanted)
    scored = []
    for text in DatasetName.objects.values_list("text", flat=True)[:_MOST_SEARCHED]:
        known = msgspec.json.decode(text, type=Name)
        whole = folded(known.name)[-200:]
        for candidate in (whole, whole[-len(wanted) :]):
            matcher.set_seq1(candidate)
            if wanted in whole or (
                matcher.real_quick_ratio() > 0.75 < matcher.quick_ratio() and matcher.ratio() > 0.75
            ):
                scored.append((-matcher.ratio(), known))
                break
    nearest = [each for _, each in sorted(scored)[: 5 * _MOST_LISTED]]
    keys = known_keys(archive, [each.key for each in nearest])
    return [each for each in nearest if each.key in keys][:5]


def _listed(names: list[Name]) -> str:
    lines = [f"  {in_quotes(each.name)} with --namespace {in_quotes(each.namespace)}" for each in names[:_MOST_LISTED]]
    return "\n".join(lines + [f"  and {len(names) - _MOST_LISTED} more"] * (len(names) > _MOST_LISTED))
