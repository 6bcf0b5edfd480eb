"""Recording checks and metrics that a producer or a person sends."""

from collections import Counter
from decimal import Decimal

import msgspec
from msgspec.structs import replace

from governance import instants
from governance.access.permissions import Permission, permissions_of, require
from governance.chain.cut import Cut
from governance.chain.history import Archive
from governance.chain.subjects import find_name
from governance.errors import DeniedError, UsageError
from governance.ledger.append import Actor, Draft, Receipt, append
from governance.ledger.masking import mask_json
from governance.lineage.remit import Remit
from governance.provenance import kinds
from governance.provenance.results import Results
from governance.stewardship.recording import planned
from governance.stewardship.rights import Rights
from governance.text import in_quotes

MAX_DIGITS = 80
_CLOCKS_DIFFER = 60 * instants.MINUTE


def record_results(actor: Actor, results: Results) -> Receipt:
    """A producer's results, like its events, may come before anything else has named the dataset."""
    require(actor, Permission.SEND_QUALITY)
    results = replace(_checked(results), by_person=Permission.INGEST not in permissions_of(actor))
    body, masked = mask_json(msgspec.json.encode(results))
    draft = Draft.of(actor, kinds.MEASURED, body, unless_repeated=body, masked=masked)
    if results.by_person:
        with planned(lambda size: _require_editable(actor, Archive(Cut.of(ledger_size=size)), results)):
            return append([draft])[0]
    if (remit := Remit.of(actor.scope)) and not remit.allows(results.dataset):
        raise DeniedError(f"This token is limited to datasets in {', '.join(map(in_quotes, remit.datasets))}.")
    return append([draft])[0]


def exact(number: Decimal) -> str:
    """With no exponent, and with the zeros that were sent."""
    if number.is_finite() and abs(number.adjusted()) <= MAX_DIGITS:
        text = f"{number:f}"
        if sum(map(str.isdigit, text)) <= MAX_DIGITS:
            return text
    raise UsageError(f"A metric's `value` must be a finite number of at most {MAX_DIGITS} digits.")


def _checked(results: Results) -> Results:
    """In one order, so that a repeat is known as one."""
    if not (results.checks or results.metrics):
        raise UsageError("Send at least one of `checks` and `metrics`.")
    # A result that is dated ahead would outrank every real one until then.
    if not 0 < instants.instant_of(results.time) <= instants.now() + _CLOCKS_DIFFER:
        raise UsageError("The `time` is before 1970, or over an hour ahead.")
    checks, metrics = set(results.checks), set(results.metrics)
    for (name, _), count in Counter((each.name, each.column) for each in metrics).most_common(1):
        if count > 1:
            raise UsageError(f"`metrics` gives {in_quotes(name)} more than one value.")
    order = msgspec.structs.astuple
    return replace(results, checks=tuple(sorted(checks, key=order)), metrics=tuple(sorted(metrics, key=order)))


def _require_editable(actor: Actor, archive: Archive, results: Results) -> None:
    name, time = find_name(archive, results.dataset.name, results.dataset.namespace), instants.instant_of(results.time)
    dataset = archive.locate(name.key, archive.cut.at)
    Rights(actor, archive).require_edit(dataset, name)
    if archive.dataset(name.key, time) is not dataset:
        raise UsageError(
            f"At that `time` it was called {in_quotes(dataset.name_at(time).name)}. Send the results under that name."
        )
