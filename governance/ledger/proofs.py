"""Roots and proofs, from the stored tree."""

from collections.abc import Iterable

from governance.errors import RefusalError
from governance.ledger.bulk import Among, chunks
from governance.ledger.format import tree
from governance.ledger.format.tree import Node, Span
from governance.ledger.models import STORED_LEVEL, Entry, TreeNode, node_id


def root_at(size: int) -> bytes:
    return _hashes_of([(0, size)])[0, size]


def inclusion_proofs(indexes: Iterable[int], size: int) -> dict[int, list[bytes]]:
    plans = {index: tree.inclusion_spans(index, size) for index in indexes}
    hashes = _hashes_of(span for plan in plans.values() for span in plan)
    return {index: [hashes[span] for span in plan] for index, plan in plans.items()}


def consistency_proof(old: int, new: int) -> list[bytes]:
    plan = tree.consistency_spans(old, new)
    hashes = _hashes_of(plan)
    return [hashes[span] for span in plan]


def _hashes_of(spans: Iterable[Span]) -> dict[Span, bytes]:
    covers = {span: tree.cover(span) for span in set(spans)}
    known = _fetch({node for nodes in covers.values() for node in nodes})

    def hash_of(node: Node) -> bytes:
        level, position = node
        if node not in known:
            if not 0 < level < STORED_LEVEL:
                raise RefusalError(
                    f"Part of the ledger is missing, at entry {position << level}. Run `custody ledger verify`."
                )
            known[node] = tree.hash_children(hash_of((level - 1, 2 * position)), hash_of((level - 1, 2 * position + 1)))
        return known[node]

    return {span: tree.fold([hash_of(node) for node in nodes]) for span, nodes in covers.items()}


def _fetch(nodes: set[Node]) -> dict[Node, bytes]:
    stored = {node_id(*node): node for node in nodes if node[0] >= STORED_LEVEL}
    leaves = {
        index
        for level, position in nodes
        if level < STORED_LEVEL
        for index in range(position << level, (position + 1) << level)
    }
    known: dict[Node, bytes] = {}
    for chunk in chunks(sorted(stored)):
        rows = TreeNode.objects.filter(Among("id", chunk)).values_list("id", "digest")
        known.update((stored[key], bytes(digest)) for key, digest in rows)
    for chunk in chunks(sorted(leaves)):
        entries = Entry.objects.filter(Among("index", chunk)).values_list("index", "leaf_hash")
        known.update(((0, index), bytes(digest)) for index, digest in entries)
    return known
