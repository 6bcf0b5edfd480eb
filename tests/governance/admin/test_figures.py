import json

import pytest

from audits.reports.models import Report
from audits.reports.tasks import see_through
from governance.provenance.figures import metric_key
from tests.support.events import hour
from tests.support.figures import define, pin, three_loads
from tests.support.pages import url_of, visit
from tests.support.users import add_user

MARKUP = '<img src=x onerror="alert(1)">'
REVENUE = f"/admin/metrics/{metric_key('revenue')}/"
MARCH = {"name": "march", "value": "412.000,50", "period": "2026-Q1", "published_in": "Weekly report"}


@pytest.fixture
def officer(home):
    three_loads(home)
    return add_user(home, "olga", "officer")


def pin_field(page):
    (name,) = [each for each in page.fields if each.startswith("pin-")]
    return name


def test_an_officer_defines_a_metric_and_pins_a_figure_in_a_browser(home, officer, server, browser):
    page = officer.sign_in(browser, server)
    page.goto(url_of("gold"))
    page.get_by_role("link", name="Define a metric").click()
    typed = {"Business definition": "Paid orders.", "Unit": "USD", "Columns that give the value, row 1": "total"}
    for label, text in (typed | {"Name": "revenue", "Valid from": "2026-01-01", "Reason": "Agreed"}).items():
        page.get_by_label(label, exact=True).fill(text)
    page.get_by_label("Critical data element").check()
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Pin a figure").click()
    typed = {"Name": "march", "Value": "412,000.50", "Period": "2026-03", "Published in": "Weekly report"}
    for label, text in (typed | {"Published on": "2026-03-03"}).items():
        page.get_by_label(label, exact=True).fill(text)
    page.get_by_role("button", name="Show the versions").click()
    assert home.spawn("figure", "list").out == ""
    proposed = page.get_by_label("gold").locator("option:checked").inner_text()
    assert proposed == "run sum2 of 2026-03-02 06:10:00 UTC (current at publication)"
    page.get_by_role("button", name="Confirm and record").click()
    assert "412,000.50 USD" in page.inner_text("#content")
    page.get_by_role("link", name="Ask for a report").click()
    page.get_by_label("Make it").select_option("json")
    page.get_by_role("button", name="Make the report").click()
    with page.expect_download(timeout=90_000) as download:
        page.get_by_role("link", name="Download the JSON").click(timeout=90_000)
    evidence = json.loads(download.value.path().read_bytes())
    assert [each["run_id"] for each in evidence["runs"]] == ["sum2"]
    assert (evidence["subject"]["figure"]["value"], evidence["subject"]["metric"]["critical"]) == ("412000.50", True)


def test_no_version_is_pinned_that_the_officer_was_not_shown(home, officer):
    define(home)
    form, size = visit(officer, "/admin/figures/add/?metric=revenue"), home.size()
    assert "can be read in two ways" in form.submit(MARCH, value="412.000", published="2026-03-03").text
    form = form.submit(MARCH, published="2026-03-03")
    assert form.options[pin_field(form)] == ["", "version sum2", "version sum1", "unknown"]
    moved = form.submit(published="2026-03-04")
    assert "Nothing is recorded yet" in moved.text
    assert "It was written on the day of publication" in moved.text
    assert "Choose a version of 'gold'" in moved.submit().text
    assert home.size() == size
    page = moved.submit({pin_field(moved): "unknown"})
    assert "Unknown; inferred from the date of publication, though it was written on that day: run sum3" in page.text
    assert home.show("--figure=march")["value"] == "412000.50"


def test_a_correction_keeps_the_rest_and_the_second_of_two_is_told(home, officer):
    define(home)
    pin(home, "--pin=gold=sum1", "--value=0.125")
    url = f"/admin/figures/{home.show('--figure=march')['id']}/correct/"
    first, second = visit(officer, url), visit(officer, url)
    assert "This field is required" in first.submit(value="1,234.5").text
    first.submit(value="1,234.5", reason="A typing error")
    page = second.submit(title="March", reason="Clearer", status=409).submit()
    assert all(told in page.text for told in ("1,234.5 USD", "0.125 USD", "olga: A typing error", "Run sum1"))
    figure = home.show("--figure=march")
    assert [each["changes"] for each in figure["history"]] == [[], ["value"], ["title"]]
    assert figure["published"] == hour(50)


def test_only_its_owner_or_an_officer_redefines_a_metric_and_every_version_stays(home, officer):
    define(home)
    owner = add_user(home, "dana", "owner")
    assert "you can only read it" in visit(owner, REVENUE).text
    visit(owner, f"{REVENUE}define/", 403)
    assert "revenue" not in visit(owner, "/admin/metrics/?critical=yes").text
    visit(officer, f"{REVENUE}owner/").submit(party=owner.party, critical="on", reason="Theirs")
    assert "revenue - USD dana Yes" in visit(owner, "/admin/metrics/?critical=yes").text
    form = visit(owner, f"{REVENUE}define/")
    assert "Nothing changed" in form.submit(reason="None").text
    assert "no column 'totl'. Did you mean 'total'?" in form.submit({"columns-0": "totl"}, reason="Net").text
    assert "Row 2 names columns, but no dataset" in form.submit({"columns-1": "id"}, reason="Net").text
    page = form.submit({"dataset-1": "raw", "row_columns-1": "status\r\nid"}, formula="SUM(net)", reason="Net")
    assert all(told in page.text for told in ("SUM(total)", "Formula, datasets or columns", "rows by status, id"))
    assert "It has ended" in visit(owner, f"{REVENUE}withdraw/").submit(reason="Unused").text
    again = {"name": "Revenue", "definition": "Other", "dataset-0": "raw", "reason": "New"}
    assert "already a metric called 'revenue'" in visit(officer, "/admin/metrics/add/").submit(again).text


def test_text_stays_text_and_the_pages_outlive_a_rebuild(home, officer):
    odd = f"{MARKUP}\u202e"
    define(home, *(f"--{each}={odd}" for each in ("title", "definition", "formula", "unit")), "--dataset=gold")
    pin(home, *(f"--{each}={odd}" for each in ("title", "filters", "published-in", "reason")), "--confirm")
    home.run("rebuild")
    figure = f"/admin/figures/{home.show('--figure=march')['id']}/"
    for url in ("/admin/metrics/?q=IMG", "/admin/figures/?q=412000", REVENUE, figure):
        page = visit(officer, url)
        assert f"{MARKUP}[U+202E]" in page.text, url
        assert not any(each in page.html for each in ("<img src=x", "\u202e")), url
    page = visit(officer, "/reports/new/?kind=metric&subject=Revenue").submit(format="json", since="2026-03-01")
    assert "Report on revenue" in page.text
    assert see_through(Report.objects.get()).status == "done"
