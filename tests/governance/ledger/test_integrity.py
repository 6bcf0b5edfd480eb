import pytest
import zstandard
from django.db import connection

from governance.ledger.format.leaf import commit
from governance.ledger.format.tree import hash_leaf
from governance.ledger.storage import entries_at
from tests.support.events import NAMESPACE, event, pipeline


@pytest.fixture
def filled(home):
    """42 entries."""
    home.ingest([event(f"load{number}", "COMPLETE", number, "raw", "gold") for number in range(40)])
    return home


def problems(home, *options):
    return home.run("ledger", "verify", *options, status=1).out.splitlines()


def test_an_untouched_ledger_verifies(filled):
    held = filled.file(filled.run("ledger", "checkpoint").out)
    filled.ingest(pipeline())
    result = filled.run("ledger", "verify", "--checkpoint", held)
    assert result.out == "The ledger is consistent: 46 entries, 2 signed checkpoints.\n"


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ("actor = 'someone'", "was changed or moved"),
        ("kind = 'token.created'", "was changed or moved"),
        ("recorded_at = recorded_at + 1", "was changed or moved"),
        ("commitment = salt", "was changed or moved"),
        ("repeat_digest = NULL", "was changed, or written without"),
        ("salt = commitment", "has a payload that doesn't match its leaf"),
        ('payload = (SELECT payload FROM ledger_entry WHERE "index" = 8)', "has a payload that doesn't match its leaf"),
        ("payload = salt", "has a payload that can't be read"),
        ("payload = NULL, salt = NULL", "has lost its payload, and no entry records a redaction"),
    ],
)
def test_a_changed_row_is_named(filled, change, problem):
    filled.tamper(f'UPDATE ledger_entry SET {change} WHERE "index" = 7')
    (found,) = problems(filled)
    assert found.startswith(f"Entry 7 {problem}")


def test_a_row_whose_hashes_were_all_worked_out_again_is_named(filled):
    (entry,) = entries_at([7])
    payload = entry.payload().replace(b'"raw"', b'"fake"')
    leaf = entry.leaf._replace(commitment=commit(entry.salt, payload))
    values = [zstandard.compress(payload), leaf.commitment, hash_leaf(leaf.encode())]
    filled.tamper(('UPDATE ledger_entry SET payload = %s, commitment = %s, leaf_hash = %s WHERE "index" = 7', values))
    assert problems(filled) == ["Entry 7 was changed, or written without this ledger's keys."]


@pytest.mark.parametrize(
    ("rows", "problem"),
    [("= 7", "Entry 7 is missing."), ("= 0", "Entry 0 is missing."), (">= 39", "Entries 39 to 41 are missing.")],
)
def test_a_deleted_row_is_named(filled, rows, problem):
    filled.tamper(f'DELETE FROM ledger_entry WHERE "index" {rows}')
    assert problems(filled) == [problem]


def test_swapped_rows_are_both_named(filled):
    filled.tamper(
        *(f'UPDATE ledger_entry SET "index" = {new} WHERE "index" = {old}' for old, new in ((7, 99), (8, 7), (99, 8)))
    )
    assert [each.split(" was changed or moved")[0] for each in problems(filled)] == ["Entry 7", "Entry 8"]


def test_a_changed_tree_node_is_found(filled):
    filled.tamper("UPDATE ledger_node SET digest = (SELECT digest FROM ledger_node WHERE id = 15) WHERE id = 47")
    assert problems(filled) == ["The stored tree doesn't match entries 16 to 31."]


def test_a_dropped_trigger_is_found(home):
    with connection.cursor() as cursor:
        cursor.execute("DROP TRIGGER ledger_entry_no_delete" + " ON ledger_entry" * (connection.vendor == "postgresql"))
    assert problems(home) == ["The database trigger ledger_entry_no_delete is missing or disabled."]


