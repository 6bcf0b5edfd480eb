import json
import logging
import re
from datetime import timedelta
from hashlib import sha256
from io import BytesIO
from zipfile import ZipFile

from django.db import connection
from django.test import Client
from django.utils import timezone

from audits.handover import fetching
from audits.handover.exports import make_export
from audits.handover.models import Export, Release
from governance.ledger.storage import ledger_size
from governance.site.environment import MailServer
from tests.support.events import run
from tests.support.handover import Recipient, fetched, link_to, sealed
from tests.support.mailboxes import free_port, mail_server
from tests.support.pages import Page, visit
from tests.support.payloads import entries_in
from tests.support.pdfs import text_of
from tests.support.users import add_user

ODD = '=cmd|"<script>alert(1)</script>'


def bodies(home, kind):
    return [json.loads(each.body) for each in entries_in(home, kind)]


def later(monkeypatch, **time):
    moment = timezone.now() + timedelta(**time)
    monkeypatch.setattr(timezone, "now", lambda: moment)


def mail_through(settings, port):
    settings.CUSTODY_MAIL = MailServer("smtp", "127.0.0.1", port, "", "", "custody@example.com")


def test_an_officer_releases_by_a_link_sees_what_was_fetched_and_revokes_it(home, officer, report, caplog):
    caplog.set_level(logging.DEBUG)
    assert "released to nobody" in visit(officer, f"/reports/{report}/").text
    page = f"/reports/{report}/release/"
    assert "is being made" in visit(officer, page).text
    make_export(str(Export.objects.get().id))
    form = {"once": visit(officer, page).fields["once"], "recipient": "The regulator", "days": 3}
    done = Page(officer.client, officer.client.post(page, form | {"email": "desk@regulator.example"}))
    assert "No mail server is set" in done.text
    assert "has been made already" in officer.client.post(page, form).text

    size, recipient = ledger_size(), Recipient(re.search(r"http\S+key=\w+", done.text)[0])
    shown = recipient.page()
    assert (recipient.opened["Referrer-Policy"], recipient.key in recipient.url + shown.text) == ("no-referrer", False)
    assert recipient.client.get(f"{recipient.url}?file=export").text.count("has not been superseded") == 1
    assert ledger_size() == size

    archive, pdf, letter = (recipient.fetch(each).body for each in ("export", report, "letter"))
    digests = [sha256(each).hexdigest() for each in (archive, pdf, letter)]
    assert ZipFile(BytesIO(archive)).read("report.pdf") == pdf
    fingerprint = home.run("key").err.split(": ")[1].strip()
    assert all(each in shown.text for each in (*digests[:2], fingerprint))
    assert all(each in text_of(home.file(letter, ".pdf")) for each in (digests[0], "The regulator", fingerprint))

    (released,) = bodies(home, "report.released")
    assert (released["export_sha256"], released["reports"][report], released["letter_sha256"]) == tuple(digests)
    downloads = entries_in(home, "report.downloaded")
    assert [(e.actor, json.loads(e.body)["sha256"]) for e in downloads] == [(released["link"], e) for e in digests]
    home.run("rebuild")
    log = visit(officer, f"/handover/{report}/downloads/").text
    assert re.findall(r"The link for The regulator .*? (\w{64})", log) == digests[::-1]

    for _ in range(2):
        after = Page(officer.client, officer.client.post(f"/handover/{released['release']}/revoke/", follow=True))
    assert re.search("The regulator .* Revoked .* 3 downloads", after.text)
    assert bodies(home, "release.revoked") == [{"release": released["release"], "export_sha256": digests[0]}]
    again = Recipient(f"/received/?key={recipient.key}")
    assert [each.status_code for each in (recipient.page(), recipient.fetch(), again.page())] == [410] * 3
    assert len(entries_in(home, "report.downloaded")) == 3

    ledger = b"".join(each.body for each in entries_in(home)).decode()
    assert "desk@" not in ledger
    with connection.cursor() as cursor:
        cursor.execute("SELECT * FROM audit_release")
        assert recipient.key not in ledger + caplog.text + repr(cursor.fetchall())
    home.run("ledger", "verify")


def test_a_link_expires_and_has_only_so_many_downloads(home, officer, report, monkeypatch):
    monkeypatch.setattr(fetching, "DOWNLOADS_AN_HOUR", 2)
    monkeypatch.setattr(fetching, "DOWNLOADS_IN_ALL", 3)
    first, second = (Recipient(link_to(officer, report, days=2)["url"]) for _ in range(2))
    answers = [first.fetch("letter") for _ in range(3)]
    assert [each.status_code for each in answers] == [200, 200, 429]
    assert 3500 < int(answers[2]["Retry-After"]) <= 3600
    assert (first.page().status_code, second.fetch().status_code) == (200, 200)
    later(monkeypatch, hours=47, minutes=50)
    assert [first.fetch().status_code for _ in range(2)] == [200, 429]
    assert second.fetch().status_code == 200
    later(monkeypatch, minutes=10)
    again = Recipient(f"/received/?key={second.key}")
    assert [each.status_code for each in (second.page(), second.fetch(), again.page())] == [410] * 3
    assert len(entries_in(home, "report.downloaded")) == 5
    listed = officer.api("GET", f"/api/v1/reports/{report}/releases?limit=1&offset=1").json()
    assert (listed["count"], [(e["state"], e["downloads"]) for e in listed["results"]]) == (2, [("expired", 3)])


