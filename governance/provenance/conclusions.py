"""What a person concluded from a reconciliation, kept as a note beside a dataset."""

from collections.abc import Iterable, Iterator
from datetime import datetime

import msgspec

from governance.instants import instant_of, moment_of
from governance.ledger.kinds import OpenedEntry, Projected, projects
from governance.lineage.models import NoteFact
from governance.lineage.names import Name
from governance.lineage.projection import name_row
from governance.lineage.statements import Note, NoteKind
from governance.provenance.acts import Body, Hand
from governance.provenance.register import Register
from governance.provenance.values import Conclusion

CONCLUDED = "reconciliation.concluded"


class Concluded(Body, frozen=True, kw_only=True):
    """It replaces the note from that figure on that dataset. With no text, it withdraws it."""

    figure: str
    dataset: Name
    named_at: datetime
    text: str
    by: Hand


@projects(CONCLUDED)
def _project(entry: OpenedEntry) -> Iterator[Projected]:
    act = msgspec.json.decode(entry.body, type=Concluded)
    about = (act.dataset.key, NoteKind.CONCLUSION.value, instant_of(act.named_at))
    yield name_row(act.dataset)
    yield NoteFact, (*about, entry.recorded_at, entry.actor, entry.body)


def conclusions_in(notes: Iterable[Note], register: Register) -> Iterator[Conclusion]:
    """Whatever moment is asked about: a reconciliation is always made after the fact."""
    own = sorted((each for each in notes if each.kind == NoteKind.CONCLUSION), key=lambda each: each.entry)
    acts = ((each, msgspec.json.decode(each.body, type=Concluded)) for each in own)
    for note, act in {act.figure: (note, act) for note, act in acts}.values():
        if act.text:
            (who, naming), figure = register.name_of(act.by), register.figure(act.figure)
            yield Conclusion(
                figure=figure.value.name if figure else act.figure,
                dataset_name=act.dataset.name,
                text=act.text,
                by=who,
                recorded=moment_of(note.received),
                entries=tuple(sorted({note.entry, *naming, *([figure.entry] if figure else [])})),
            )
