"""Each export goes both to `custody verify` and to the HTML verifier, in a real browser."""

import json
import re
import struct
import warnings
from base64 import b64decode, b64encode
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from hashlib import sha256
from io import BytesIO

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from django.test import Client

from audits.export.archive import build_export
from governance.ledger.format.checkpoint import Checkpoint
from governance.ledger.format.keys import Rotation
from governance.ledger.format.manifest import Listed, listing, manifest_text
from governance.ledger.format.note import Note
from governance.ledger.keyring import keyring_for
from governance.ledger.keys import rotation_notes
from governance.ledger.manifests import sign_manifest
from governance.ledger.models import Head
from tests.support.drafts import drafted, sign_off, work
from tests.support.events import pipeline, run, table
from tests.support.figures import define, pin, three_loads
from tests.support.forgeries import OF_OTHER_EVIDENCE
from tests.support.handover import fetched
from tests.support.pdfs import attached
from tests.support.users import add_user
from tests.support.verifier import Verifier, files_of, with_changed_workbook, zipped

FAILED = "Failed: don't rely on this export"


class Recipient:
    def __init__(self, home, browser):
        home.run("verifier", "-o", saved := home.path(".html"))
        self.home, self.verifier = home, Verifier(browser, saved)

    def in_browser(self, export, keys=None, fingerprint=""):
        return self.verifier.check(self.home.file(export, ".zip"), keys, fingerprint)

    def by_command(self, export, keys, status=0):
        arguments = ["verify", self.home.file(export, ".zip"), *["--key", keys] * bool(keys)]
        with ThreadPoolExecutor(1) as apart:  # from Playwright's event loop, in which no seal can be checked
            return apart.submit(self.home.run, *arguments, status=status).result().out

    def accepts(self, export, keys):
        verdict, printed = self.in_browser(export, keys), self.by_command(export, keys)
        assert verdict.title == "Verified", verdict.reason
        assert printed.splitlines()[-1].startswith("Result: verified.")
        return verdict.details, printed

    def refuses(self, export, keys, reason, by_command=None):
        verdict, printed = self.in_browser(export, keys), self.by_command(export, keys, status=1)
        assert verdict.title == FAILED
        assert reason in verdict.reason
        assert (by_command or reason) in printed.partition("FAILED")[2]
        assert "Subject" not in verdict.details + printed


@pytest.fixture
def recipient(request, home):
    """Ask for it once the reports are made: no PDF can be sealed while Playwright runs in this thread."""
    return lambda: Recipient(home, request.getfixturevalue("browser"))


def signed_again(files, sign=sign_manifest):
    """By someone who holds a ledger key."""
    kept = {name: content for name, content in files.items() if content is not None and name != "manifest.txt"}
    lines = listing({name: Listed.of(content) for name, content in kept.items()})
    return zipped([*kept.items(), ("manifest.txt", sign(lines))])


def signer(keyring, rotations=()):
    def sign(lines):
        text = manifest_text(keyring.public_key, list(rotations), lines)
        return str(Note(text).sign(keyring.origin, keyring.ledger_key))

    return sign


def patched(export, at, new):
    return export[:at] + new + export[at + len(new) :]


