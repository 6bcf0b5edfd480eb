from hashlib import sha256
from io import BytesIO
from zipfile import ZipFile

from audits.export.archive import build_export
from audits.export.letter import cover_letter
from governance.ledger.manifests import sign_manifest
from tests.support.events import pipeline
from tests.support.pdfs import text_of


def test_the_letter_gives_the_digests(home):
    home.ingest(pipeline())
    report = home.report("gold").read_bytes()
    export = build_export([report], sign_manifest)
    assert ZipFile(BytesIO(export)).read("report.pdf") == report
    text = text_of(cover_letter(export, file_name="gold.zip"))
    assert sha256(export).hexdigest() in text
    assert sha256(report).hexdigest() in text
