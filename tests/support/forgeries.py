"""Reports that were tampered with, and what `custody verify` says of them."""

import json
from hashlib import sha256
from io import BytesIO

import msgspec
import pikepdf

from audits.evidence.attachments import Issue
from audits.render.pdf.packaging import attach, seal
from tests.support.pdfs import attachments_of

OF_OTHER_EVIDENCE = {
    "name": "Olga",
    "capacity": None,
    "account": "olga (user)",
    "signed_at": "2026-04-01T00:00:00Z",
    "statement": "I have read it.",
    "evidence_sha256": "0" * 64,
    "entry": 9,
}
"""A sign-off."""


def failure(home, document, *options, keys=None):
    """The line of the step that failed."""
    result = home.run("verify", home.file(document, ".pdf"), "--key", keys or home.keys(), *options, status=1)
    assert "Result:" not in result.out
    assert "Subject:" not in result.out
    return next(line for line in result.out.splitlines() if "FAILED" in line)


def resealed(home, report, changes=(), signer=None):
    """The report with other attachments, sealed again by someone who holds a seal key."""
    files = attachments_of(report) | dict(changes)
    if "issue.json" not in dict(changes):
        digest = sha256(files["evidence.json"]).hexdigest()
        files |= edited("issue.json", lambda issue: issue.update(evidence_sha256=digest))(files)
    blank, pages = pikepdf.new(), BytesIO()
    blank.add_blank_page()
    blank.docinfo.Trapped, blank.docinfo.Keywords = pikepdf.Name("/False"), ""
    blank.save(pages)
    key, keys = signer or ((home.folder / "keys" / "seal.pem").read_bytes(), json.loads(home.run("key").out))
    issue = msgspec.json.decode(files["issue.json"], type=Issue)
    return seal(
        attach(pages.getvalue(), {k: v for k, v in files.items() if v}, issue), key, keys["seal_certificates"][0]
    )


def replaced(name, old, new):
    return lambda files: {name: files[name].replace(old, new, 1)}


def edited(name, edit):
    def change(files):
        edit(document := json.loads(files[name]))
        return {name: json.dumps(document).encode()}

    return change
