"""A dataset, and the names it has gone by."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from governance.instants import Instant
from governance.lineage.names import Key, Name, key_of
from governance.lineage.statements import RunKey

EVER: Instant = 1 << 62


class Tenure(NamedTuple):
    """A name for as long as it means one dataset. Each rename from it or to it starts the next."""

    key: Key
    number: int = 0


class Rename(NamedTuple):
    time: Instant
    old: Tenure
    new: Tenure
    run: RunKey | None
    entries: tuple[int, ...]


class Verdict(NamedTuple):
    """A person's standing word on whether two names are one dataset."""

    own: Name
    other: Name
    same: bool
    entry: int


@dataclass(eq=False)
class Dataset:
    names: dict[Tenure, Name]
    table: dict[Tenure, Tenure] = field(default_factory=dict)
    """Names that symlinks join map to the same one of them."""
    renames: list[Rename] = field(default_factory=list)
    """In time order."""
    demerits: dict[Tenure, tuple[bool, bool]] = field(default_factory=dict)
    """Against showing a name: it is a storage location; it was only ever sent as a symlink."""
    entries: set[int] = field(default_factory=set)
    """Those that tie its names together."""
    rivals: list[Name] = field(default_factory=list)
    """Names that are kept apart from it although a location links them."""
    verdicts: list[Verdict] = field(default_factory=list)

    id: str = field(init=False)

    def __post_init__(self) -> None:
        best = self._best(self.names, EVER)
        self.id = key_of(b"%b %d" % best).hex()[:20]

    def name_at(self, at: Instant) -> Name:
        """The name that it bore at `at`; of several joined by symlinks, the table's rather than the location's."""
        return self.names[self._best(self._borne_at(at), at)]

    def names_at(self, at: Instant) -> set[Name]:
        return {self.names[each] for each in self._borne_at(at)}

    def _borne_at(self, at: Instant) -> list[Tenure]:
        done = [rename.new for rename in self.renames if rename.time <= at]
        tenure = done[-1] if done else self.renames[0].old if self.renames else None
        return [each for each in self.names if tenure is None or self.table[each] == self.table[tenure]]

    def _best(self, tenures: Iterable[Tenure], at: Instant) -> Tenure:
        gone = {rename.old for rename in self.renames if rename.time <= at}
        to_come = {rename.new for rename in self.renames if rename.time > at}

        def rank(each: Tenure) -> tuple[bool, tuple[bool, bool], bool, Name, int]:
            return each in gone, self.demerits.get(each, (False, False)), each in to_come, self.names[each], each.number

        return min(tenures, key=rank)
