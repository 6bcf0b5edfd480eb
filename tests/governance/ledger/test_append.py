import json
import os
import pwd
import re
from base64 import b64decode, b64encode
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from django.db import DatabaseError, connection, connections

from governance import instants
from governance.ledger import proofs
from governance.ledger.append import Actor, Draft, append
from governance.ledger.format import tree
from tests.support.events import event, pipeline
from tests.support.payloads import entries_in, events_in


def many(count):
    return [event(f"load{number}", "COMPLETE", number, "raw", "gold") for number in range(count)]


def test_an_export_can_be_checked_with_nothing_but_the_documented_format(home):
    home.ingest(many(70))
    header, entries = home.export()
    level = []
    for index, entry in enumerate(entries):
        salt, payload = b64decode(entry["salt"]), b64decode(entry["payload"])
        digest = re.escape(b64encode(sha256(salt + payload).digest()).decode())
        time, word = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", r"[a-z0-9._-]+"
        assert re.fullmatch(rf"custody\.v1\n{index}\n{time}\n{word}\n{word}\n{digest}\n", entry["leaf"])
        assert len(salt) == 32
        level.append(sha256(b"\x00" + entry["leaf"].encode()).digest())
    while len(level) > 1:
        pairs = [level[start : start + 2] for start in range(0, len(level), 2)]
        level = [sha256(b"\x01" + b"".join(pair)).digest() if len(pair) == 2 else pair[0] for pair in pairs]
    genesis = json.loads(b64decode(entries[0]["payload"]).partition(b"\n")[2])
    origin, public = genesis["origin"], b64decode(genesis["ledger_key"].split("+", 2)[2])
    text, signature_line = header["checkpoint"].split("\n\n")
    signature = b64decode(signature_line.removeprefix(f"— {origin} "))
    assert text == f"{origin}\n72\n{b64encode(level[0]).decode()}"
    assert signature[:4] == sha256(origin.encode() + b"\n" + public).digest()[:4]
    Ed25519PublicKey.from_public_bytes(public[1:]).verify(signature[4:], (text + "\n").encode())
    assert len({entry["salt"] for entry in entries}) == 72


def test_an_export_of_leaves_holds_no_payload(home):
    home.ingest(pipeline())
    assert {tuple(entry) for entry in home.export("--leaves-only")[1]} == {("index", "leaf")}


def test_an_exported_file_is_kept_to_its_owner(home):
    home.run("ledger", "export", "-o", path := home.path(".jsonl"))
    assert (path.stat().st_mode & 0o777, len(path.read_text().splitlines())) == (0o600, 2)


def test_the_body_is_the_producers_own_bytes(home):
    body = '{ "job":{"name":"j\\u00e9","namespace":"etl"},\t"eventTime": "2026-03-01T00:00:00Z", '
    body += '"n": 1.50E+2, "x": {"y": 18446744073709551617000} }'
    home.run("ingest", home.file(body + "\n"))
    (stored,) = events_in(home)
    assert (stored.body.decode(), stored.context) == (body, {"v": 1, "via": "file"})


def test_the_operating_system_user_is_named_once_and_cited_by_a_random_id(home, monkeypatch):
    monkeypatch.setenv("USER", "someone-else")
    home.ingest(many(1))
    home.ingest(many(2))
    (described,) = entries_in(home, "actor.described")
    assert json.loads(described.body)["name"] == pwd.getpwuid(os.getuid()).pw_name
    assert {each.actor for each in events_in(home)} == {json.loads(described.body)["actor"]}


def test_an_event_is_a_duplicate_whatever_its_key_order_and_spacing(home):
    (first,) = many(1)
    again = json.dumps(dict(reversed(first.items())), indent=3)
    assert home.ingest(first, first).out == "1 event stored, 1 already known, 0 refused.\n"
    assert home.run("ingest", home.file(again)).out == "0 events stored, 1 already known, 0 refused.\n"
    assert len(events_in(home)) == 1


def test_a_repeat_needs_the_same_kind_actor_and_arguments(home):
    def is_repeat(actor="a", kind="k", **options):
        return append([Draft.of(Actor(actor, "file"), kind, b"{}", **{"unless_repeated": b"{}", **options})])[
            0
        ].repeated

    assert [is_repeat(), is_repeat()] == [False, True]
    assert not any([is_repeat("b"), is_repeat(kind="other"), is_repeat(arguments={"namespace": "x"})])
    assert not is_repeat(unless_repeated=None), "an act is never a duplicate"


