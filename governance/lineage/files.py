"""Ingesting events from files, folders and standard input."""

import os
import select
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from governance.errors import UsageError
from governance.ledger.append import Actor
from governance.lineage.intake import receive
from governance.lineage.limits import BadEventError, Limits
from governance.lineage.splitting import Piece, Splitter
from governance.lineage.streams import Stream
from governance.text import counted

STANDARD_INPUT = "-"
ENDINGS = (".json", ".jsonl", ".ndjson", ".gz")

# Small enough that one transaction never keeps another SQLite writer waiting long.
_BATCH_EVENTS = 1000
_BATCH_BYTES = 16 << 20
_SILENCE_SECONDS = 0.3


@dataclass
class Tally:
    stored: int = 0
    repeated: int = 0
    refused: int = 0
    bytes_read: int = 0

    @property
    def summary(self) -> str:
        return f"{counted(self.stored, 'event')} stored, {self.repeated:,} already known, {self.refused:,} refused."


def find_files(paths: Sequence[str]) -> tuple[list[str], list[str]]:
    """The files that these paths stand for, and those in folders that are passed over for their ending."""
    found: list[str] = []
    skipped: list[str] = []
    for text in paths:
        path = Path(text)
        if text == STANDARD_INPUT and sys.stdin is None:
            raise UsageError("Standard input is closed.")
        if text != STANDARD_INPUT and not path.exists():
            raise UsageError(f"There is no file or folder {text}.")
        if text == STANDARD_INPUT or not path.is_dir():
            found.append(text)
            continue
        inside = list(_files_in(path, set()))
        if not (wanted := [str(each) for each in inside if each.suffix.lower() in ENDINGS]):
            raise UsageError(f"The folder {text} holds no file that ends in {', '.join(ENDINGS)}.")
        found += wanted
        skipped += [str(each) for each in inside if each.suffix.lower() not in ENDINGS]
    return found, skipped


def _files_in(folder: Path, entered: set[Path]) -> Iterator[Path]:
    entered.add(folder.resolve())
    for each in sorted(each for each in folder.iterdir() if not each.name.startswith(".")):
        if not each.is_dir():
            yield each
        elif each.resolve() not in entered:
            yield from _files_in(each, entered)


def ingest_files(
    actor: Actor,
    files: Sequence[str],
    on_refusal: Callable[[str, int, BadEventError], None],
    on_batch: Callable[[Tally], None],
) -> Tally:
    """`on_batch` is called after each full batch and whenever a pipe falls silent, so never for a small file."""
    limits, tally = Limits.configured(), Tally()
    batch: list[tuple[str, Piece]] = []
    held = 0

    def flush() -> None:
        for (file, piece), outcome in zip(batch, receive(actor, [piece for _, piece in batch], limits), strict=True):
            if outcome.error:
                tally.refused += 1
                on_refusal(file, piece.line, outcome.error)
            elif outcome.repeated:
                tally.repeated += 1
            else:
                tally.stored += 1
        batch.clear()

    def pause() -> None:
        if batch:
            flush()
            on_batch(tally)

    for file in files:
        for piece in _pieces_of(file, limits, tally, pause):
            batch.append((file, piece))
            held += len(piece.data)
            if len(batch) >= _BATCH_EVENTS or held >= _BATCH_BYTES:
                pause()
                held = 0
    flush()
    return tally


def _pieces_of(file: str, limits: Limits, tally: Tally, pause: Callable[[], None]) -> Iterator[Piece]:
    line = 1
    try:
        with nullcontext(sys.stdin.buffer) if file == STANDARD_INPUT else Path(file).open("rb") as source:

            def read(size: int) -> bytes:
                if os.name == "posix" and not select.select([source], [], [], _SILENCE_SECONDS)[0]:
                    pause()
                tally.bytes_read += len(data := os.read(source.fileno(), size))
                return data

            stream = Stream(read)
            for piece in Splitter(stream.read, limits):
                line = piece.line
                yield piece
    except OSError as error:
        yield Piece(line, b"", BadEventError(f"the file can't be read: {error.strerror}"))
    else:
        if stream.error:
            yield Piece(line, b"", BadEventError(f"{stream.error}; nothing after this line could be read"))
