"""The checks of an export that come before those of each report in it. docs/export.md describes them."""

from collections import Counter
from collections.abc import Iterator

from audits.evidence import attachments
from audits.verify.contents import Contents
from audits.verify.outcome import FailureError
from audits.verify.zips import read_zip
from governance.ledger.format import manifest
from governance.ledger.format.checkpoint import Checkpoint
from governance.ledger.format.keys import KeyFile, Rotation
from governance.ledger.format.manifest import Listed, Manifest
from governance.ledger.format.note import Note
from governance.text import counted, shorten

_MOST_PROBLEMS = 10


def is_export(content: bytes) -> bool:
    return content.startswith(b"PK")


class ExportCheck:
    def __init__(self, content: bytes, pinned: KeyFile | None) -> None:
        self._content = content
        self.trusted = pinned
        """Once the checks have passed, with the successors that the manifest shows."""

    def steps(self) -> Iterator[tuple[str, bool | None, str]]:
        """Each one's title, outcome and detail, up to the first that fails."""
        for title, check in (("Files", self._files), ("Signer", self._signer), ("Copies", self._copies)):
            try:
                yield title, None if title == "Signer" and not self.trusted else True, check()
            except FailureError as error:
                yield title, False, str(error)
                return

    def reports(self) -> Iterator[tuple[str, bytes]]:
        for folder in self._manifest.folders:
            yield folder + manifest.REPORT, self._read(folder + manifest.REPORT)

    def _copies(self) -> str:
        """The files beside each sealed report are its attachments, so what holds for those holds for them."""
        for folder in self._manifest.folders:
            contents, beside = Contents(self._read(folder + manifest.REPORT)), folder + manifest.ATTACHMENTS
            attached = {beside + name: Listed.of(contents.read(name)) for name in contents}
            loose = {path: each for path, each in self._manifest.files.items() if path.startswith(beside)}
            if differing := attached.items() ^ loose.items():
                raise FailureError(f"{shorten(min(differing)[0], 200)} is not what the sealed report holds.")
        return "The evidence and proofs beside each PDF are the ones attached to it."

    def _files(self) -> str:
        """The ZIP holds each file of its signed manifest once, unchanged, and nothing else."""
        members, irregularity = read_zip(self._content)
        self._members = {each.name: each for each in reversed(members)}
        self._read_manifest()
        listed, counts = self._manifest.files, Counter(each.name for each in members)
        problems = [irregularity] if irregularity else []
        problems += [f"{shorten(name, 200)} is in the ZIP more than once." for name, n in counts.items() if n > 1]
        for name, expected in listed.items():
            if not (member := self._members.get(name)):
                problems.append(f"{name} is missing.")
            elif member.size != expected.size or (found := member.unpack()) is None or Listed.of(found) != expected:
                problems.append(f"{name} has been changed.")
        added = (name for name in counts if name not in listed and name != manifest.NAME)
        problems += [f"{shorten(name, 200)} was added: the manifest doesn't list it." for name in added]
        if problems:
            more = f" And {len(problems) - _MOST_PROBLEMS} more." * (len(problems) > _MOST_PROBLEMS)
            raise FailureError(" ".join(problems[:_MOST_PROBLEMS]) + more)
        return f"The ZIP holds the {counted(len(listed), 'file')} of its manifest, unchanged, and nothing else."

    def _read_manifest(self) -> None:
        if not (member := self._members.get(manifest.NAME)):
            raise FailureError(f"The ZIP has no {manifest.NAME}, so it is not a Custody export as it was sent.")
        if member.size > manifest.MAX_MANIFEST_BYTES or (content := member.unpack()) is None:
            raise FailureError(f"{manifest.NAME} is damaged, or over 16 MiB.")
        try:
            note = Note.parse(content.decode())
            self._manifest = Manifest.parse(note.text)
            self._rotations = list(map(Rotation.read, self._manifest.rotations))
        except ValueError as error:
            raise FailureError(f"The manifest is malformed, or from a later version of Custody: {error}.") from None
        if not self._manifest.folders:
            raise FailureError("The manifest lists no report.")
        if not note.signed_by(self._manifest.key):
            raise FailureError("The manifest has been changed since it was signed.")

    def _signer(self) -> str:
        """The manifest is signed by a pinned key, or a successor, that may speak for every report's checkpoint."""
        key, checkpoints = self._manifest.key, list(map(self._checkpoint, self._manifest.folders))
        size = max(Checkpoint.parse(each.text).size for each in checkpoints)
        if any(each.old == key for each in self._rotations):
            raise FailureError("The manifest is signed by a key that it lists as retired.")
        if self.trusted is None:
            return f"No key was given. The manifest's own key has the fingerprint {key.fingerprint}."
        self.trusted = self.trusted.after(self._rotations)
        if not (known := next((each for each in self.trusted.ledger_keys if each.key == str(key)), None)):
            raise FailureError(f"It was signed by another key than the pinned one: {key.fingerprint}.")
        if known.retired_at is not None and size > known.retired_at:
            raise FailureError(
                f"It was signed by a key that was retired at entry {known.retired_at}, before a report in it was made."
            )
        # A report's own rotations must not count here, or a retired key could sign for it by leaving them out.
        if not all(map(self.trusted.vouches_for, checkpoints)):
            raise FailureError(
                "A checkpoint is not signed by the pinned ledger key, or by one that the manifest shows."
            )
        caution = (
            " That key has since been retired. Whoever kept it could still sign, "
            "so also compare the ZIP's SHA-256 with the cover letter's."
        ) * (known.retired_at is not None)
        return f"The manifest is signed by the pinned ledger's key: {key.fingerprint}.{caution}"

    def _checkpoint(self, folder: str) -> Note:
        content = self._read(folder + manifest.ATTACHMENTS + attachments.CHECKPOINT)
        try:
            Checkpoint.parse((note := Note.parse(content.decode())).text)
        except ValueError as error:
            raise FailureError(f"The checkpoint is malformed: {error}.") from None
        return note

    def _read(self, name: str) -> bytes:
        if name not in self._members or (content := self._members[name].unpack()) is None:
            raise FailureError(f"{name} is missing.")
        return content
