"""Step 5."""

import gzip
import json
import subprocess
import sys
from base64 import b64decode

import pytest

from audits.assembly import evidence as assembly
from audits.assembly import support
from audits.evidence.conclusions import cited_entries
from governance.access.actors import command_actor
from governance.ledger.models import Head
from governance.ledger.redaction import redact
from governance.lineage.names import Name
from tests.support import events as ol
from tests.support.findings import day, listed, waive
from tests.support.forgeries import edited, failure, resealed
from tests.support.histories import NAMES, random_history
from tests.support.office import caller
from tests.support.pdfs import attached, attachments_of

WATCHED = """
import sys
from governance.site.command import main

def watch(event, arguments):
    writes = event == "open" and arguments[2] & 3 and not str(arguments[0]).startswith("/dev/")
    if writes or event in ("socket.connect", "socket.getaddrinfo", "sqlite3.connect", "os.mkdir"):
        print("touched", event, arguments[0], file=sys.stderr)

sys.addaudithook(watch)
sys.exit(main(sys.argv[1:]))
"""


@pytest.fixture
def report(home):
    home.ingest(ol.pipeline())
    return home.report("gold", "--with-payloads")


def replayed(home, report, status=0):
    """The line of step 5."""
    path = home.file(report, ".pdf") if isinstance(report, bytes) else report
    out = home.run("verify", path, "--key", home.keys(), "--replay", status=status).out
    assert ("Result: verified" in out) == (status == 0)
    return out.splitlines()[3].removeprefix("5. Replay: ")


def uncited(home, *question):
    """The entries that a replay needs besides those cited. It must come to the same evidence."""
    evidence = json.loads(home.report(*question, ending=".json").read_bytes())
    found = support.support_for(evidence, cited_entries(evidence))
    assert found.problem is None
    return found.entries


def test_a_replay_touches_no_home_database_file_or_host(home, report):
    environment = home.environment | {"CUSTODY_HOME": "~nobody-at-all", "DATABASE_URL": "nonsense"}
    command = [sys.executable, "-B", "-c", WATCHED, "verify", report, "--key", home.keys(), "--replay"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, cwd=home.scratch)
    assert "5. Replay: passed. The same evidence and findings follow from the 6 attached entries.\n" in done.stdout
    assert (done.returncode, set(done.stderr.splitlines())) == (0, {"touched sqlite3.connect :memory:"})


def test_evidence_that_does_not_follow_from_its_entries_fails(home, report):
    forgeries = {
        'at `runs[0].state` it has "FAIL", and the entries give "COMPLETE"': lambda e: e["runs"][0].update(
            state="FAIL"
        ),
        "at `certified` it has true, and the entries give nothing": lambda e: e.update(certified=True),
        "at `ledger.recording_began`": lambda e: e["ledger"].update(recording_began="2020-01-01T00:00:00Z"),
        "the entries hold no such subject": lambda e: e["datasets"][0].update(name="platinum"),
    }
    for expected, edit in forgeries.items():
        forged = resealed(home, report, edited("evidence.json", edit)(attachments_of(report)))
        line = failure(home, forged, "--replay")
        assert line.startswith(f"5. Replay: FAILED. The evidence doesn't follow from its entries: {expected}")
    assert "Result: verified" in home.run("verify", home.file(forged, ".pdf"), "--key", home.keys()).out


def test_a_replay_that_cannot_run_is_not_checked(home, report):
    files = attachments_of(report)
    other_answer = edited("evidence.json", lambda e: e["findings"].clear())(files)
    cases = {
        "No payloads are attached.": {"payloads.json": None},
        "It was made by custody 0.0.0": edited("evidence.json", lambda e: e.update(engine="custody 0.0.0"))(files),
        "The payload of entry 5 is not attached": edited("payloads.json", lambda rows: rows.pop())(files),
        "The entries give another answer here, but the report was made with sqlglot 1.0": other_answer
        | edited("proofs.json", lambda proofs: proofs["replay"]["software"].update(sqlglot="1.0"))(files),
        "The replay could not run": edited("evidence.json", lambda e: e.pop("parameters"))(files),
    }
    for expected, changes in cases.items():
        assert replayed(home, resealed(home, report, changes), status=1).startswith(f"not checked. {expected}")


def test_a_report_that_its_issuer_could_not_replay_says_so_and_is_not_called_tampered_with(home, monkeypatch):
    home.ingest(ol.pipeline())
    serial, real = iter(range(999)), assembly.Policy
    monkeypatch.setattr(assembly, "Policy", lambda **fields: real(**fields | {"review_days": next(serial)}))
    line = replayed(home, home.report("gold", "--with-payloads"), status=1)
    assert line.startswith("not checked. The report says that it can't be replayed")
    assert "`policy.review_days`" in line


