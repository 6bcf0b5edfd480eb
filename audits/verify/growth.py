"""Step 4: the ledger only grew between two checkpoints."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from audits.evidence.attachments import Consistency
from audits.verify.outcome import FailureError, UncheckedError
from governance.ledger.format import tree
from governance.ledger.format.checkpoint import Checkpoint
from governance.ledger.format.consistency import ConsistencyFile
from governance.ledger.format.leaf import Leaf
from governance.text import counted

_REWRITTEN = "The ledger's history was rewritten and signed again:"


class Signed(NamedTuple):
    """A checkpoint whose signature was checked, and what came with it."""

    state: Checkpoint
    leaves: Mapping[int, Leaf]
    """Proved to be in its tree."""
    links: tuple[Consistency, ...]


def check_growth(previous: Signed, this: Signed, given: ConsistencyFile | None) -> str:
    """It fails only on proof of two histories. A proof that doesn't hold shows nothing, since anyone can make one."""
    old, new = sorted((previous, this), key=lambda each: each.state.size)
    size = old.state.size
    for index in sorted(old.leaves.keys() & new.leaves.keys()):
        if old.leaves[index] != new.leaves[index]:
            raise FailureError(f"{_REWRITTEN} entry {index} is not the same in the two reports.")
    root = _root_at(size, new.state, (*new.links, *filter(None, [given])))
    if root is None:
        lack = "The file given as --proof doesn't join" if given else "The report holds no proof that joins"
        raise UncheckedError(
            f"{lack} the checkpoints of {size:,} and {new.state.size:,} entries. Ask the issuer for the output of "
            f"`custody ledger prove {size} {new.state.size}`, and give it as --proof."
        )
    if root != old.state.root:
        raise FailureError(
            f"{_REWRITTEN} the two checkpoints differ within the first {counted(size, 'entry', 'entries')}."
        )
    if previous.state.size > this.state.size:
        return f"The other checkpoint is the later one: the ledger only grew from {size:,} to {new.state.size:,}."
    return f"The ledger only grew, from {counted(size, 'entry', 'entries')} to {new.state.size:,}."


def _root_at(size: int, state: Checkpoint, links: Iterable[Consistency | ConsistencyFile]) -> bytes | None:
    """The root that the first `size` entries of this tree are proved to have."""
    if size == state.size:
        return state.root
    for link in links:
        try:
            root = Checkpoint.parse(link.checkpoint).root
        except ValueError:
            continue
        if tree.extends(state.root, state.size, root, size, link.proof):
            return root
    return None
