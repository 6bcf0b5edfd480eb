"""Template filters, loaded as `shown`."""

from collections.abc import Iterable
from datetime import datetime

from django import template
from django.utils import timezone

from governance.text import visible

register = template.Library()


@register.filter
def text(value: object) -> str:
    """Other people's text, with its line breaks kept and its other control characters spelt out."""
    return "\n".join(map(visible, str(value or "").split("\n")))


@register.filter
def when(moment: datetime | None) -> str:
    try:
        return f"{timezone.localtime(moment):%Y-%m-%d %H:%M %Z}" if moment else ""
    except OverflowError:  # a producer's time at the very end of the calendar
        return str(moment)


@register.filter
def listed(values: Iterable[str]) -> str:
    return ", ".join(map(visible, values))
