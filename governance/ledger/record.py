"""Recording an act, as opposed to receiving an event."""

import msgspec

from governance.ledger.append import Actor, Draft, append


def record(actor: Actor, kind: str, act: msgspec.Struct) -> int:
    """Append an act and return its index. An act is never dropped as a repeat."""
    return append([Draft.of(actor, kind, msgspec.json.encode(act))])[0].entry
