"""The envelope of an OpenLineage event. It asks for no more than a time, and a job or a dataset."""

import re
from datetime import UTC, datetime
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec

from governance.instants import Instant, instant_of
from governance.lineage.limits import BadEventError
from governance.lineage.names import Name

_TIME = re.compile(r"(\d{4}-?\d\d-?\d\d[Tt ]\d\d[^\[]{0,40}?)(?: ?UTC)?(?:\[([\w/+:-]{1,64})\])?")
_DECIMAL = re.compile(r"decimal(?:\.decimal)?")
_LEAP_SECOND = re.compile(r"(?<=\d\d:59:)60(?:\.\d+)?")
_FIELD = re.compile(r"Object missing required field `(\w+)`(?: - at `\$\.(.*)`)?")


class Named(msgspec.Struct, rename="camel"):
    namespace: str
    name: str
    facets: Any = None
    input_facets: Any = None
    output_facets: Any = None

    @property
    def identity(self) -> Name:
        return Name(self.namespace, self.name)


class RunPart(msgspec.Struct, rename="camel"):
    run_id: str | int
    facets: Any = None


class Envelope(msgspec.Struct, rename="camel"):
    event_time: str
    event_type: str | None = None
    producer: Any = None
    run: RunPart | None = None
    job: Named | None = None
    dataset: Named | None = None
    inputs: list[Named] | None = None
    outputs: list[Named] | None = None


class Event(NamedTuple):
    envelope: Envelope
    time: Instant
    zone_assumed: bool


def read_event(document: Any) -> Event:
    if not isinstance(document, dict):
        raise BadEventError("an event is a JSON object, and this is " + _kind_of(document))
    try:
        envelope = msgspec.convert(document, Envelope)
    except msgspec.ValidationError as error:
        if missing := _FIELD.fullmatch(str(error)):
            raise BadEventError(f"the field `{'.'.join(filter(None, missing.groups()[::-1]))}` is missing") from None
        problem, _, field = str(error).partition(" - at `$.")
        raise BadEventError(
            f"the field `{field[:-1]}` has the wrong type: {_DECIMAL.sub('float', problem.lower())}"
        ) from None
    if not (envelope.job or envelope.dataset):
        raise BadEventError("the field `job` is missing, and so is `dataset`; an event needs one of them")
    if envelope.run and envelope.run.run_id == "":
        raise BadEventError("the field `run.runId` is empty")
    return Event(envelope, *read_time(envelope.event_time))


def read_time(text: str) -> tuple[Instant, bool]:
    """The instant, and whether UTC had to be assumed."""
    try:
        if not (match := _TIME.fullmatch(text.strip())):
            raise ValueError(text)
        moment = datetime.fromisoformat(_LEAP_SECOND.sub("59.999999", match[1].upper()))
        assumed = moment.tzinfo is None and not match[2] and "UTC" not in text
        if moment.tzinfo is None:
            moment = moment.replace(tzinfo=ZoneInfo(match[2]) if match[2] else UTC)
        return instant_of(moment.astimezone(UTC)), assumed
    except (ValueError, OverflowError, OSError, ZoneInfoNotFoundError):
        raise BadEventError("the field `eventTime` is not an ISO 8601 time such as 2026-03-01T02:00:00Z") from None


def _kind_of(document: Any) -> str:
    if isinstance(document, list):
        return "an array"
    return "null" if document is None else "a string" if isinstance(document, str) else "a number or a boolean"
