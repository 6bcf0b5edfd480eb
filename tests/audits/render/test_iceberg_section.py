from tests.support.events import run
from tests.support.metadata import commit, import_table
from tests.support.pdfs import text_of


def schema(number, *columns):
    return {"schema-id": number, "fields": [{"id": n, "name": name, "type": kind} for n, name, kind in columns]}


def test_each_table_has_its_snapshots_schema_changes_and_rollbacks_and_a_long_history_keeps_the_unexplained(home):
    home.ingest(run("load1", 0, "crm", "orders", end=200), run("sum1", 201, "orders", "gold"))
    snapshots = [commit(n, n, run="load1") | {"schema-id": int(n > 158)} for n in range(1, 161)]
    snapshots[0] = commit(1, -1, trino_user="<b>kim") | {"schema-id": 0}
    schemas = [schema(0, (1, "id", "int"), (2, "note", "string")), schema(1, (1, "id", "long"), (3, "note", "string"))]
    log = [(-1, 1), *((n, n) for n in range(2, 161)), (300, 159)]
    import_table(home, "orders", *snapshots, log=log, schemas=schemas)

    section = text_of(home.report("gold")).rpartition("We read these from the tables")[2]
    assert "160 snapshots recorded" in section
    assert "1 unexplained" in section
    assert "No run or person accounts for it user <b>kim" in section
    assert "schema: dropped note, retyped id from int to long, added note" in section
    assert "Rolled back at 2026-03-13 12:00:00 UTC" in section
