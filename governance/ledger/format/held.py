"""Reading a signed checkpoint that someone kept as a file."""

from pathlib import Path

from governance.errors import UsageError
from governance.files import read_small_text
from governance.ledger.format.checkpoint import Checkpoint
from governance.ledger.format.note import Note


def read_checkpoint(path: Path) -> Note:
    try:
        note = Note.parse(read_small_text(path).strip() + "\n")
        Checkpoint.parse(note.text)
    except ValueError as error:
        raise UsageError(f"{path} can't be used: {error}.") from None
    return note
