"""A recipient or an auditor can reach nothing but what was released to them."""

import json
import re
from io import BytesIO
from itertools import product
from zipfile import ZipFile

from django.test import Client

from audits.handover.models import Export, Release
from audits.reports.packs import Order, ReportSubject, request_pack
from audits.reports.tasks import see_through
from governance.access.actors import command_actor
from governance.access.permissions import Permission
from governance.access.routes import rule_of
from governance.chain.cut import Cut
from tests.support.events import run
from tests.support.handover import Recipient, fetched, link_to
from tests.support.pages import visit
from tests.support.payloads import entries_in
from tests.support.routes import all_routes
from tests.support.users import add_user

_UUID = re.compile(r"0{8}-[0-9-]+")


def pack_of(*names, finish=True):
    order = Order("Zebra pack", [ReportSubject(name=each) for each in names], needs_sign_off=False)
    pack = request_pack(command_actor(), order, Cut.of(None, None))
    for report in pack.reports.all() if finish else ():
        see_through(report)
    return pack


def give(officer, parcel, auditor, under="reports"):
    return officer.api("POST", f"/api/v1/{under}/{parcel}/releases", {"auditor": auditor.name}).json()["release"]["id"]


def doors_to(user, report):
    """The statuses of its page and its files in the site and the API, and whether each lists it."""
    answers = [user.client.get(f"/reports/{report}/{end}") for end in ("", "download/")]
    answers += [user.api("GET", f"/api/v1/reports/{report}{end}") for end in ("", "/download", "/export/download")]
    lists = [user.client.get("/reports/"), user.api("GET", "/api/v1/reports")]
    return {fetched(each).status_code for each in answers}, {report in each.text for each in lists}


def test_an_auditor_has_a_report_only_while_it_is_released_to_them(home, officer, report):
    aud, shut, opened = add_user(home, "aud", "auditor"), ({404}, {False}), ({200}, {True})
    assert doors_to(aud, report) == shut
    (release,) = {give(officer, report, aud) for _ in range(2)}
    assert doors_to(aud, report) == opened
    page = f"/received/mine/{release}/"
    assert page in visit(aud, f"/reports/{report}/").html
    assert "How to check it" in visit(aud, page).text
    assert fetched(aud.client.post(page, {"file": "letter"})).body.startswith(b"%PDF")

    ended = officer.api("POST", f"/api/v1/reports/{report}/withdrawals", {"auditor": "aud"}).json()
    assert (ended["state"], ended["revoked_by"], ended["downloads"]) == ("revoked", "olga", 4)
    assert (doors_to(aud, report), aud.client.post(page, {"file": "export"}).status_code) == (shut, 404)
    (entry,) = entries_in(home, "report.released")
    assert (entry.actor, json.loads(entry.body)["auditor"]) == (officer.actor, aud.actor)
    log = officer.api("GET", f"/api/v1/reports/{report}/downloads?limit=2").json()
    assert (log["count"], [(e["who"], e["file"]) for e in log["results"]]) == (
        4,
        [("aud", "letter"), ("aud", "export")],
    )

    assert "They have not been told" in officer.client.post(f"/reports/{report}/release/", {"auditor": "aud"}).text
    assert give(officer, report, aud) != release
    assert doors_to(aud, report) == opened
    home.run("user", "change", "olga", "--role=auditor")
    assert doors_to(officer, report) == shut


