import json
import shutil

import pytest
from django.conf import settings

from tests.support.databases import scratch_database
from tests.support.events import event, pipeline


@pytest.mark.parametrize("lost", ["ledger-*.pem", "digest.key", "seal.pem"])
def test_a_node_that_lacks_a_key_refuses_to_write_and_makes_no_new_one(home, lost):
    home.ingest(pipeline())
    (path,) = (home.folder / "keys").glob(lost)
    path.unlink()
    events = home.file(json.dumps(event("late1", "COMPLETE", 9, "a", "b")))
    assert "won't write to the ledger" in home.spawn("ingest", events, status=1).err
    assert not list((home.folder / "keys").glob(lost))


def test_a_node_with_another_key_refuses_to_serve_but_can_still_read_and_verify(home):
    home.ingest(pipeline())
    (home.folder / "keys" / "digest.key").write_text("ab" * 32)
    assert "differ from the ledger's" in home.spawn("serve", "--port", "0", status=1).err
    assert "raw" in home.spawn("trace", "gold").out
    assert "6 entries" in home.spawn("ledger", "verify").out


def test_a_home_can_be_moved(home):
    home.ingest(pipeline())
    keys = home.keys()
    moved = str(shutil.move(home.folder, home.scratch / "elsewhere"))
    home.spawn("report", "gold", "-o", "moved.pdf", CUSTODY_HOME=moved)
    assert "Result: verified" in home.spawn("verify", "moved.pdf", "--key", keys).out


def test_reports_from_both_sides_of_a_rotation_verify_with_either_key_file(home):
    home.ingest(pipeline())
    old_keys, old_report = home.keys(), home.report("gold")
    home.run("ledger", "rotate-key")
    home.run("ledger", "rotate-key")
    new_keys, new_report = home.keys(), home.report("gold", "--ledger-size", "6")
    assert [each["retired_at"] for each in json.loads(new_keys.read_text())["ledger_keys"]] == [7, 8, None]
    assert len(list((home.folder / "keys").glob("ledger-*.pem"))) == 1
    for report in (old_report, new_report):
        for keys in (old_keys, new_keys):
            assert "Result: verified" in home.run("verify", report, "--key", keys).out
    home.run("ledger", "verify")


def test_the_key_file_holds_only_public_keys(home):
    printed = home.run("key").out
    keys = json.loads(printed)
    assert keys["format"] == "custody-keys/1"
    assert keys["ledger_keys"][0]["key"].startswith(keys["origin"] + "+")
    assert keys["seal_certificates"][0].startswith("-----BEGIN CERTIFICATE-----")
    assert "PRIVATE" not in printed


def test_a_lost_database_is_not_taken_for_a_new_home(home):
    with scratch_database(settings.POSTGRESQL) as url:
        (home.folder / "custody.sqlite3").unlink(missing_ok=True)
        assert "is not in this database" in home.spawn("ledger", "verify", status=1, DATABASE_URL=url).err


def test_a_copy_without_the_private_keys_can_be_exported_with_its_last_checkpoint(home):
    signed = home.run("ledger", "checkpoint").out
    home.ingest(pipeline())
    shutil.rmtree(home.folder / "keys")
    header, *entries = map(json.loads, home.spawn("ledger", "export").out.splitlines())
    assert (header["checkpoint"], len(entries)) == (signed, 6)


def test_an_export_cannot_overwrite_a_key(home):
    assert (
        "nothing is overwritten" in home.run("ledger", "export", "-o", home.folder / "keys" / "seal.pem", status=2).err
    )