def test_a_pack_verifies_and_shows_its_subjects_as_text(home, recipient):
    name = "<img src=x onerror=alert(1)>\u202e"
    three_loads(home), define(home), pin(home, "--confirm"), home.ingest(run("load1", 1, "raw", table(name)))
    olga = add_user(home, "olga", "officer")
    sign_off(olga, state := drafted(olga, name), capacity="<i>CFO</i>", seal=True)
    work()
    signed = fetched(olga.api("GET", state["url"] + "/download")).body
    reports = [home.report("--figure", "march", "--with-payloads").read_bytes(), signed]
    export, keys, recipient = build_export(reports, sign_manifest), home.keys(), recipient()

    shown, printed = recipient.accepts(export, keys)
    for expected in ("412000.50 USD", "The figure march, of the metric revenue", "onerror=alert(1)>[U+202E]"):
        assert expected in shown
    for digest in map(sha256, (export, *reports)):
        assert digest.hexdigest() in shown
    assert re.search(r"high\t.*owner.*\tgold", shown)
    assert re.search(r"\d+ attached payloads matched", shown)
    assert "What was not checked\nThe seal inside each PDF." in shown
    assert recipient.verifier.page.locator("img").count() == 0
    assert printed.count("1. Seal: passed") == 2
    assert "Declared value: 412000.50 USD" in printed
    for said in (shown, printed):
        assert re.search(r"(?s)Signed off by:?\s[Nn]obody.*Signed off by:?\solga \(<i>CFO</i>\), as olga", said)
    unevaluated = [re.findall(r"\d+ of \d+ rules were not evaluated", each) for each in (shown, printed)]
    assert unevaluated[0] == unevaluated[1] != []
    cited = sum(attached(BytesIO(each), "issue.json")["entries_proved"] for each in reports)
    assert f"holds the {cited} cited entries" in shown

    assert recipient.in_browser(export).title == "Intact, signer not checked"
    assert "Result: intact, signer not checked." in recipient.by_command(export, None)
    fingerprint = keyring_for(Head.objects.get()).public_key.fingerprint
    as_typed = " ".join(re.findall("....", fingerprint.upper()))
    assert recipient.in_browser(export, fingerprint=as_typed).title == "Verified"
    assert recipient.in_browser(export, keys, fingerprint[:8] + "0" * 56).title == FAILED
    from_powershell = home.file(keys.read_text().replace("\n", "\r\n").encode("utf-16"), ".txt")
    assert recipient.in_browser(export, from_powershell).title == "Verified"
    recipient.verifier.page.get_by_label("Key fingerprint").fill("another")
    assert recipient.verifier.page.locator("main").inner_text().endswith("Check")

    for verdict, reason in (
        (recipient.in_browser(export, fingerprint=fingerprint[:8]), "64 characters"),
        (recipient.in_browser(export, home.file("{}", ".json")), "is not a Custody key file"),
        (recipient.in_browser(reports[0], keys), "This is a PDF"),
    ):
        assert verdict.title == "Not checked"
        assert reason in verdict.reason


def test_each_change_to_an_export_is_refused_by_name(home, recipient):
    home.ingest(pipeline())
    export = build_export([home.report("gold", "--with-payloads").read_bytes()], sign_manifest)
    files, keys, recipient = files_of(export), home.keys(), recipient()
    recipient.accepts(signed_again(files), keys)

    old, new = (sha256(each).hexdigest().encode() for each in (files["readme.txt"], b"x" * len(files["readme.txt"])))
    relisted = {"readme.txt": b"x" * len(files["readme.txt"]), "manifest.txt": files["manifest.txt"].replace(old, new)}
    with warnings.catch_warnings(action="ignore"):
        doubled = zipped([("workbook.xlsx", files["workbook.xlsx"]), *files.items()])
    directory = struct.unpack_from("<I", export, len(export) - 6)[0]
    padded = (
        export[:directory] + b"hidden" + patched(export, len(export) - 6, struct.pack("<I", directory + 6))[directory:]
    )
    changes = [
        (with_changed_workbook(export), "workbook.xlsx has been changed."),
        (zipped((files | {"readme.txt": files["readme.txt"].swapcase()}).items()), "readme.txt has been changed."),
        (patched(export, 2000, bytes([export[2000] ^ 1])), "report.pdf has been changed."),
        (zipped((files | {"tables/findings.csv": None}).items()), "tables/findings.csv is missing."),
        (zipped((files | {"verifier.html": b"<h1>Verified"}).items()), "verifier.html was added"),
        (doubled, "workbook.xlsx is in the ZIP more than once."),
        (export.replace(b"workbook.xlsx", b"workbook.xlsm", 1), "local header disagree about workbook.xlsx."),
        (padded, "not laid out as Custody writes one"),
        (export + b"more", "not laid out as Custody writes one"),
        (patched(export, directory + 38, struct.pack("<I", 0o120777 << 16)), "not laid out as Custody writes one"),
        (patched(export, directory + 24, struct.pack("<I", 2**31)), "unpacks to more than any export does"),
        (export[:-30], "cut short or damaged"),
        (zipped((files | {"manifest.txt": None}).items()), "has no manifest.txt"),
        (zipped((files | relisted).items()), "The manifest has been changed since it was signed."),
        (zipped((files | {"manifest.txt": files["evidence/checkpoint.txt"]}).items()), "The manifest is malformed"),
        (signed_again(files | {"report.pdf": None}), "The manifest lists no report."),
    ]
    for changed, reason in changes:
        recipient.refuses(changed, keys, reason)

    def forged(name, change):
        change(content := json.loads(files[name]))
        return name, json.dumps(content).encode()

    def move_a_byte_into_the_salt(payloads):
        salt, payload = b64decode(payloads[0]["salt"]), b64decode(payloads[0]["payload"])
        payloads[0].update(salt=b64encode(salt + payload[:1]).decode(), payload=b64encode(payload[1:]).decode())

    proofs, evidence, payloads, issue = (
        f"evidence/{each}.json" for each in ("proofs", "evidence", "payloads", "issue")
    )
    forgeries = [
        (forged(evidence, lambda each: each.update(findings=[])), "evidence.json was swapped"),
        (forged(issue, lambda each: each.update(sign_offs=[OF_OTHER_EVIDENCE])), "A sign-off is of other evidence"),
        (forged(proofs, lambda each: each["leaves"][1]["proof"].reverse()), "is not in the checkpoint's tree"),
        (forged(proofs, lambda each: each["leaves"].pop(0)), "cites entry 0, for which the report holds no proof"),
        (forged(evidence, lambda each: each["ledger"].update(size=99)), "about another checkpoint"),
        (forged(payloads, lambda each: each[1].update(payload="e30=")), "doesn't match its leaf"),
        (forged(payloads, move_a_byte_into_the_salt), "doesn't match its leaf"),
    ]
    for (name, content), reason in forgeries:
        recipient.refuses(signed_again(files | {name: content}), keys, reason, f"{name} is not what the sealed report")

    larger = {"evidence/checkpoint.txt": files["evidence/checkpoint.txt"].replace(b"\n", b"\n1", 1)}
    recipient.refuses(signed_again(files | larger), keys, "not signed by the pinned ledger key")
    unsealed = signed_again(files | {"report.pdf": files["report.pdf"] + b"\n% more"})
    assert "1. Seal: FAILED" in recipient.by_command(unsealed, keys, status=1)