def test_no_route_gives_an_auditor_or_a_recipient_what_is_anothers(home, officer):
    home.ingest(run("load1", 1, "raw", "gold"), run("hide1", 1, "zebra_source", "zebra_table"))
    aud, rival = add_user(home, "aud", "auditor"), add_user(home, "zebra_rival", "auditor")
    pack = pack_of("gold", "zebra_table")
    own, other = (str(each.id) for each in pack.reports.order_by("requested_at"))
    mine, recipient = give(officer, own, aud), Recipient(link_to(officer, own)["url"])
    give(officer, pack.id, rival, "packs")
    give(officer, own, rival)
    link_to(officer, other, recipient="Zebra office")
    theirs = Release.objects.exclude(id__in=[mine, recipient.url.split("/")[2]]).values_list("id", flat=True)
    ids = [other, pack.id, *Export.objects.values_list("id", flat=True), *theirs]
    program = Client(headers={"Authorization": f"Bearer {aud.token}"})
    guesser = Client(headers={"Authorization": f"Bearer {recipient.key}"})

    leaks = []
    # test_routes.py shows that every other route turns them away by its rule, whatever the id.
    lets_in = {None, Permission.FETCH_REPORT, Permission.OWN_ACCOUNT}
    routes = [each for each in all_routes() if lets_in & set(rule_of(each.view))]
    assert {"/received/*/", "/reports/*/download/", "/api/v1/packs/*/export/letter"} < {each.shape for each in routes}
    for route in (each for each in routes if each.shape not in ("/admin/logout/", "/api/v1/openapi.json")):
        for client in (program, guesser) if route.is_api else (aud.client, recipient.client):
            for path, method in product({_UUID.sub(str(each), route.path) for each in ids}, ("get", "post")):
                is_form = method == "post" and not route.is_api
                answer = fetched(getattr(client, method)(path, {"file": "export"} if is_form else None))
                to_sign_in = answer.get("Location", "").startswith("/admin/login/")
                is_theirs = path != route.path and answer.status_code < 400 and not to_sign_in
                if is_theirs or answer.status_code >= 500 or re.search(rb"(?i)zebra", answer.body):
                    leaks.append(f"{method} {route.shape}: {answer.status_code}")
    for client, page in ((aud.client, f"/received/mine/{mine}/"), (recipient.client, recipient.url)):
        assert {client.post(page, {"file": each}).status_code for each in (*ids, "../keys", "")} == {400}
    own_pages = [recipient.page(), aud.api("GET", f"/api/v1/reports/{own}")]
    own_pages += [aud.client.get(each) for each in (f"/reports/{own}/", f"/received/mine/{mine}/")]
    assert [e.wsgi_request.path for e in own_pages if re.search(f"(?i)zebra|{other}", e.text)] == []
    assert (leaks, entries_in(home, "report.downloaded"), entries_in(home, "release.revoked")) == ([], [], [])


def test_a_pack_is_released_whole_once_all_of_it_is_sealed(home, officer):
    home.ingest(run("load1", 1, "raw", "gold"))
    aud, pack = add_user(home, "aud", "auditor"), pack_of("raw", "gold", finish=False)
    first, second = pack.reports.order_by("requested_at")
    see_through(first)
    assert "1 report still to be sealed" in visit(officer, f"/reports/packs/{pack.id}/release/", 409).text
    see_through(second)

    recipient = Recipient(link_to(officer, pack.id, "packs")["url"])
    assert all(str(each.id) in recipient.page().text for each in (first, second))
    archive = ZipFile(BytesIO(recipient.fetch().body))
    assert recipient.fetch(second.id).body == archive.read("02-gold/report.pdf")
    assert "2 sealed reports" in visit(officer, f"/reports/packs/{pack.id}/release/").text
    assert "The regulator" in visit(officer, f"/reports/packs/{pack.id}/").text
    assert "with the whole pack" in visit(officer, f"/reports/{first.id}/").text
    logs = [
        officer.api("GET", f"/api/v1/{each}/downloads").json() for each in (f"packs/{pack.id}", f"reports/{first.id}")
    ]
    assert [[each["file"] for each in log["results"]] for log in logs] == [["report", "export"], ["export"]]

    give(officer, pack.id, aud, "packs")
    assert aud.api("GET", "/api/v1/reports").json()["count"] == 2
    assert fetched(aud.api("GET", f"/api/v1/packs/{pack.id}/export/letter")).body.startswith(b"%PDF")
    assert "part of a pack" in officer.api("POST", f"/api/v1/reports/{first.id}/withdrawals", {"auditor": "aud"}).text
    officer.api("POST", f"/api/v1/packs/{pack.id}/withdrawals", {"auditor": "aud"})
    assert aud.api("GET", "/api/v1/reports").json()["count"] == 0
