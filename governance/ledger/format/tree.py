"""The Merkle tree of RFC 9162, section 2.1.

A proof is planned as spans of leaves, and a span as the complete subtrees that cover it, so that a
store can fetch everything that many proofs need at once.
"""

from collections.abc import Sequence
from hashlib import sha256

Span = tuple[int, int]
"""Leaves from the first number up to, and not including, the second."""

Node = tuple[int, int]
"""A complete subtree: its level (0 for a leaf) and its position within the level."""

EMPTY_ROOT = sha256().digest()


def hash_leaf(leaf: bytes) -> bytes:
    return sha256(b"\x00" + leaf).digest()


def hash_children(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


def fold(hashes: Sequence[bytes]) -> bytes:
    """The hash of a span, from the hashes of its `cover`."""
    if not hashes:
        return EMPTY_ROOT
    result = hashes[-1]
    for left in reversed(hashes[:-1]):
        result = hash_children(left, result)
    return result


def cover(span: Span) -> list[Node]:
    """The complete subtrees that make up one of the tree's spans, largest first."""
    start, end = span
    nodes = []
    while start < end:
        level = (end - start).bit_length() - 1
        nodes.append((level, start >> level))
        start += 1 << level
    return nodes


def _middle(start: int, end: int) -> int:
    return start + (1 << ((end - start - 1).bit_length() - 1))


def inclusion_spans(index: int, size: int) -> list[Span]:
    """The spans whose hashes prove that leaf `index` is in the tree of `size` leaves, leaf end first."""
    if not 0 <= index < size:
        raise ValueError(f"a tree of {size} leaves has no leaf {index}")
    spans, start, end = [], 0, size
    while end - start > 1:
        middle = _middle(start, end)
        if index < middle:
            spans.append((middle, end))
            end = middle
        else:
            spans.append((start, middle))
            start = middle
    return spans[::-1]


def consistency_spans(old: int, new: int) -> list[Span]:
    """The spans whose hashes prove that the tree of `new` leaves extends the tree of `old`."""
    if not 0 < old <= new:
        raise ValueError(f"a tree of {old} leaves can't be proved part of one of {new}")
    spans, start, end = [], 0, new
    while end != old:
        middle = _middle(start, end)
        if old <= middle:
            spans.append((middle, end))
            end = middle
        else:
            spans.append((start, middle))
            start = middle
    if start:
        spans.append((start, end))
    return spans[::-1]


def includes(root: bytes, size: int, index: int, leaf_hash: bytes, proof: Sequence[bytes]) -> bool:
    if not 0 <= index < size or not _all_hashes(root, leaf_hash, *proof):
        return False
    spans = inclusion_spans(index, size)
    if len(spans) != len(proof):
        return False
    result = leaf_hash
    for (start, _), sibling in zip(spans, proof, strict=True):
        result = hash_children(result, sibling) if start > index else hash_children(sibling, result)
    return result == root


def extends(new_root: bytes, new: int, old_root: bytes, old: int, proof: Sequence[bytes]) -> bool:
    if not 0 < old <= new or not _all_hashes(*proof):
        return False
    spans = consistency_spans(old, new)
    if len(spans) != len(proof):
        return False
    steps = list(zip(spans, proof, strict=True))
    # The proof opens with the old tree's last subtree, unless that subtree is the old tree itself.
    before = after = steps.pop(0)[1] if steps and steps[0][0][1] == old else old_root
    for (start, _), sibling in steps:
        if start >= old:
            after = hash_children(after, sibling)
        else:
            before, after = hash_children(sibling, before), hash_children(sibling, after)
    return before == old_root and after == new_root


def _all_hashes(*values: bytes) -> bool:
    return all(len(value) == len(EMPTY_ROOT) for value in values)


class Frontier:
    """The right edge of a tree: all that is needed to append to it and to know its root."""

    def __init__(self, size: int = 0, packed: bytes = b"") -> None:
        self.size = size
        self._hashes = [packed[start : start + 32] for start in range(0, len(packed), 32)]
        if len(self._hashes) != size.bit_count():
            raise ValueError(f"these hashes are not the edge of a tree of {size} leaves")

    def append(self, leaf_hash: bytes) -> list[tuple[int, int, bytes]]:
        """Add a leaf. Returns the level, position and hash of each inner node that it completes."""
        completed, level, position, result = [], 0, self.size, leaf_hash
        while position & 1:
            result = hash_children(self._hashes.pop(), result)
            level, position = level + 1, position >> 1
            completed.append((level, position, result))
        self._hashes.append(result)
        self.size += 1
        return completed

    def root(self) -> bytes:
        return fold(self._hashes)

    def pack(self) -> bytes:
        return b"".join(self._hashes)