def test_a_notice_is_mailed_and_a_failure_leaves_the_link_with_the_officer(home, officer, report, settings, caplog):
    add_user(home, "aud", "auditor", email="aud@firm.example")
    with mail_server() as mailbox:
        mail_through(settings, mailbox.port)
        made = link_to(officer, report, email="desk@regulator.example")
        for _ in range(2):
            officer.api("POST", f"/api/v1/reports/{report}/releases", {"auditor": "aud"})
    assert (made["url"], [each["To"] for each in mailbox]) == (None, ["desk@regulator.example", "aud@firm.example"])
    link, login = (re.search(r"http\S+", each.get_content())[0] for each in mailbox)
    assert Recipient(link).fetch().status_code == 200
    assert login == f"http://127.0.0.1:8000/received/mine/{Release.objects.get(recipient='aud').id}/"

    mail_through(settings, free_port())
    made = link_to(officer, report, email="desk@regulator.example")
    assert "could not be sent" in made["release"]["mail_problem"]
    assert "could not be sent" in visit(officer, f"/reports/{report}/release/").text
    recipient = Recipient(made["url"])
    assert (recipient.page().status_code, recipient.key in caplog.text) == (200, False)


def test_other_peoples_text_stays_text_in_pages_mail_and_file_names(home, officer, settings):
    odd = settings.CUSTODY_ORGANISATION = f"{ODD}\r\nBcc: thief\u202e"
    home.ingest(run("load1", 1, [f"{odd}\x00raw"], [f"../{odd}"]))
    report = sealed(home, f"../{odd}", "--purpose", odd)
    with mail_server() as mailbox:
        mail_through(settings, mailbox.port)
        link_to(officer, report, recipient=f"{odd}\x00", email="desk@regulator.example")
    (mail,) = mailbox
    spelt = f"{ODD}[U+000D][U+000A]Bcc: thief[U+202E]"
    assert (mail["Bcc"], mail.get_content_type(), mail["Subject"].startswith(spelt)) == (None, "text/plain", True)
    assert mail.get_content().startswith(f"For: {spelt}[U+0000]")
    recipient = Recipient(re.search(r"http\S+", mail.get_content())[0])
    for file in ("export", "letter", report):
        disposition = recipient.fetch(file)["Content-Disposition"]
        assert re.fullmatch(r'attachment; filename="custody-[a-z0-9-]+\.(zip|pdf)"', disposition)
    paths = (f"/reports/{report}/", f"/reports/{report}/release/", f"/handover/{report}/downloads/")
    for page in (Page(recipient.client, recipient.page()), *(visit(officer, each) for each in paths)):
        assert spelt in page.text
        assert not re.search("<script>alert|\u202e|\x00", page.html)
    assert [line.split("\t")[1] for line in home.run("release", "list", report).out.splitlines()] == [
        f"{spelt}[U+0000]"
    ]


def test_a_recipient_is_told_of_a_successor_and_gets_no_changed_file(home, officer, report):
    recipient = Recipient(link_to(officer, report)["url"])
    successor = sealed(home, "gold", "--supersedes", report)
    assert re.search(f"was superseded on .*, by report {successor}", recipient.page().text)
    assert "has been superseded" in visit(officer, f"/reports/{report}/release/").text
    assert recipient.fetch(successor).status_code == 400

    stored, size = home.folder / "reports" / Export.objects.get().file, ledger_size()
    stored.write_bytes(stored.read_bytes() + b" ")
    assert b"has changed since it was made" in recipient.fetch().body
    stored.unlink()
    assert (
        b"be read"
        in fetched(officer.client.post(f"/handover/{Export.objects.get().id}/file/", {"file": "export"})).body
    )
    assert ledger_size() == size


def test_what_cannot_be_released_is_refused_with_the_cause(home, officer, report):
    waiting = officer.api("POST", "/api/v1/reports", {"subject": "gold"}).json()["id"]
    evidence, size = (
        re.search(r"report (\S+),", home.run("report", "gold", "-o", home.path(".json")).out)[1],
        ledger_size(),
    )
    for path, body, status, cause in [
        (f"{waiting}/releases", {"recipient": "x"}, 409, "not sealed"),
        (f"{evidence}/export", {}, 409, "as JSON"),
        (f"{report}/releases", {}, 400, "either"),
        (f"{report}/releases", {"auditor": "olga"}, 400, "no active auditor"),
        (f"{report}/releases", {"auditor": "\x00"}, 400, "no active auditor"),
        (f"{report}/releases", {"auditor": "aud", "days": 3}, 400, "only for a link"),
        (f"{report}/releases", {"recipient": " "}, 400, "whom the link is for"),
        (f"{report}/releases", {"recipient": "Desk <desk@regulator.example>"}, 400, "goes in the ledger"),
        (f"{report}/releases", {"recipient": "x", "email": "a@b.example\nBcc: c@d.example"}, 400, "not an e-mail"),
        (f"{report}/releases", {"recipient": "x", "days": 366}, 400, "365"),
        (f"{report}/withdrawals", {"auditor": "aud"}, 400, "not released"),
        (f"{report}/withdrawals", {"release": report}, 404, "no release"),
    ]:
        answer = officer.api("POST", f"/api/v1/reports/{path}", body)
        assert (answer.status_code, cause in answer.json()["detail"]) == (status, True), answer.text
    assert "not sealed" in visit(officer, f"/reports/{waiting}/release/", 409).text
    for key in ("", "0" * 48, "%00", "%ff"):
        assert Client().get(f"/received/?key={key}", follow=True).status_code == 410
    astray = Client().get("/received/?key=abc", headers={"Host": "unknown.example"})
    assert (astray.status_code, astray["Referrer-Policy"]) == (400, "strict-origin")
    assert (ledger_size(), Release.objects.count()) == (size, 0)
