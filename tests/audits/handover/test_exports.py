import json
import re
from hashlib import sha256
from zipfile import ZipFile

from audits.handover.disclosure import disclosure
from audits.handover.exports import make_export
from audits.handover.models import Export
from audits.reports.models import Report
from governance.access.actors import command_actor
from governance.ledger.redaction import redact
from tests.support.events import NAMESPACE, owned_by, run, schema, table
from tests.support.handover import Recipient, fetched, sealed
from tests.support.office import tags
from tests.support.pages import visit
from tests.support.payloads import entries_in
from tests.support.pdfs import text_of


def test_the_command_writes_an_export_that_never_changes_and_releases_it(home, officer):
    home.ingest(run("load1", 1, "raw", "gold"))
    report = re.search(r"report (\S+),", home.run("report", "gold", "-o", first := home.path(".zip")).out)[1]
    home.run("ledger", "rotate-key")
    home.run("release", "export", report, "-o", second := home.path(".zip"))
    by_api = fetched(officer.api("GET", f"/api/v1/reports/{report}/export/download")).body
    assert first.read_bytes() == second.read_bytes() == by_api
    digest = sha256(by_api).hexdigest()
    assert [json.loads(each.body)["sha256"] for each in entries_in(home, "report.downloaded")] == [digest] * 3

    state = json.loads(home.run("release", "preview", report, "--json").out)
    with ZipFile(first) as archive:
        assert {e["name"]: e["size"] for e in state["files"]} == {e: len(archive.read(e)) for e in archive.namelist()}
    assert f"{len(by_api):,} bytes, SHA-256 {digest}" in home.run("release", "preview", report).out

    made = home.run("release", "create", report, "--to=The regulator", "--letter", letter := home.path(".pdf"))
    assert "The regulator" in text_of(letter)
    recipient = Recipient(made.out.strip())
    assert recipient.fetch().body == by_api
    assert "has replaced that key since" in recipient.page().text
    assert "the link for The regulator\texport" in home.run("release", "downloads", report).out.splitlines()[0]
    release, *cells = home.run("release", "list", report).out.strip().split("\t")
    assert (cells[:3], cells[-1]) == (["The regulator", "link", "live"], "1 download")
    home.run("release", "revoke", release)
    assert recipient.fetch().status_code == 410
    for arguments, cause in [
        (("revoke", report), "No release has"),
        (("list", release), "No report or pack has"),
        (("create", report, "--to=x", "--days=0"), "from 1 to 365"),
        (("create", report, "--auditor=x", "--days=2"), "only for a link"),
        (("create", report, "--to=x", "--letter", home.scratch / "no" / "letter.pdf"), "can't be written"),
        (("export", report, "-o", "export.tar"), "must end in .zip"),
    ]:
        assert cause in home.run("release", *arguments, status=2).err


def test_what_an_export_discloses_is_counted_from_its_evidence(home, officer):
    crm = table("crm", ownership=owned_by("ada@sales.example"), schema=schema("id", "phone"), tags=tags("pii", "phone"))
    ledger, gold = (table(each, ownership=owned_by("finance")) for each in ("books", "gold"))
    unquoted = {"sql": {"query": "call refresh() -- ask\nbob@finance.example"}}
    home.ingest(run("load1", 1, [crm, ledger], gold, job_facets=unquoted), run("plot1", 2, "gold", "board"))
    found = []
    for options in ((), ("--with-payloads",)):
        report = sealed(home, "gold", *options)
        state = json.loads(home.run("release", "preview", report, "--json").out)
        found.append({each["topic"]: each["examples"] for each in state["discloses"]})
        assert [each["count"] for each in state["discloses"]] == list(map(len, found[-1].values()))
    plain, full = found
    assert plain["other-datasets"] == [f"board in {NAMESPACE}: no owner", f"crm in {NAMESPACE}: ada@sales.example"]
    assert f"phone of crm in {NAMESPACE}" in plain["personal-columns"]
    assert {"ada@sales.example", "finance"} < set(plain["names"])
    assert (plain["payloads"], plain["code"], plain["contacts"]) == ([], [], ["ada@sales.example"])
    assert full["contacts"] == ["ada@sales.example", "bob@finance.example"]
    assert full["code"] == ["call refresh() -- ask[U+000A]bob@finance.example"]

    home.run("release", "export", report, "-o", archive := home.path(".zip"))
    with ZipFile(archive) as opened:
        (attached,) = (json.loads(opened.read(e)) for e in opened.namelist() if e.endswith("payloads.json"))
    redact(command_actor(), attached[-1]["index"], "Asked", [])
    page = visit(officer, f"/reports/{report}/release/").text
    assert f"{len(attached)} Ledger entries attached whole" in page
    assert "1 ledger entry has been redacted" in page


def test_a_failed_export_says_why_and_can_be_tried_again(home, officer, report):
    pdf, route = home.folder / "reports" / Report.objects.get().file, f"/api/v1/reports/{report}/export"
    content = pdf.read_bytes()
    pdf.write_bytes(content + b" ")
    assert (officer.api("GET", route).status_code, officer.api("POST", route).json()["status"]) == (404, "queued")
    assert officer.api("GET", f"{route}/download").status_code == 409
    make_export(str(Export.objects.get().id))
    page = visit(officer, f"/reports/{report}/release/")
    assert "has changed since it was made" in page.text
    pdf.write_bytes(content)
    assert "is being made" in page.submit(retry="").text
    for _ in range(2):
        make_export(str(Export.objects.get().id))
    assert officer.api("POST", route).json()["status"] == "done"
    assert len(list(pdf.parent.glob("*.zip"))) == 1


def test_a_signer_and_an_assignee_are_counted_by_name_and_not_by_id():
    finding = {
        "assignment": {"party": "0f3a", "name": "Assignee"},
        "response": {"by": "Responder (operating-system user)", "text": "Noted"},
    }
    evidence = {key: [] for key in ("datasets", "readers", "consumers", "measurements")}
    evidence |= {"subject": {"starts": [], "metric": None, "figure": None}, "findings": [finding]}
    issue = {"requested_by": "olga (user)", "sign_offs": [{"name": "Signer", "account": "olga (user)"}]}
    found = disclosure([{"evidence.json": json.dumps(evidence).encode(), "issue.json": json.dumps(issue).encode()}] * 2)
    assert {each.topic: each.examples for each in found if each.count} == {
        "names": ("Assignee", "Responder", "Signer", "olga"),
        "remarks": ("Noted",),
    }
