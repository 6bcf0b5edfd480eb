"""What is done to real tables, as `custody sync` records it."""

import json
from datetime import UTC, datetime

import pytest
from pyiceberg.types import StringType

from tests.support.events import run, table
from tests.support.lakes import NAMESPACE, edit_metadata, metadata_file, rows
from tests.support.payloads import entries_in

ORDERS = "sales.orders"

pytestmark = pytest.mark.filterwarnings("ignore:Delete operation did not match")


def now():
    return datetime.now(UTC).isoformat()


def sync(home):
    """How many readings it added. A second one must add nothing."""
    before = len(entries_in(home, "iceberg.read"))
    home.run("sync")
    size = home.size()
    assert " read" not in home.run("sync").out
    assert home.size() == size
    return len(entries_in(home, "iceberg.read")) - before


def recorded(home, name=ORDERS):
    return {each["snapshot_id"]: each for each in home.show(name)["snapshots"]}


def head(source):
    return str(source.current_snapshot().snapshot_id)


def test_every_kind_of_write_is_recorded_as_pyiceberg_tells_it(home, any_lake):
    orders = any_lake.create(ORDERS, rows(1, 2))
    any_lake.create("sales.emea.untouched")
    assert sync(home) == 2
    orders.append(rows(3), snapshot_properties={"engine-name": "loader", "partitions.city=Bonn": "1"})
    appended = head(orders)
    orders.overwrite(rows(4, 5, 6))
    orders.delete("id = 4")
    orders.upsert(rows(6, 7).set_column(1, "amount", [[1, 2]]), join_cols=["id"])
    assert sync(home) == 1

    found = recorded(home)
    assert [(key, each["parent_id"], each["operation"]) for key, each in found.items()] == [
        (str(each.snapshot_id), each.parent_snapshot_id and str(each.parent_snapshot_id), each.summary.operation.value)
        for each in orders.snapshots()
    ]
    assert {each["operation"] for each in found.values()} == {"append", "delete", "overwrite"}
    assert [found[key]["summary"]["total-records"] for key in (appended, head(orders))] == ["3", "3"]
    assert found[appended]["summary"]["engine-name"] == "loader"
    assert not any(b"Bonn" in each.body for each in entries_in(home))

    before = now()
    with orders.update_schema() as change:
        change.add_column("note", StringType())
        change.rename_column("amount", "cents")
    assert sync(home) == 1
    columns = [[each["name"] for each in home.show(ORDERS, *at)["columns"]] for at in (("--at", before), ())]
    assert columns == [["id", "amount"], ["id", "cents", "note"]]

    orders.transaction().set_properties(comment="Nothing that we record").commit_transaction()
    assert sync(home) == 0

    orders.append(rows(8).rename_columns(["id", "cents"]))
    sync(home)
    changes = [each["schema_changes"] for each in recorded(home).values()]
    assert changes == [[]] * len(found) + [["renamed amount to cents", "added note"]]


def test_a_branch_and_a_tag_leave_the_table_as_it_is_and_a_rollback_moves_it_back(home, any_lake):
    orders = any_lake.create(ORDERS, rows(1))
    first = head(orders)
    orders.append(rows(2))
    second = head(orders)
    orders.manage_snapshots().create_tag(int(first), "q1").create_branch(int(second), "audit").commit()
    orders.append(rows(3), branch="audit")
    branched = str(orders.snapshot_by_name("audit").snapshot_id)
    sync(home)
    refs = {key: each["refs"] for key, each in recorded(home).items()}
    assert refs == {first: ["q1"], second: ["main"], branched: ["audit"]}
    assert home.show(ORDERS)["current_snapshot_id"] == second

    before = now()
    home.ingest(run("sum1", before, table(ORDERS, NAMESPACE), "gold", end=before))
    orders.manage_snapshots().rollback_to_snapshot(int(first)).commit()
    orders.manage_snapshots().remove_tag("q1").commit()
    assert sync(home) == 1
    assert [home.show(ORDERS, *at)["current_snapshot_id"] for at in (("--at", before), ())] == [second, first]
    assert recorded(home)[first]["refs"] == ["main"]
    evidence = home.evidence("gold")
    assert {each["snapshot_id"] for each in evidence.rows("versions", ORDERS)} == {first, second}
    assert evidence.raised("history-rewritten") == {ORDERS}