def test_only_a_checkpoint_held_elsewhere_exposes_a_rewrite_with_the_keys(homes):
    honest = homes()
    honest.ingest(pipeline())
    held = honest.file(honest.run("ledger", "checkpoint").out)
    rewritten = homes()  # the same entry 0 and keys, and another history
    assert problems(rewritten, "--checkpoint", held) == [
        "The given checkpoint covers 6 entries: entries 1 to 5 are gone."
    ]
    rewritten.ingest(pipeline()[::-1])
    rewritten.run("ledger", "verify")
    assert "history was rewritten" in problems(rewritten, "--checkpoint", held)[0]


def test_a_forged_checkpoint_is_refused(filled):
    forged = filled.file(filled.run("ledger", "checkpoint").out.replace("\n42\n", "\n41\n"))
    assert problems(filled, "--checkpoint", forged) == [
        "The given checkpoint of 41 entries is not signed by this ledger's key."
    ]
    assert "not a signed note" in filled.run("ledger", "verify", "--checkpoint", filled.file("hello"), status=2).err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_checkpoint_that_windows_saved_is_the_same_checkpoint(filled, encoding):
    saved = filled.file(filled.run("ledger", "checkpoint").out.replace("\n", "\r\n").encode(encoding))
    assert "2 signed checkpoints" in filled.run("ledger", "verify", "--checkpoint", saved).out


def test_a_tree_that_contradicts_an_earlier_checkpoint_is_not_signed(filled):
    filled.run("ledger", "checkpoint")
    filled.tamper('UPDATE ledger_entry SET leaf_hash = commitment WHERE "index" = 40')
    assert "won't be signed" in filled.run("ledger", "checkpoint", status=1).err


@pytest.mark.parametrize("change", ["salt = commitment", "payload = NULL, salt = NULL", "actor = 'someone'"])
def test_no_report_is_sealed_over_a_damaged_entry(filled, change):
    filled.tamper(f'UPDATE ledger_entry SET {change} WHERE "index" = 41')
    result = filled.run("report", "gold", "-o", path := filled.path(".pdf"), status=1)
    assert "entry 41" in result.err
    assert not path.exists()


@pytest.mark.parametrize(
    ("statement", "problem"),
    [
        ('UPDATE ledger_entry SET payload = NULL, salt = NULL WHERE "index" = 2', "2 has lost its payload"),
        ('DELETE FROM ledger_entry WHERE "index" = 2', "2 is missing"),
    ],
)
def test_a_rebuild_does_not_launder_a_removed_entry(filled, statement, problem):
    filled.tamper(statement)
    assert f"Entry {problem}" in filled.run("rebuild", status=1).err
    assert "entry 2" in filled.run("report", "gold", "-o", filled.path(".pdf"), status=1).err
    filled.run("ledger", "export", status=1)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE fact_event SET time = time + 1 WHERE entry = 5",
        "UPDATE fact_mention SET time = time + 1 WHERE entry = 5",
        (
            "UPDATE fact_name SET text = %s WHERE text = %s",
            [f'["{NAMESPACE}","{name}"]'.encode() for name in ("audited", "silver")],
        ),
    ],
)
def test_no_report_is_sealed_over_facts_that_were_edited(home, statement):
    home.ingest(pipeline())
    home.run("ledger", "verify", "--facts")
    home.tamper(statement)
    assert "are not those that it gives" in home.run("report", "gold", "-o", home.path(".pdf"), status=1).err
    assert any("The facts of entry 5 " in each for each in problems(home, "--facts"))
    home.run("rebuild")
    home.report("gold")


def test_deleted_facts_are_found_by_projecting_everything_again(home):
    home.ingest(pipeline())
    home.tamper("DELETE FROM fact_mention WHERE entry = 3")
    assert [each[:21] for each in problems(home, "--facts")] == ["The facts of entry 3 "]


@pytest.mark.parametrize("statement", ["DELETE FROM ledger_cursor", "UPDATE ledger_cursor SET position = 1000"])
def test_a_damaged_cursor_hides_no_event(home, statement):
    home.tamper(statement)
    home.ingest(pipeline())
    assert home.trace("gold").names == ["gold", "raw", "silver"]


def test_a_head_row_that_names_no_key_is_found(home):
    home.tamper("UPDATE ledger_head SET ledger_key = 'x'")
    assert problems(home) == ["The head row names a key that no entry introduced."]
