"""What was redacted must leave the register at once. The next evaluation fills it again."""

from audits.register.models import Evaluator, Finding, Sighting, Subject
from governance.ledger.kinds import sweeps

FORGOTTEN = b"{}"


def _forget() -> None:
    """Sightings keep their dates, so that nothing becomes new for having been forgotten."""
    Finding.objects.all().delete()
    Sighting.objects.update(exact=b"[]")
    Subject.objects.update(exact=FORGOTTEN, name="", namespace="", error="", tried_at=None, evaluated_at=None)
    Evaluator.objects.update(listed=[])


sweeps.append(_forget)