def test_the_record_outlives_expiry_and_older_files_tell_what_came_and_went_unseen(home, any_lake):
    orders = any_lake.create(ORDERS, rows(1))
    ids, read = [head(orders)], now()
    home.ingest(run("sum1", read, table(ORDERS, NAMESPACE), "gold", end=read))
    sync(home)
    assert home.evidence("gold").raised("snapshot-expired") == set()
    for number in (2, 3):
        orders.append(rows(number))
        ids.append(head(orders))
    orders.maintenance.expire_snapshots().by_ids(list(map(int, ids[:2]))).commit()
    assert len(orders.snapshots()) == 1

    assert sync(home) == 1
    assert [(key, each["parent_id"], each["expired"]) for key, each in recorded(home).items()] == [
        (ids[0], None, True),
        (ids[1], ids[0], True),
        (ids[2], ids[1], False),
    ]
    assert ids[0] in home.evidence("gold").finding("snapshot-expired", ORDERS)["details"][0]


def test_snapshots_that_may_have_been_missed_are_owned_up_to(home, lake):
    orders = lake.create(ORDERS, rows(1))
    first = head(orders)
    orders.append(rows(2))
    orders.maintenance.expire_snapshots().by_id(int(first)).commit()
    for each in set(metadata_file(orders).parent.glob("*.json")) - {metadata_file(orders)}:
        each.unlink()
    assert "snapshots that expired meanwhile may be missing" in home.run("sync").out
    assert list(recorded(home)) == [head(orders)]


def test_a_renamed_table_keeps_its_history_and_its_old_name_starts_another(home, any_lake):
    old = any_lake.create(ORDERS, rows(1))
    sync(home)
    read = now()
    home.ingest(run("sum1", read, table(ORDERS, NAMESPACE), "gold", end=read))
    any_lake.catalog.rename_table(ORDERS, "sales.archive")
    new = any_lake.create(ORDERS, rows(2))

    assert "Renamed from 'sales.orders'" in home.run("sync").out
    assert sync(home) == 0
    assert (list(recorded(home, "sales.archive")), list(recorded(home))) == ([head(old)], [head(new)])
    evidence = home.evidence("gold")
    assert [each["snapshot_id"] for each in evidence.rows("versions", "sales.archive")] == [head(old)]
    assert [each["dropped"] for each in evidence["tables"]] == [False]


def test_two_tables_that_swap_names_keep_their_own_histories(home, lake):
    one, other = lake.create("sales.a", rows(1)), lake.create("sales.b", rows(2))
    sync(home)
    for names in ("a t", "b a", "t b"):
        lake.catalog.rename_table(*(f"sales.{each}" for each in names.split()))
    assert sync(home) == 2
    assert [list(recorded(home, each)) for each in ("sales.a", "sales.b")] == [[head(other)], [head(one)]]


@pytest.mark.parametrize("is_drop_seen", [True, False])
def test_a_table_that_is_dropped_and_made_again_is_another_table(home, any_lake, is_drop_seen):
    old = any_lake.create(ORDERS, rows(1))
    sync(home)
    any_lake.catalog.drop_table(ORDERS)
    if is_drop_seen:
        assert sync(home) == 1
        assert home.show(ORDERS)["current_snapshot_id"] is None
    new = any_lake.create(ORDERS, rows(2))
    sync(home)

    shown = home.show(ORDERS)
    assert [(each["uuid"], each["dropped"]) for each in shown["tables"]] == [
        (str(old.metadata.table_uuid), True),
        (str(new.metadata.table_uuid), False),
    ]
    assert (list(recorded(home)), shown["current_snapshot_id"]) == ([head(old), head(new)], head(new))
    assert [each["snapshot_id"] for each in home.evidence(ORDERS)["versions"]] == [head(new)]
    home.run("ledger", "verify", "--facts")


def test_formats_1_to_3_are_read_and_a_file_imported_afterwards_adds_nothing(home, lake):
    first = lake.create("sales.v1", rows(1), properties={"format-version": "1"})
    third = lake.create("sales.v3", rows(1))

    def upgrade(document):
        document |= {"format-version": 3, "next-row-id": 1}
        document["schemas"][0]["fields"].append({"id": 3, "name": "raw", "required": False, "type": "variant"})

    edit_metadata(third, upgrade)
    states = json.loads(home.run("sync", "--json").out)[0]["tables"]
    assert [each["state"] for each in states] == ["read", "read"]
    for name, version, source in (("sales.v1", 1, first), ("sales.v3", 3, third)):
        shown = home.show(name)
        assert (shown["tables"][0]["format_version"], shown["current_snapshot_id"]) == (version, head(source))
        home.run("import", "iceberg", metadata_file(source), "--namespace", NAMESPACE, "--name", name)
    assert shown["columns"][-1]["type"] == "variant"
    assert len(entries_in(home, "iceberg.read")) == 2
