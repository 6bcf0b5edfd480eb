"""The spellings of values that come from a list. One that could mean two levels, such as "sensitive", means none."""

from collections.abc import Mapping

from governance.connectors.sheet.fields import bare
from governance.provenance import vocabulary

NOT_STATED = "not stated"
"""Clears a label's category, confidentiality or pseudonymisation, which an empty cell would keep."""

_PLACEHOLDERS = frozenset({"-", "--", "\u2013", "\u2014", "?", "n/a", "n.a.", "tbd", "tbc", "todo", "unknown"})


def _spellings(names: Mapping[str, str], more: Mapping[str, str]) -> dict[str, str]:
    found = {bare(each): key for key, name in names.items() for each in (key, name)}
    return found | {bare(each): key for key, others in more.items() for each in others.split(", ")}


_LEVELS = {
    "none": "non-personal, not personal data, non-personal data, no personal data, no PII, non-PII, not PII",
    "personal": "personal data, PII",
    "special": "special category, special categories, special category data, Art. 9, Article 9, GDPR Art. 9",
    "criminal": "criminal offence data, criminal convictions, Art. 10, Article 10, GDPR Art. 10",
}
_CHOICES = {
    "classification": _spellings(vocabulary.LEVEL_NAMES, _LEVELS),
    "category": _spellings(vocabulary.CATEGORIES, {"": NOT_STATED, "behaviour": "behavior", "health": "health data"}),
    "confidentiality": _spellings(vocabulary.CONFIDENTIALITIES, {"": NOT_STATED}),
    "pseudonymised": _spellings(vocabulary.PSEUDONYMISED, {"": NOT_STATED, "yes": "y, true, 1", "no": "n, false, 0"}),
    "layer": _spellings(vocabulary.LAYERS, {}),
    "kind": _spellings(vocabulary.KINDS, {"upload": "spreadsheet", "slide": "document"}),
}
LISTED = frozenset(_CHOICES)


def keys_of(field: str) -> list[str]:
    return [each for each in dict.fromkeys(_CHOICES[field].values()) if each]


def is_placeholder(text: str) -> bool:
    return text.casefold() in _PLACEHOLDERS


def read_choice(field: str, text: str) -> str:
    """Raises ValueError, with the rest of a sentence about the text."""
    # "none?" is a doubt, and "!PII" a denial.
    if (key := _CHOICES[field].get(bare(text))) is not None and not set(text) & set("?!<>≠¬"):
        return key
    advice = f"Choose from: {', '.join(keys_of(field))}."
    if field == "classification" and bare(text) in vocabulary.CONFIDENTIALITIES:
        raise ValueError(f"belongs under the heading “confidentiality”. This one is about personal data. {advice}")
    raise ValueError(f"is no {'answer' if field == 'pseudonymised' else field}. {advice}")