def test_recorded_time_never_runs_backwards(home, monkeypatch):
    home.ingest(many(1))
    monkeypatch.setattr(instants, "now", lambda: 1)
    home.ingest(many(2))
    times = [entry["leaf"].split("\n")[2] for entry in home.export()[1]]
    assert times == sorted(times)


def test_threads_that_append_at_once_each_get_their_own_entries(home):
    def send(number):
        bodies = [b'{"from": %d, "part": %d}' % (number, part) for part in range(3)]
        receipts = append([Draft.of(Actor("a", "file"), "token.created", body) for body in bodies])
        connections.close_all()
        return {receipt.entry: body for receipt, body in zip(receipts, bodies, strict=True)}

    with ThreadPoolExecutor(8) as pool:
        acknowledged = {index: body for each in pool.map(send, range(60)) for index, body in each.items()}
    assert acknowledged == {each.index: each.body for each in entries_in(home)[1:]}
    assert sorted(acknowledged) == list(range(1, 181))
    home.run("ledger", "verify")


def test_processes_that_ingest_the_same_events_at_once_store_each_once(home):
    file = home.file("".join(json.dumps(each) + "\n" for each in many(1200)))
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: home.spawn("ingest", file), range(3)))
    assert sum(int(each.out.split()[0].replace(",", "")) for each in results) == len(events_in(home)) == 1200
    assert home.show("gold")["version_count"] == 1200
    home.run("ledger", "verify")


def test_the_stored_tree_proves_every_entry_and_every_earlier_size(home):
    home.ingest(many(70))
    hashes = [tree.hash_leaf(entry["leaf"].encode()) for entry in home.export()[1]]
    frontier, roots = tree.Frontier(), {}
    for each in hashes:
        frontier.append(each)
        roots[frontier.size] = frontier.root()
    assert {size: proofs.root_at(size) for size in roots} == roots
    for size in (1, 16, 37, 72):
        paths = proofs.inclusion_proofs(range(size), size)
        assert all(tree.includes(roots[size], size, index, hashes[index], paths[index]) for index in range(size))
        for old in range(1, size + 1):
            assert tree.extends(roots[size], size, roots[old], old, proofs.consistency_proof(old, size))


OTHERS = "recorded_at, kind, actor, commitment, leaf_hash, tag, repeat_digest, salt, payload"
COPY = f'SELECT {{}}, {OTHERS} FROM ledger_entry WHERE "index" = 3'
COLUMNS = f'("index", {OTHERS})'


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE ledger_entry SET actor = 'x' WHERE \"index\" = 3",
        'UPDATE ledger_entry SET payload = salt WHERE "index" = 3',
        'UPDATE ledger_entry SET payload = NULL, salt = NULL WHERE "index" = 3',
        'DELETE FROM ledger_entry WHERE "index" = 21',
        f"INSERT INTO ledger_entry {COLUMNS} {COPY.format(23)}",
        f"INSERT INTO ledger_entry {COLUMNS} {COPY.format(-1)}",
        "UPDATE ledger_node SET digest = digest",
        "DELETE FROM ledger_node",
        "DELETE FROM ledger_checkpoint",
        {
            "sqlite": f"INSERT OR REPLACE INTO ledger_entry {COLUMNS} {COPY.format(4)}",
            "postgresql": "TRUNCATE ledger_entry",
        },
        {
            "sqlite": "INSERT OR REPLACE INTO ledger_node SELECT * FROM ledger_node",
            "postgresql": "TRUNCATE ledger_node",
        },
    ],
)
def test_the_database_refuses_to_change_the_ledger(home, statement):
    home.ingest(many(20))
    home.run("ledger", "checkpoint")
    with pytest.raises(DatabaseError, match="append-only"), connection.cursor() as cursor:
        cursor.execute(statement if isinstance(statement, str) else statement[connection.vendor])
    home.run("ledger", "verify")


def test_events_that_differ_only_beyond_a_floats_precision_are_not_duplicates(home):
    values = ("12345678901234567.1", "12345678901234567.2", "NaN", "Infinity")
    lines = (json.dumps(many(1)[0] | {"n": "X"}).replace('"X"', value) for value in values)
    assert home.run("ingest", home.file("\n".join(lines))).out.startswith("4 events stored")
