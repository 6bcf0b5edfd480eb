"""Whether the database still refuses changes to the ledger. Migration 0002 creates the triggers."""

from django.db import connection

_EXPECTED = {
    "sqlite": (
        "ledger_entry_in_order",
        "ledger_entry_no_update",
        "ledger_entry_no_delete",
        "ledger_node_no_replace",
        "ledger_node_no_update",
        "ledger_node_no_delete",
        "ledger_checkpoint_no_replace",
        "ledger_checkpoint_no_update",
        "ledger_checkpoint_no_delete",
    ),
    "postgresql": (
        "ledger_entry_in_order",
        "ledger_entry_no_update",
        "ledger_entry_no_delete",
        "ledger_node_no_change",
        "ledger_checkpoint_no_change",
    ),
}
_LISTING = {
    "sqlite": "SELECT name FROM sqlite_master WHERE type = 'trigger'",
    "postgresql": "SELECT tgname FROM pg_trigger WHERE tgenabled IN ('O', 'A') AND pg_table_is_visible(tgrelid)",
}


def missing() -> list[str]:
    with connection.cursor() as cursor:
        cursor.execute(_LISTING[connection.vendor])
        present = {name for (name,) in cursor.fetchall()}
    return [name for name in _EXPECTED[connection.vendor] if name not in present]
