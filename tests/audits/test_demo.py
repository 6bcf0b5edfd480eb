import re
import shlex

from tests.support.pdfs import pages_of
from tests.support.processes import Server, background


def test_the_demo_writes_and_verifies_a_report_and_its_suggestions_work(home):
    printed = home.spawn("demo").out
    folder = home.scratch / "custody-demo"
    page = pages_of(folder / "report.pdf")[0]
    assert "Result: verified" in printed
    assert "Example Outfitters Ltd (fictional)" in page
    assert all(
        each in page
        for each in ("did not pass: silver.orders", "failed: bronze.customers", "owner: treasury/fx_rates.csv")
    )
    assert home.size() == 1, "it must not touch the home or database that was set"
    suggestions = re.findall(r"manage\.py ((?:trace|report) .*)", printed)
    assert len(suggestions) == 4
    for each in suggestions:
        assert home.spawn(*shlex.split(each), CUSTODY_HOME=str(folder), DATABASE_URL="").out
    assert "0 events stored" in home.spawn("demo").out


def test_the_demo_refuses_a_folder_that_holds_something_else(home):
    assert "not the demo" in home.spawn("demo", "--dir", home.folder, status=1).err
    assert home.size() == 1


def test_the_demo_can_go_on_to_serve(home):
    log = home.path(".log")
    with background(home.environment, log, "demo", "--dir", home.path(""), "--serve", "--port", "0") as process:
        assert "Custody is running" in Server(process, log).request("GET", "/").text
