"""Step 4, and keys that change."""

import json
from dataclasses import replace

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from governance.ledger.format.note import Note
from governance.ledger.keyring import keyring_for
from governance.ledger.models import Head
from tests.support.events import pipeline, run
from tests.support.forgeries import edited, resealed
from tests.support.pdfs import attachments_of


def history(home, report, previous, *options, keys=None, status=0):
    """The line of step 4."""
    out = home.run("verify", report, "--key", keys or home.keys(), "--previous", previous, *options, status=status).out
    assert ("Result: verified" in out) == (status == 0)
    return out.splitlines()[3].removeprefix("4. History: ")


def checkpoint(home):
    return home.file(home.run("ledger", "checkpoint").out, ".txt")


def test_the_ledger_only_grew_since_an_earlier_report_or_checkpoint(home):
    home.ingest(pipeline())
    first = home.report("gold")
    held = checkpoint(home)
    home.ingest(run("sum2", 5, "silver", "gold"))
    second = home.report("gold")
    assert history(home, second, first) == "passed. The ledger only grew, from 6 entries to 9."
    assert history(home, first, second).startswith("passed. The other checkpoint is the later one")

    lacking = history(home, second, held, status=1)
    assert lacking.startswith("not checked. The report holds no proof")
    assert "`custody ledger prove 7 9`" in lacking
    proof = home.run("ledger", "prove", 7, 9).out
    assert proof == home.run("ledger", "prove", held, 9).out
    assert history(home, second, held, "--proof", home.file(proof)).endswith("from 7 entries to 9.")

    spoilt = json.loads(proof)
    spoilt["proof"].reverse()
    for wrong in (json.dumps(spoilt), home.run("ledger", "prove", 7).out):
        line = history(home, second, held, "--proof", home.file(wrong), status=1)
        assert line.startswith("not checked. The file given as --proof doesn't join")


def test_a_history_rewritten_and_signed_again_fails(homes):
    """Two copies of a home have the same keys, as has whoever rewrites a ledger."""
    honest = homes()
    honest.ingest(pipeline())
    held, first, keys = checkpoint(honest), honest.report("gold"), honest.keys()
    forger = homes()
    forger.ingest(run("clean1", 1, "other", "silver"), run("sum1", 2, "silver", "gold"))
    same_size = forger.report("gold")
    linked = forger.report("gold")
    forger.run("verify", linked, "--key", keys)

    rewritten = "FAILED. The ledger's history was rewritten and signed again: "
    assert history(forger, linked, first, keys=keys, status=1).startswith(f"{rewritten}entry ")
    for report in (same_size, linked):
        line = history(forger, report, held, keys=keys, status=1)
        assert line == f"{rewritten}the two checkpoints differ within the first 6 entries."
    assert "is not a checkpoint of this ledger" in forger.run("ledger", "prove", held, status=1).err
    assert f"4. History: {rewritten}" in forger.run("verify", linked, "--previous", first, status=1).out

    # With no key pinned, a stranger's report in this ledger's name still can't make an honest one fail.
    stranger = replace(keyring_for(Head.objects.get()), ledger_key=Ed25519PrivateKey.generate())
    files = attachments_of(linked)
    note = Note(Note.parse(files["checkpoint.txt"].decode()).text).sign(stranger.origin, stranger.ledger_key)
    changes = edited("proofs.json", lambda proofs: proofs.update(ledger_key=str(stranger.public_key)))(files)
    planted = forger.file(resealed(forger, linked, changes | {"checkpoint.txt": str(note).encode()}), ".pdf")
    said = forger.run("verify", first, "--previous", planted, status=1).out
    assert "4. History: not checked. The earlier report is not signed by any known key" in said


def test_a_report_from_before_a_key_rotation_still_verifies(home):
    home.ingest(pipeline())
    held, before, old_keys = checkpoint(home), home.report("gold"), home.keys()
    home.run("ledger", "rotate-key")
    after, new_keys = home.report("gold"), home.keys()
    assert old_keys.read_text() != new_keys.read_text()
    for keys in (old_keys, new_keys):
        assert "Result: verified" in home.run("verify", before, "--key", keys).out
        assert all(history(home, after, each, keys=keys).startswith("passed.") for each in (before, held))
    for report, previous in ((after, held), (after, before), (before, after)):
        assert "4. History: passed." in home.run("verify", report, "--previous", previous).out


def test_an_earlier_file_that_is_itself_unsound_says_nothing_against_the_report(home):
    home.ingest(pipeline())
    held, report = checkpoint(home).read_text(), home.report("gold")
    for content, reason in (
        (report.read_bytes() + b"\n", "The earlier report itself fails step 1."),
        (held.replace("\n6\n", "\n5\n"), "The earlier checkpoint is not signed"),
        (held.replace("custody/", "another/"), "The earlier checkpoint is another ledger's"),
    ):
        assert history(home, report, home.file(content), status=1).startswith(f"not checked. {reason}")
    assert "can't be used" in home.run("verify", report, "--previous", home.file("junk"), status=2).err
    assert (
        "is not a proof" in home.run("verify", report, "--previous", report, "--proof", home.file("{}"), status=2).err
    )
    assert "needs --previous" in home.run("verify", report, "--proof", report, status=2).err


@pytest.mark.parametrize(("given", "said"), [("0", "from 1 to"), ("99", "from 1 to"), ("a.pdf", "first page")])
def test_a_proof_needs_sizes_that_the_ledger_has_had(home, given, said):
    assert said in home.run("ledger", "prove", given, status=2).err
