"""A checkpoint that a person takes to its holder."""

from governance.access.permissions import Permission, require
from governance.errors import UsageError
from governance.ledger.append import Actor
from governance.ledger.checkpoints import record_anchoring, sign_checkpoint
from governance.ledger.format.note import Note

MAX_HOLDER = 200


def take_checkpoint(actor: Actor, holder: str | None) -> Note:
    """With a `holder`, the ledger records the actor's word that it goes to them."""
    require(actor, Permission.INSPECT_LEDGER)
    if holder is not None and not (0 < len(holder := holder.strip()) <= MAX_HOLDER and holder.isprintable()):
        raise UsageError(f"Name whoever is given the checkpoint, in up to {MAX_HOLDER} printable characters.")
    note = sign_checkpoint()
    if holder:
        record_anchoring(actor, note, holder)
    return note
