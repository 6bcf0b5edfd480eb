"""Signing the list of an export's files."""

from governance.ledger.append import ledger_lock
from governance.ledger.format.manifest import manifest_text
from governance.ledger.format.note import Note
from governance.ledger.keyring import keyring_for
from governance.ledger.keys import rotation_notes


def sign_manifest(file_lines: str) -> str:
    """The signed manifest of those files. It carries every rotation, so a key that was pinned earlier leads to it."""
    with ledger_lock() as head:
        keyring, rotations = keyring_for(head), rotation_notes()
    text = manifest_text(keyring.public_key, rotations, file_lines)
    return str(Note(text).sign(keyring.origin, keyring.ledger_key))
