"""The organisation's own certificate, and time stamps."""

import json
import random
import re
import shutil
import subprocess

import pytest
from asn1crypto import cms
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12

from audits.verify.steps import Verification
from tests.support.authorities import certified, key_bytes, receiver, root, rsa_key, stamping
from tests.support.events import pipeline
from tests.support.forgeries import failure
from tests.support.pdfs import text_of


@pytest.fixture
def own(home, settings):
    """It seals with a PKCS #12 file."""
    party, locked = certified("Example Ltd", root()), serialization.BestAvailableEncryption(b"open sesame")
    bundle = pkcs12.serialize_key_and_certificates(b"seal", *party, [root().certificate], locked)
    settings.CUSTODY_SEAL_FILES, settings.CUSTODY_SEAL_PASSWORD = [home.file(bundle, ".p12")], "open sesame"
    home.ingest(pipeline())
    return party


@pytest.fixture
def authority(settings):
    with receiver() as running:
        running.answer, settings.CUSTODY_TIME_STAMP_URL = stamping(), f"{running.url}/secret-path"
        yield running


def seal_line(home, report, *options, status=0):
    return home.run("verify", report, "--key", home.keys(), *options, status=status).out.splitlines()[0]


def container(document):
    start, end = map(int, re.search(rb"/ByteRange \[0 (\d+) (\d+)", document).groups())
    return start + 1, end - 1


def test_reports_under_every_certificate_so_far_verify_with_the_latest_key_file(home, own, settings):
    files, settings.CUSTODY_SEAL_FILES = settings.CUSTODY_SEAL_FILES, []
    first, old_keys = home.report("gold"), home.keys()
    settings.CUSTODY_SEAL_FILES = files
    assert json.loads(home.run("key").out)["seal_certificates"][1:] == [own.pem.decode()]
    second, renewed, third = home.report("gold"), certified("Example Ltd 2", root()), home.path(".pdf")
    home.spawn(
        *("report", "gold", "-o", third),
        CUSTODY_SEAL_CERTIFICATE=str(home.file(root().pem + renewed.pem)),
        CUSTODY_SEAL_KEY=str(home.file(key_bytes(renewed.key, b"word"))),
        CUSTODY_SEAL_PASSWORD="word",
    )
    settings.CUSTODY_SEAL_FILES = []
    for report in (first, second, third):
        assert seal_line(home, report).startswith("1. Seal: passed.")
    assert "get its key file again" in failure(home, second.read_bytes(), keys=old_keys)
    assert [each["leaf"].split("\n")[3] for each in home.export()[1]].count("ledger.seal-adopted") == 2
    assert "Its certificate is self-made" in text_of(first)
    text = text_of(second)
    assert "that of Example Ltd, issued by Example Root" in text
    assert "self-made" not in text
    assert "No outside time stamp" in text


def test_a_certificate_that_cannot_seal_fails_the_report_with_the_reason(home, settings):
    def both(**options):
        party = certified("Example Ltd", root(), **options)
        return party.pem + key_bytes(party.key)

    home.ingest(pipeline())
    sound = certified("Example Ltd", root())
    for content, reason in (
        (both(days=(-9, -2)), "it expired on"),
        (both(days=(2, 9)), "it is not valid until"),
        (both(use="key_encipherment"), "doesn't allow signing"),
        (both(key=ec.generate_private_key(ec.SECP256R1())), "only RSA keys of at least 2048 bits"),
        (both(key=rsa_key("short", 1024)), "only RSA keys of at least 2048 bits"),
        (sound.pem + key_bytes(root().key), "the private key is not the certificate's"),
        (sound.pem + key_bytes(sound.key, b"word"), "CUSTODY_SEAL_PASSWORD is wrong or missing"),
        (sound.pem, "it holds no private key"),
        (key_bytes(sound.key), "it holds no certificate"),
        (b"junk", "it is not PKCS #12 or PEM"),
    ):
        settings.CUSTODY_SEAL_FILES = [home.file(content)]
        assert reason in home.run("report", "gold", "-o", home.path(".pdf"), status=1).err
    keys = home.run("key")
    assert "No report can be sealed" in keys.err
    assert len(json.loads(keys.out)["seal_certificates"]) == 1


