"""Template filters, loaded as `exploring`."""

from collections.abc import Iterable
from datetime import datetime

from django import template
from django.urls import reverse
from django.utils import timezone
from django.utils.http import urlencode

from audits.exploring.runs import run_key
from governance.admin.shown import text
from governance.chain.values import CheckResult
from governance.lineage.names import Name
from governance.provenance.values import Named
from governance.text import shorten, shorten_name, visible

register = template.Library()

_LONGEST_CODE = 100_000
_UNITS = (("d", 86400), ("h", 3600), ("min", 60), ("s", 1))


@register.filter
def brief(name: object, limit: int = 120) -> str:
    return shorten_name(visible(str(name or "")), limit)


@register.filter
def lasting(seconds: float | None) -> str:
    """In its two largest units."""
    if seconds is None:
        return "Unknown"
    if seconds < 10:
        return f"{seconds:.2f}".rstrip("0").rstrip(".") + " s"
    left = round(seconds)
    parts: list[tuple[int, str]] = []
    for unit, size in _UNITS:
        count, left = divmod(left, size)
        parts += [(count, unit)] * bool(count or parts)
    return " ".join(f"{count:,} {unit}" for count, unit in parts[:2] if count)


@register.filter
def to_the_second(moment: datetime | None) -> str:
    try:
        return f"{timezone.localtime(moment):%Y-%m-%d %H:%M:%S %Z}" if moment else ""
    except OverflowError:
        return str(moment)


@register.filter
def run_url(run_id: str, job: Named | None = None) -> str:
    address = reverse("site:run", args=[run_key(run_id)])
    return f"{address}?job={Name(job.namespace, job.name).key.hex()}" if job else address


@register.filter
def code(source: str) -> str:
    """With its indentation kept."""
    return text(shorten(source, _LONGEST_CODE).replace("\r\n", "\n").replace("\t", "    "))


@register.filter
def failures_first(checks: Iterable[CheckResult]) -> list[CheckResult]:
    return sorted(checks, key=lambda each: (not each.stands, each.result != "fail", each.result == "pass"))


@register.filter
def has_failed(checks: Iterable[CheckResult]) -> bool:
    return any(each.stands and each.result == "fail" for each in checks)


@register.filter
def as_subject(dataset: Named) -> str:
    return urlencode({"kind": "dataset", "subject": dataset.name, "namespace": dataset.namespace})