def test_evidence_that_reads_anything_but_facts_cannot_be_replayed(home, report, monkeypatch):
    """This is what makes every replay test fail once the evidence draws on a table that the ledger doesn't fill."""
    monkeypatch.setattr(assembly.record, "refused_events", lambda size: Head.objects.count())
    assert "no such table: ledger_head" in replayed(home, report, status=1)


def test_only_what_is_needed_is_attached_besides_the_cited_entries(home):
    """Of three writes that may remain, the evidence counts all and cites the last."""
    home.ingest(
        *(ol.run(f"sum{n}", n, "silver", "gold") for n in range(1, 5)), ol.run("far1", 9, "silver", "elsewhere")
    )
    home.ingest(ol.run("last1", 10, "x", "y"))
    report = home.report("gold", "--with-payloads")
    extra = {each["index"] for each in attached(report, "payloads.json")} - cited_entries(
        attached(report, "evidence.json")
    )
    assert extra
    assert extra <= {2, 3, 4, 5}
    assert replayed(home, report).startswith("passed.")


def test_what_no_attached_entry_can_show_is_set_apart_and_said(home):
    home.ingest(ol.pipeline(), {"eventTime": "never"}, status=1)
    size = home.size()
    redact(command_actor(), 2, "a secret", [Name(ol.NAMESPACE, "silver").key])
    before, after = (home.report("gold", "--with-payloads", *cut) for cut in (("--ledger-size", size), ()))
    apart = "Not replayed, since no attached entry can show it: the count of events refused in the whole ledger (1)"
    assert replayed(home, before).endswith(f"{apart}; the redaction of 1 entry after this checkpoint.")
    assert replayed(home, after).endswith(f"{apart}.")


def test_the_evidence_cites_a_lookalike_a_rival_a_later_write_and_a_first_schema(home):
    place = ol.symlink("place", "LOCATION")
    schemas = ((1, "a"), (2, "a b"), (3, "a b c"))
    home.ingest(
        *(ol.dataset_event(time, ol.table("gold", schema=ol.schema(*names.split()))) for time, names in schemas),
        ol.run("sum1", 4, [ol.table("silver", symlinks=place)], "gold"),
        ol.run("clean1", 6, "raw", "silver"),
        ol.run("other1", 7, "GOLD", [ol.table("rival", symlinks=place)]),
        ol.run("last1", 10, "x", "y"),
    )
    assert uncited(home, "gold") == set()


def test_waivers_replay_and_bring_no_comment_with_them(home):
    home.ingest(ol.pipeline())
    home.run("finding", "watch", "gold")
    olga, omar, found = caller(home, "olga", "officer"), caller(home, "omar", "officer"), listed(home)
    standing, revoked = (found["no-owner", name]["id"] for name in ("silver", "gold"))
    waive(olga, omar, standing, until=day(2))
    omar.post(f"{waive(olga, omar, revoked)}/revoke", reason="Granted in error")
    olga.post(f"findings/{standing}/comments", 201, text="Between ourselves")
    report = home.report("gold", "--with-payloads")
    assert "waived" in {each["status"] for each in attached(report, "evidence.json")["findings"]}
    assert replayed(home, report).startswith("passed.")
    assert not any(b"ourselves" in b64decode(each["payload"]) for each in attached(report, "payloads.json"))
    assert uncited(home, "gold", "--at", day(5)) == set()


@pytest.mark.parametrize("name", ["dbt-default", "dbt-structured", "airflow"])
def test_real_events_replay(home, name):
    home.run("ingest", ol.DATA / f"{name}.jsonl.gz")
    events = [json.loads(line) for line in gzip.decompress((ol.DATA / f"{name}.jsonl.gz").read_bytes()).splitlines()]
    last = [each for event in events for each in event.get("outputs") or ()][-1]
    report = home.report(last["name"], "--namespace", last["namespace"], "--with-payloads")
    assert replayed(home, report).startswith("passed.")


@pytest.mark.parametrize("seed", range(2, 6))
def test_all_that_was_read_is_enough_for_any_history(home, seed, monkeypatch):
    monkeypatch.setattr(support, "NARROWING_SECONDS", 0)
    home.ingest(random_history(seed))
    for name in NAMES[1:3]:
        uncited(home, name, "--at", ol.hour(30))