def test_a_time_stamp_says_when_and_whether_its_authority_was_checked(home, own, authority, settings):
    report, trusted = home.report("gold"), home.file(root().pem)
    assert [headers["Content-Type"] for _, headers, _ in authority] == ["application/timestamp-query"]
    assert re.search(
        r"in the name of Example Time says that the seal existed by \S+ \S+ UTC; that authority was not checked",
        seal_line(home, report),
    )
    assert "leads to the pinned authority" in seal_line(home, report, "--authority", trusted)
    other = home.file(certified("Example Root", key=rsa_key("leaf"), use="key_cert_sign").pem)
    line = seal_line(home, report, "--authority", other, status=1)
    assert line.startswith("1. Seal: not checked.")
    assert "doesn't lead to" in line
    text = text_of(report)
    assert "time-stamped (RFC 3161) by 127.0.0.1:" in text
    assert "secret-path" not in text
    assert "holds no certificates" in home.run("verify", report, "--authority", home.file("junk"), status=2).err
    settings.CUSTODY_TIME_STAMP_URL = ""
    assert "has no time stamp" in seal_line(home, home.report("gold"), "--authority", trusted, status=1)


def test_neither_the_chain_nor_the_stamp_can_be_changed_or_removed(home, own, authority):
    document, other = home.report("gold").read_bytes(), home.report("silver").read_bytes()
    start, end = container(document)

    def signature(source):
        return cms.ContentInfo.load(bytes.fromhex(source[slice(*container(source))].decode()))

    def fails(data):
        forged = document[:start] + data.hex().upper().encode().ljust(end - start, b"0") + document[end:]
        return next(Verification(forged, None).steps()).passed is False

    whole = signature(document).dump()
    assert not fails(whole)
    for stamp in (None, signature(other)["content"]["signer_infos"][0]["unsigned_attrs"]):
        changed = signature(document)
        changed["content"]["signer_infos"][0]["unsigned_attrs"] = stamp
        assert fails(changed.dump(force=True))
    for party in (own, root()):
        der = party.certificate.public_bytes(serialization.Encoding.DER)
        for place in random.Random(1).sample(range(whole.index(der), whole.index(der) + len(der)), 8):
            assert fails(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]), place


def test_an_authority_that_gives_no_stamp_fails_the_report_with_that_cause(home, authority):
    def refusal():
        error = home.run("report", "gold", "-o", home.path(".pdf"), status=1).err
        assert "gave no stamp, so nothing was sealed" in error
        assert "secret-path" not in error
        return error

    home.ingest(pipeline())
    size, honest = home.size(), authority.answer
    for answer, cause in (
        (lambda body: b"<html>", "not a valid"),
        (lambda body: honest(body)[:-4] + bytes(4), "not a valid"),
    ):
        authority.answer = answer
        assert cause in refusal()
    authority.status = 307
    assert "a redirect, which is not followed" in refusal()
    assert len(authority) == 3
    assert "report.issued" not in str(home.export()[1][size:])


def test_an_authority_that_is_down_fails_the_report(home, settings):
    with receiver() as gone:
        settings.CUSTODY_TIME_STAMP_URL = gone.url
    home.ingest(pipeline())
    assert "can't be reached: Connection refused" in home.run("report", "gold", "-o", home.path(".pdf"), status=1).err


@pytest.mark.skipif(not shutil.which("pdfsig"), reason="pdfsig is not installed")
def test_pdfsig_says_that_the_whole_of_a_stamped_report_is_signed(home, own, authority):
    said = subprocess.run(["pdfsig", "-nocert", home.report("gold")], capture_output=True, text=True).stdout
    assert "Total document signed" in said
    assert "Signature is Valid" in said
