"""Reconciling a figure in the admin."""

import hashlib

from django.core.files.uploadedfile import SimpleUploadedFile

from governance.current.models import Figure
from governance.current.refreshing import refresh
from governance.reconciling.tasks import compute_figure
from tests.support.pages import url_of, visit
from tests.support.quarters import CANCELLED, KEPT, reconciliation, set_steps
from tests.support.users import add_user

MARKUP = '<img src=x onerror="alert(1)">'
FINANCE = {"label": "Finance", "dataset": "erp.orders", "amount": "1350.50"}


def address():
    refresh()
    return f"/admin/figures/{Figure.objects.get().id}/reconciliation/"


def test_an_officer_reconciles_a_figure_and_an_owner_reads_it(home, quarter):
    officer, owner, base = add_user(home, "olga", "officer"), add_user(home, "otto", "owner"), address()
    erp, silver = (home.show(each)["id"] for each in ("erp.orders", "silver.orders"))
    assert f'href="{base}"' in visit(owner, base.removesuffix("reconciliation/")).html

    form = visit(officer, f"{base}steps/add/")
    assert "multipart/form-data" in form.html
    form = form.submit(label=MARKUP, dataset=erp, amount="1,350", file=SimpleUploadedFile("gl.csv", b"1350.50"))
    assert "can be read in two ways" in form.text
    form.submit(amount="1.350,50")
    form = visit(officer, f"{base}steps/add/").submit(label="Kept", dataset=silver, sql="DELETE FROM silver.orders")
    assert ("may not write" in form.text, form.fields["sql"]) == (True, "DELETE FROM silver.orders")
    form.submit(sql=KEPT["sql"])
    page = visit(officer, f"{base}steps/2/reasons/add/").submit(CANCELLED)
    assert "The reconciliation is incomplete." in page.text

    assert "waits for a worker" in page.submit().text
    compute_figure.apply((officer.api("GET", "/api/v1/figures/q1/reconciliation").json()["computation"]["id"],))
    visit(officer, f"{base}conclude/").submit(dataset=silver, text=f"Finance counts cancelled orders. {MARKUP}")

    page, dataset = visit(owner, base), visit(owner, url_of("silver.orders"))
    for told in (
        "reconciles exactly with the published value, given the reason “Cancelled orders” (\u2212100.15).",
        f"Supporting file gl.csv, not kept: SHA-256 {hashlib.sha256(b'1350.50').hexdigest()}",
        f"1. {MARKUP}",
    ):
        assert told in page.text
    assert all(f"cancelled orders. {MARKUP}" in each.text and "<img src=x" not in each.html for each in (page, dataset))
    assert not any(each in page.html for each in ("steps/", "compute/", "conclude/"))


def test_steps_reasons_and_tolerances_are_changed_moved_and_removed_with_a_reason(home, quarter):
    def steps(*keys):
        return [tuple(each[key] for key in keys) for each in reconciliation(home)["steps"]]

    supported = FINANCE | {"amount": "1350.500", "file_sha256": "0" * 64}
    set_steps(home, supported, FINANCE | {"label": "Second", "amount": "1250"})
    officer, base = add_user(home, "olga", "officer"), address()
    form = visit(officer, f"{base}steps/1/").submit(place=2)
    assert "so say why" in form.text
    form.submit(reason="It comes later")
    assert steps("label", "difference") == [("Second", None), ("Finance", "100.500"), ("As published", "-100.150")]
    assert reconciliation(home)["steps"][1]["value"]["file_sha256"] == "0" * 64

    visit(officer, f"{base}steps/2/").submit(amount="1250", reason="A slip")
    assert reconciliation(home)["steps"][1]["value"]["file_sha256"] == ""
    visit(officer, f"{base}published/reasons/add/").submit(label="Rounding", amount="0.35")
    assert steps("status")[-1] == ("explained",)
    visit(officer, f"{base}published/reasons/1/").submit(remove="on", reason="It is none")
    stale = visit(officer, f"{base}published/")
    visit(officer, f"{base}steps/1/").submit(remove="on", reason="Twice")
    stale.submit(tolerance="0.5", reason="Rounded", status=409).submit()
    assert steps("label", "status") == [("Finance", "start"), ("As published", "agrees")]
    for missing in ("steps/2/", "steps/0/", "steps/1/reasons/1/", "steps/9/reasons/add/"):
        visit(officer, base + missing, 404)
