"""The versions of a dataset that each chain holds."""

from collections.abc import Iterator

from msgspec.structs import replace

from audits.comparison.pairs import pair
from audits.comparison.sides import Meanwhile, State
from audits.comparison.values import Comparison, Told
from audits.evidence.chain import Version
from audits.evidence.lookup import when
from governance.text import counted


def versions(before: State, after: State, meanwhile: Meanwhile, *, whole: bool) -> Iterator[Comparison]:
    """Unless both chains are `whole`, a version that one of them lacks may only lie beyond its limit."""
    was, now = ({each.id for each in side.versions} for side in (before, after))
    added = [each for each in after.versions if each.id not in was]
    gone = [each for each in before.versions if each.id not in now]
    is_fixed = all(each.kind != "stream" for each in after.versions)
    found = pair("versions", _used(before), _used(after), sure=whole and is_fixed)
    if whole and (added or gone):
        counts = (f"{counted(len(added), 'version')} new in the chain", f"{len(gone):,} no longer in it")
        found = replace(
            found,
            kind="changed" if was and now else "unknown",
            note=", ".join(counts) + ".",
            added=tuple(map(_told, added)),
            gone=tuple(map(_told, gone)),
        )
    yield found
    for each in added:
        if each.snapshot and each.snapshot.is_unexplained and whole:
            note = "No run or person accounts for it."
            yield Comparison(aspect="versions", kind="unexplained", after=_told(each), note=note, stands_out=True)
    for upset in meanwhile.upsets:
        told = Told(value=when(upset.time), basis=upset.basis, entries=upset.entries)
        yield Comparison(aspect="versions", kind=upset.kind, after=told, stands_out=True)


def _used(state: State) -> Told:
    if state.unseen.value:
        return replace(state.unseen, value=f"version {state.unseen.value} (named by its reader; not on record)")
    return replace(_told(state.used), basis=state.match_basis) if state.used else Told()


def _told(version: Version) -> Told:
    snapshot = version.snapshot
    what = f"snapshot {version.snapshot_id}" if version.snapshot_id else f"run {version.run_id}"
    notes = ", ".join(filter(None, (snapshot.operation, "expired" * bool(snapshot.expired)))) if snapshot else ""
    value = f"{what} of {when(version.time)}" + f" ({notes})" * bool(notes)
    return Told(value=value, basis=version.basis, entries=version.entries)
