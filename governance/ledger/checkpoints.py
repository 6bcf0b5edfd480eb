"""Signing checkpoints, and recording who else holds one."""

from collections.abc import Iterator

import msgspec

from governance.errors import RefusalError
from governance.ledger.append import Actor
from governance.ledger.format import tree
from governance.ledger.format.checkpoint import Checkpoint
from governance.ledger.format.note import Note, PublicKey
from governance.ledger.keyring import keyring_for
from governance.ledger.kinds import OpenedEntry, Projected, projects
from governance.ledger.models import Anchoring, Head, SignedCheckpoint
from governance.ledger.proofs import consistency_proof, root_at
from governance.ledger.record import record
from governance.text import visible

ANCHORED = "ledger.anchored"


class Anchored(msgspec.Struct, omit_defaults=True):
    checkpoint: str
    holder: str
    delivered_to: str = ""
    """The kind of target, where the service sent it itself. Otherwise it is a person's word."""


def checkpoint_at(size: int) -> Checkpoint:
    return Checkpoint(PublicKey.parse(Head.objects.get().ledger_key).name, size, root_at(size))


def sign_checkpoint(size: int | None = None) -> Note:
    """Sign the tree of `size` entries, unless that would contradict the largest one signed so far."""
    largest = SignedCheckpoint.objects.order_by("-size").first()
    head = Head.objects.get()
    keyring = keyring_for(head)
    checkpoint = checkpoint_at(head.size if size is None else size)
    known = [Checkpoint.parse(Note.parse(largest.note).text)] if largest else []
    for other in (*known, Checkpoint(keyring.origin, head.size, tree.Frontier(head.size, bytes(head.frontier)).root())):
        old, new = sorted((checkpoint, other), key=lambda each: each.size)
        if new.size > head.size or not tree.extends(
            new.root, new.size, old.root, old.size, consistency_proof(old.size, new.size)
        ):
            raise RefusalError(
                f"The ledger no longer agrees with its state at {other.size} entries, so it won't be signed. "
                "Run `custody ledger verify`."
            )
    note = Note(checkpoint.text).sign(keyring.origin, keyring.ledger_key)
    if not SignedCheckpoint.objects.filter(size=checkpoint.size, note=str(note)).exists():
        SignedCheckpoint.objects.create(size=checkpoint.size, note=str(note))
    return note


def record_anchoring(actor: Actor, note: Note, holder: str, *, delivered_to: str = "") -> int:
    return record(actor, ANCHORED, Anchored(note.text, holder, delivered_to))


@projects(ANCHORED)
def _project_anchoring(entry: OpenedEntry) -> Iterator[Projected]:
    act = msgspec.json.decode(entry.body, type=Anchored)
    yield (
        Anchoring,
        (entry.recorded_at, Checkpoint.parse(act.checkpoint).size, visible(act.holder), visible(act.delivered_to)),
    )
