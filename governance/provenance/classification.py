"""The labels that producers' tags put on a dataset and its columns."""

from collections.abc import Sequence

from governance.instants import Instant, moment_of
from governance.lineage.facets import dbt, description
from governance.lineage.facets.description import Tag
from governance.lineage.statements import Mention, Role
from governance.provenance.claims import Claims
from governance.provenance.values import Classification, Level

_LEVELS: dict[str, Level] = {
    "pii": "personal",
    "personal": "personal",
    "special_category": "special",
    "gdpr_art9": "special",
}
_DENIALS = frozenset({"false", "no", "0", "none"})


def level_of(tag: Tag) -> Level | None:
    """None for a tag that says nothing about personal data."""
    key, value = tag.key.strip().lower(), tag.value.strip().lower()
    if key not in _LEVELS:
        return None
    if value not in _DENIALS:
        return _LEVELS[key]
    return "none" if _LEVELS[key] == "personal" else None  # data that isn't special may still be personal


def classifications(mentions: Sequence[Mention], at: Instant) -> tuple[Classification, ...]:
    found: dict[tuple[str, str, str], Classification] = {}
    # Each job that tags its input speaks beside the others and the writer, even where all use one integration.
    for by_readers in (False, True):
        voices = [each for each in mentions if (each.role == Role.INPUT) == by_readers]
        for facet in (description.TAGS, dbt.MODEL_TAGS):
            for claim in Claims(voices, facet, by_job=by_readers).in_force(at):
                for tag in claim.value:
                    if level := level_of(tag):
                        label = Classification(
                            column=tag.field or None,
                            level=level,
                            basis=claim.basis,
                            source=claim.source,
                            since=moment_of(claim.since),
                            entries=claim.entries,
                        )
                        found.setdefault((tag.field, level, claim.source), label)
    return tuple(found[key] for key in sorted(found))
