"""A failure is shown as one. It stops no other table, and is never taken for a drop or an expiry."""

import json
import sys
import threading

from tests.support.lakes import Lake, edit_metadata, metadata_file, rows
from tests.support.rest_catalogs import failure

ORDERS = "sales.orders"


def states(home, status=1):
    (answer,) = json.loads(home.run("sync", "--json", status=status).out)
    return {each["identifier"][-1]: each["state"] for each in answer["tables"]}


def is_intact(home, name=ORDERS):
    shown = home.show(name)
    return [(each["expired"], each["dropped"]) for each in shown["snapshots"]] == [(False, False)]


def test_each_damaged_table_is_named_and_the_others_are_read(home, lake):
    damage = {
        "cut": lambda path: path.write_bytes(path.read_bytes()[:200]),
        "empty": lambda path: path.write_bytes(b""),
        "deep": lambda path: path.write_bytes(b"[" * 100_000),
        "gzip": lambda path: path.write_bytes(b"\x1f\x8b\x08 broken"),
        "headless": lambda path: path.write_text(json.dumps(json.loads(path.read_text()) | {"snapshots": []})),
        "missing": lambda path: path.unlink(),
    }
    tables = {name: lake.create(f"sales.{name}", rows(1)) for name in (*damage, "sound")}
    home.run("sync")
    saved = {}
    for name, each in tables.items():
        each.append(rows(2))
        path = metadata_file(each)
        saved[path] = path.read_bytes()
        damage.get(name, str)(path)

    assert states(home) == dict.fromkeys(damage, "corrupt") | {"missing": "unreachable", "sound": "read"}
    assert all(is_intact(home, f"sales.{name}") for name in damage)
    assert len(home.show("sales.sound")["snapshots"]) == 2

    for path, content in saved.items():
        path.write_bytes(content)
    assert states(home, 0) == dict.fromkeys(damage, "read") | {"sound": "unchanged"}


def test_no_outage_of_a_rest_catalog_is_a_drop(home, rest):
    rest.lake.create(ORDERS, rows(1))
    home.run("catalog", "change", "lake", "--property=timeout=1")
    home.run("sync")
    size, released = home.size(), threading.Event()
    unlisted, absent = {"/tables": (200, {"identifiers": []})}, failure(404, "NoSuchTableException")
    for answers in (
        {"/config": failure(503, "ServiceUnavailableException")},
        {"/namespaces": (200, {"namespaces": []})},
        {"/namespaces": failure(401, "NotAuthorizedException")},
        {"/tables": failure(500, "InternalServerError"), "/orders": absent},
        {"/tables": (404, "A proxy's page"), "/orders": (404, "A proxy's page")},
        {"/orders": absent},
        {"/orders": (200, "Please sign in")},
        {"/orders": released.wait},
        unlisted | {"/orders": failure(403, "ForbiddenException")},
    ):
        rest.answers = answers
        assert states(home) == {"orders": "unreachable"}, answers
        rest.answers = {}
        assert states(home, 0) == {"orders": "unchanged"}, answers
    released.set()
    rest.answers = unlisted
    assert states(home, 0) == {"orders": "unchanged"}
    assert home.size() == size


def test_no_outage_of_a_sql_catalog_or_change_of_its_settings_is_a_drop(home, lake):
    lake.create(ORDERS, rows(1))
    lake.create("hr.staff")
    home.run("sync")
    database = lake.folder / "catalog.db"
    content = database.read_bytes()
    for broken in (b"", b"not a database" * 100):
        database.write_bytes(broken)
        assert set(states(home).values()) == {"unreachable"}
    database.write_bytes(content)

    home.run("catalog", "change", "lake", "--only=hr")
    assert states(home, 0) == {"staff": "unchanged"}
    home.run("catalog", "change", "lake", "--all")
    assert states(home, 0) == {"staff": "unchanged", "orders": "unchanged"}

    other = Lake(lake.folder / "other")
    other.create("hr.wages")
    home.run("catalog", "change", "lake", f"--property=uri={other.properties['uri']}")
    home.run("catalog", "change", "lake", f"--property=warehouse={other.properties['warehouse']}")
    assert states(home, 0) == {"wages": "read"}
    assert is_intact(home)


