"""Make the database refuse every change to the ledger but an append in order and a recorded redaction.

On SQLite, a later migration that rebuilds one of these tables drops its triggers and must create them again.
"""

from typing import Any

from django.db import migrations

REFUSAL = "the ledger is append-only"
FIXED = ('"index"', "recorded_at", "kind", "actor", "commitment", "leaf_hash", "tag", "repeat_digest")
NEW_ROW = ", ".join(f"NEW.{column}" for column in FIXED)
OLD_ROW = ", ".join(f"OLD.{column}" for column in FIXED)
IS_REDACTION = """NEW.salt IS NULL AND NEW.payload IS NULL AND EXISTS (
    SELECT 1 FROM ledger_redaction r JOIN ledger_entry e ON e."index" = r.by_entry
    WHERE r.entry = OLD."index" AND e.kind = 'ledger.redacted' AND e."index" > OLD."index")"""


def sqlite_trigger(name: str, action: str, table: str, when: str = "1") -> str:
    return f"CREATE TRIGGER {name} BEFORE {action} ON {table} WHEN {when} BEGIN SELECT RAISE(ABORT, '{REFUSAL}'); END"


SQLITE = [
    sqlite_trigger(
        "ledger_entry_in_order",
        "INSERT",
        "ledger_entry",
        'NEW."index" IS NOT coalesce((SELECT max("index") FROM ledger_entry) + 1, 0)',
    ),
    sqlite_trigger(
        "ledger_entry_no_update", "UPDATE", "ledger_entry", f"NOT (({NEW_ROW}) IS ({OLD_ROW}) AND {IS_REDACTION})"
    ),
    sqlite_trigger("ledger_entry_no_delete", "DELETE", "ledger_entry"),
    *(
        trigger
        for table in ("ledger_node", "ledger_checkpoint")
        for trigger in (
            sqlite_trigger(f"{table}_no_replace", "INSERT", table, f"NEW.id IN (SELECT id FROM {table})"),  # noqa: S608
            sqlite_trigger(f"{table}_no_update", "UPDATE", table),
            sqlite_trigger(f"{table}_no_delete", "DELETE", table),
        )
    ),
]

RAISE = f"RAISE integrity_constraint_violation USING MESSAGE = '{REFUSAL}'"
POSTGRESQL = [
    f"CREATE FUNCTION ledger_refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {RAISE}; END $$",
    f"""CREATE FUNCTION ledger_only_redaction() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF ({NEW_ROW}) IS NOT DISTINCT FROM ({OLD_ROW}) AND {IS_REDACTION} THEN RETURN NEW; END IF;
        {RAISE};
    END $$""",
    f"""CREATE FUNCTION ledger_only_in_order() RETURNS trigger LANGUAGE plpgsql AS $$
    DECLARE low bigint; high bigint; total bigint;
    BEGIN
        SELECT min("index"), max("index"), count(*) INTO low, high, total FROM added;
        IF total > 0 AND (
            high - low + 1 <> total
            OR high <> (SELECT max("index") FROM ledger_entry)
            OR low <> coalesce((SELECT max("index") FROM ledger_entry WHERE "index" < low) + 1, 0)
        ) THEN {RAISE}; END IF;
        RETURN NULL;
    END $$""",  # noqa: S608
    """CREATE TRIGGER ledger_entry_in_order AFTER INSERT ON ledger_entry REFERENCING NEW TABLE AS added
        FOR EACH STATEMENT EXECUTE FUNCTION ledger_only_in_order()""",
    """CREATE TRIGGER ledger_entry_no_update BEFORE UPDATE ON ledger_entry
        FOR EACH ROW EXECUTE FUNCTION ledger_only_redaction()""",
    """CREATE TRIGGER ledger_entry_no_delete BEFORE DELETE OR TRUNCATE ON ledger_entry
        FOR EACH STATEMENT EXECUTE FUNCTION ledger_refuse()""",
    *(
        f"""CREATE TRIGGER {table}_no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON {table}
        FOR EACH STATEMENT EXECUTE FUNCTION ledger_refuse()"""
        for table in ("ledger_node", "ledger_checkpoint")
    ),
    # Payloads are compressed already.
    "ALTER TABLE ledger_entry ALTER COLUMN payload SET STORAGE EXTERNAL",
]


def create(apps: Any, schema_editor: Any) -> None:
    for statement in {"sqlite": SQLITE, "postgresql": POSTGRESQL}[schema_editor.connection.vendor]:
        schema_editor.execute(statement, None)


class Migration(migrations.Migration):
    dependencies = [("governance", "0001_initial")]
    operations = [migrations.RunPython(create)]