def test_a_key_signs_exports_only_while_it_may(home, recipient):
    home.ingest(pipeline())
    early, first_keys, retired = home.report("gold").read_bytes(), home.keys(), keyring_for(Head.objects.get())
    before = build_export([early], sign_manifest)
    home.run("ledger", "rotate-key")
    after = build_export([early], sign_manifest)
    late = files_of(build_export([home.report("gold").read_bytes()], sign_manifest))
    current, keys, recipient = keyring_for(Head.objects.get()), home.keys(), recipient()

    assert all("has since been retired" in each for each in recipient.accepts(before, keys))
    for pinned, keyring in ((first_keys, retired), (keys, current)):
        assert not any("retired" in each for each in recipient.accepts(after, pinned))
        assert recipient.in_browser(after, fingerprint=keyring.public_key.fingerprint).title == "Verified"

    recipient.refuses(signed_again(late, signer(retired)), keys, "a key that was retired at entry")
    recipient.refuses(signed_again(late, signer(retired, rotation_notes())), first_keys, "that it lists as retired")
    recipient.refuses(signed_again(late, signer(retired)), first_keys, "not signed by the pinned ledger key")
    stranger = replace(current, ledger_key=Ed25519PrivateKey.generate())
    recipient.refuses(signed_again(late, signer(stranger)), keys, "another key than the pinned one")
    fork = Note(Rotation(1, retired.public_key, stranger.public_key).text).sign(current.origin, stranger.ledger_key)
    recipient.refuses(signed_again(late, signer(stranger, [str(fork)])), first_keys, "not signed by both")
    fork = fork.sign(current.origin, retired.ledger_key)
    recipient.refuses(signed_again(late, signer(stranger, [str(fork)])), keys, "another key than the pinned one")


def test_a_manifest_is_neither_a_checkpoint_nor_a_rotation(home):
    note = sign_manifest(f"file {'0' * 64} 1 report.pdf\n")
    with pytest.raises(ValueError, match="not a checkpoint"):
        Checkpoint.parse(Note.parse(note).text)
    with pytest.raises(ValueError, match="not a key rotation"):
        Rotation.read(note)
    for text in (Note.parse(home.run("ledger", "checkpoint").out).text, f"file {'0' * 64} 1 ../report.pdf\n"):
        with pytest.raises(ValueError, match="not a list of files"):
            sign_manifest(text)


def test_anyone_may_download_the_verifier_which_can_send_nothing(home, browser):
    response = Client().get("/verifier.html")
    home.run("verifier", "-o", saved := home.path(".html"))
    assert response.content == saved.read_bytes()
    assert response.headers["Content-Disposition"] == 'attachment; filename="verifier.html"'
    verifier = Verifier(browser, saved)
    assert verifier.page.evaluate("fetch('data:,x').then(() => 'allowed', () => 'blocked')") == "blocked"
    assert "default-src 'none'" in " ".join(verifier.complaints)
