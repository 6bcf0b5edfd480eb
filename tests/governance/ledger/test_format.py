import json
import re
from base64 import b64decode, b64encode
from hashlib import sha256
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from governance.instants import read_moment
from governance.ledger.format import tree
from governance.ledger.format.checkpoint import Checkpoint
from governance.ledger.format.keys import KeyFile, LedgerKey, Rotation
from governance.ledger.format.leaf import Context, Leaf, commit, join_payload
from governance.ledger.format.note import Note, PublicKey

DOCUMENT = Path(__file__).parents[3] / "docs" / "ledger-format.md"


def plain_root(hashes):
    """RFC 9162's recursive definition."""
    if len(hashes) < 2:
        return hashes[0] if hashes else sha256(b"").digest()
    split = max(2**power for power in range(len(hashes)) if 2**power < len(hashes))
    return sha256(b"\x01" + plain_root(hashes[:split]) + plain_root(hashes[split:])).digest()


def proof(hashes, spans):
    return [plain_root(hashes[start:end]) for start, end in spans]


@pytest.fixture
def vectors(corpus):
    return json.loads((corpus / "merkle-vectors.json").read_text())


def unhex(values):
    return [bytes.fromhex(each) for each in values or ()]


def test_leaf_hashes_and_roots_agree_with_the_public_vectors(vectors):
    frontier, roots = tree.Frontier(), [tree.Frontier().root()]
    for leaf in unhex(vectors["leaves"]):
        frontier.append(tree.hash_leaf(leaf))
        roots.append(frontier.root())
    assert [tree.hash_leaf(each) for each in unhex(vectors["leaves"])] == unhex(vectors["leaf_hashes"])
    assert roots == unhex(vectors["roots"])


def test_inclusion_proofs_agree_with_the_public_vectors(vectors):
    hashes = unhex(vectors["leaf_hashes"])
    assert {case["valid"] for case in vectors["inclusion"]} == {True, False}
    for case in vectors["inclusion"]:
        root, leaf = unhex([case["root"], case["leaf_hash"]])
        assert tree.includes(root, case["size"], case["index"], leaf, unhex(case["proof"])) == case["valid"], case
        if case["valid"]:
            assert proof(hashes, tree.inclusion_spans(case["index"], case["size"])) == unhex(case["proof"])


def test_consistency_proofs_agree_with_the_public_vectors(vectors):
    hashes = unhex(vectors["leaf_hashes"])
    assert {case["valid"] for case in vectors["consistency"]} == {True, False}
    for case in vectors["consistency"]:
        old, new = unhex([case["root1"], case["root2"]])
        assert tree.extends(new, case["size2"], old, case["size1"], unhex(case["proof"])) == case["valid"], case
        if case["valid"]:
            assert proof(hashes, tree.consistency_spans(case["size1"], case["size2"])) == unhex(case["proof"])


def test_signed_notes_agree_with_the_public_vectors(vectors):
    assert vectors["signed_notes"]
    for case in vectors["signed_notes"]:
        key, note = PublicKey.parse(case["vkey"]), Note.parse(case["note"])
        assert (note.signed_by(key), str(note), str(key)) == (True, case["note"], case["vkey"])
        assert not Note.parse(case["note"].replace("example message", "altered message")).signed_by(key)


@pytest.mark.parametrize("size", [1, 2, 3, 7, 8, 13, 32, 33])
def test_every_proof_verifies_and_no_altered_one_does(size):
    hashes = [sha256(bytes([number])).digest() for number in range(size)]
    root, wrong = plain_root(hashes), sha256(b"wrong").digest()

    def altered(path):
        return [[*path[:i], wrong, *path[i + 1 :]] for i in range(len(path) + 1)] + [path[:-1]] * bool(path)

    for index in range(size):
        path = proof(hashes, tree.inclusion_spans(index, size))
        assert tree.includes(root, size, index, hashes[index], path)
        assert not any(tree.includes(root, size, index, hashes[index], each) for each in altered(path))
        assert not tree.includes(root, size, index + 1, hashes[index], path)
        old_root, path = plain_root(hashes[: index + 1]), proof(hashes, tree.consistency_spans(index + 1, size))
        assert tree.extends(root, size, old_root, index + 1, path)
        assert not any(tree.extends(root, size, old_root, index + 1, each) for each in altered(path))
        assert not tree.extends(root, size, wrong, index + 1, path)


def test_the_documented_vectors_are_what_the_code_makes():
    """They were worked out with hashlib and cryptography alone, and may never change."""
    given = json.loads(re.search(r"## Test vectors.*?```json\n(.*?)```", DOCUMENT.read_text(), re.S)[1])
    frontier = tree.Frontier()
    for index, entry in enumerate(given["entries"]):
        payload = join_payload(Context(1, "file"), entry["payload"].partition("\n")[2].encode())
        time = read_moment(entry["leaf"].split("\n")[2], None, end_of_day=False)
        leaf = Leaf(index, time, "openlineage.event", "5f1c0de2a9b47e30", commit(b64decode(entry["salt"]), payload))
        assert (payload.decode(), leaf.encode().decode()) == (entry["payload"], entry["leaf"])
        assert Leaf.decode(leaf.encode()) == leaf
        assert b64encode(tree.hash_leaf(leaf.encode())).decode() == entry["leaf_hash"]
        frontier.append(tree.hash_leaf(leaf.encode()))
    private, origin = Ed25519PrivateKey.from_private_bytes(b64decode(given["private_key"])), "custody/example"
    assert str(PublicKey.of(origin, private)) == given["verifier_key"]
    assert str(Note(Checkpoint(origin, 3, frontier.root()).text).sign(origin, private)) == given["checkpoint"]


def test_a_cosignature_by_an_unknown_key_is_ignored():
    ours, witness = Ed25519PrivateKey.generate(), Ed25519PrivateKey.generate()
    note = Note.parse(str(Note("text\n").sign("witness", witness).sign("log", ours)))
    assert note.signed_by(PublicKey.of("log", ours))
    assert not note.signed_by(PublicKey.of("log", witness))


@pytest.mark.parametrize(
    "message", ["", "text\n", "text\n\n", "text\n\n- a AAAA\n", "te\x00xt\n\n— a AAAA\n", "t\n\n— a A\n"]
)
def test_a_malformed_note_is_refused(message):
    with pytest.raises(ValueError, match=r"note|signature|base64"):
        Note.parse(message)


def test_a_retired_key_vouches_only_for_trees_from_before_its_rotation():
    old, new, stranger = (Ed25519PrivateKey.generate() for _ in range(3))
    pinned = KeyFile("custody-keys/1", "log", (LedgerKey(str(PublicKey.of("log", old))),), ())
    rotation = Rotation(5, PublicKey.of("log", old), PublicKey.of("log", new))
    unrelated = Rotation(3, PublicKey.of("log", stranger), PublicKey.of("log", stranger))
    keys = pinned.after([unrelated, rotation])

    def vouches(key, size):
        return keys.vouches_for(Note(Checkpoint("log", size, bytes(32)).text).sign("log", key))

    assert [vouches(old, 5), vouches(old, 6), vouches(new, 6), vouches(stranger, 4)] == [True, False, True, False]
    with pytest.raises(ValueError, match="both"):
        Rotation.read(str(Note(rotation.text).sign("log", new)))