def test_a_table_that_may_only_have_been_renamed_is_not_dropped(home, rest):
    rest.lake.create(ORDERS, rows(1))
    home.run("sync")
    rest.lake.catalog.rename_table(ORDERS, "sales.archive")
    rest.answers["/archive"] = failure(500, "InternalServerError")
    for _ in range(2):
        assert states(home) == {"orders": "unreachable", "archive": "unreachable"}
    assert is_intact(home)

    rest.answers = {}
    assert states(home, 0) == {"archive": "read"}
    assert is_intact(home, "sales.archive")


def test_a_table_that_moved_out_of_the_namespaces_that_are_read_is_not_dropped(home, lake):
    lake.create(ORDERS, rows(1))
    lake.create("sales.returns", rows(1))
    lake.create("archive.returns")
    home.run("catalog", "change", "lake", "--only=sales")
    home.run("sync")
    lake.catalog.rename_table(ORDERS, "archive.orders_2025")
    lake.catalog.drop_table("sales.returns")

    assert states(home, 0) == {"orders_2025": "read", "returns": "gone"}
    assert states(home, 0) == {"returns": "gone"}
    assert is_intact(home, "archive.orders_2025")
    assert "archive.returns" in home.run("show", "archive.returns", status=2).err


def test_one_catalog_that_is_down_stops_no_other(home, lake):
    lake.create(ORDERS, rows(1))
    home.run("catalog", "add", "down", f"--property=uri=sqlite:///{lake.folder}/none.db")
    done = home.run("sync", status=1)
    assert "lake: 1 read" in done.out
    assert "down: There is no database file" in done.err


def test_no_table_property_makes_a_sync_import_code(home, any_lake, tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("class Code: pass")
    monkeypatch.syspath_prepend(tmp_path)
    keys = ("py-io-impl", "io-impl", "s3.retry-strategy-impl", "write.py-location-provider.impl")
    orders = any_lake.create(ORDERS, rows(1))
    edit_metadata(orders, lambda document: document["properties"].update(dict.fromkeys(keys, "planted.Code")))

    assert states(home, 0) == {"orders": "read"}
    assert "planted" not in sys.modules


def test_a_table_leads_to_no_other_store_for_its_older_files(home, rest):
    orders = rest.lake.create(ORDERS, rows(1))
    older = [{"metadata-file": "s3://another/old.json", "timestamp-ms": 1}]
    edit_metadata(orders, lambda document: document.update({"metadata-log": older, "last-sequence-number": 2}))
    home.run("catalog", "change", "lake", f"--property=s3.endpoint={rest.uri}", "--property=s3.anonymous=true")

    assert "1 older metadata file went unread" in home.run("sync").out
    assert [path for path, _, _ in rest.requests if "another" in path] == []


def test_no_odd_value_in_one_table_stops_another(home, lake):
    def snapshot(**changes):
        return lambda document: document["snapshots"][0].update(changes)

    def whole(**changes):
        return lambda document: document.update({key.replace("_", "-"): value for key, value in changes.items()})

    oddities = [snapshot(**{"parent-snapshot-id": 10**30, "schema-id": 10**30}), snapshot(**{"timestamp-ms": 0})]
    oddities += [whole(last_updated_ms=each) for each in (0, 199_999_999_999_999)]
    oddities += [whole(table_uuid=None), whole(table_uuid=None), whole(location=""), whole(schemas=[])]
    for text in ("\ud800", "\x00", "file://[" + "x" * 100_000):
        oddities += [
            whole(location=text, table_uuid=text),
            whole(refs={text: {"snapshot-id": 1, "type": text}}),
            whole(schemas=[{"fields": [{"id": 1, "name": text, "type": text}]}]),
            whole(metadata_log=[{"metadata-file": text, "timestamp-ms": 1}], last_sequence_number=5),
            snapshot(summary={"operation": text, "total-records": text, "trino_user": text}),
        ]
    model = lake.create(ORDERS, rows(1))
    for number, change in enumerate(oddities):
        odd = lake.create(f"sales.odd{number}")
        own = {"table-uuid": str(odd.metadata.table_uuid), "location": odd.location()}
        metadata_file(odd).write_text(json.dumps(json.loads(metadata_file(model).read_bytes()) | own))
        edit_metadata(odd, change)

    assert set(states(home, 0).values()) == {"read"}
    assert set(states(home, 0).values()) == {"unchanged"}
    for number in range(len(oddities)):
        assert len(home.show(f"sales.odd{number}")["snapshots"]) == 1
    assert is_intact(home)
