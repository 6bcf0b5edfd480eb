"""A reconciliation in the figure's report."""

import re

import pyarrow as pa

from tests.support.changes import changes
from tests.support.pdfs import attached, pages_of, text_of
from tests.support.quarters import CANCELLED, KEPT, LOADED, ORDERS, SUMMED, Quarter, orders, publish, set_steps

MARKUP = '<img src="x"/><b>'


def status(evidence):
    return next(each["status"] for each in evidence["rules"] if each["rule"] == "unreconciled")


def code(commit):
    return {"job_facets": {"sourceCodeLocation": {"type": "git", "version": commit}}}


def test_a_join_that_repeats_rows_is_the_first_unexplained_step_and_its_commit_is_named(home, tmp_path):
    quarter, paid = Quarter(tmp_path / "lake"), orders(ORDERS[:2])
    quarter.refine(2, paid, **code("a1a1a1"))
    quarter.install(home)
    payments = pa.table({"id": [1, 2, 2], "card": ["x", "y", "z"]})
    quarter.write("pay1", "erp.payments", "bronze.payments", payments)
    for number, commit in ((3, "b2b2b2"), (4, "c3c3c3")):
        quarter.refine(number, paid.join(payments, "id").drop("card"), "bronze.orders bronze.payments", **code(commit))
    quarter.tell(home)
    publish(home, "again", "1500.60")

    def counted(step):
        return step | {
            "label": f"{step['label']}, counted",
            "unit": "rows",
            "sql": f"SELECT count(*) FROM {step['dataset']}",
        }

    fewer = {"label": "Cancelled", "sql": "SELECT -count(*) FROM bronze.orders WHERE status = 'cancelled'"}
    steps = LOADED, counted(LOADED), KEPT | {"reasons": [CANCELLED]}, counted(KEPT) | {"reasons": [fewer]}, SUMMED
    set_steps(home, *steps, figure="again")
    home.run("reconcile", "compute", "again")
    home.run("reconcile", "conclude", "again", "silver.orders", "Orders with two payments count twice.")

    report = home.report("--figure=again")
    evidence, (first, *rest) = attached(report, "evidence.json"), pages_of(report)
    found = evidence["reconciliation"]
    assert [each["unexplained"] for each in found["steps"]] == [None, None, "250.25", "1", "0.00", "0.00"]
    assert "without a reason is step 3, “Orders kept”" in first
    assert "its reasons leave +250.25 USD unexplained" in first
    (finding,) = [each for each in evidence["findings"] if each["rule"] == "unreconciled"]
    assert (finding["severity"], finding["count"], finding["dataset"]) == ("high", 2, home.show("silver.orders")["id"])
    for told in (
        "3 Orders kept silver.orders observed 1,500.60 +150.10 from step 1 +250.25 Unexplained",
        "1 Orders loaded 1,350.50 Cancelled orders \u2212100.15 Unexplained +250.25 3 Orders kept 1,500.60",
        CANCELLED["sql"],
        "Orders with two payments count twice.",
    ):
        assert told in " ".join(rest)

    told = home.run("changes", "--figure=q1", "--figure=again").out
    assert re.search("b2b2b2: first in run clean3 .* rows per row of bronze.orders rose from 0.6667 to 1", told)
    turns = changes(home, "--figure=q1", "--figure=again").one("silver.orders", "code")["turns"]
    assert [(each["value"], each["stands_out"]) for each in turns] == [("b2b2b2", True), ("c3c3c3", False)]

    _, entries = home.export()
    behind = {index for index, each in enumerate(entries) if "reconciliation." in str(each["leaf"])}
    assert len(behind) == 9
    assert behind <= {each["index"] for each in attached(report, "proofs.json")["leaves"]}
    assert "unreconciled" in home.run("verify", report, "--key", home.keys()).out


def test_the_rule_passes_only_when_every_step_was_compared_and_a_cut_keeps_its_answer(home, quarter):
    assert (status(home.evidence("gold.revenue")), status(home.evidence("--figure=q1"))) == (
        "not applicable",
        "not evaluated",
    )
    typed = {"label": MARKUP, "dataset": "erp.orders", "amount": "1250.35", "sql": MARKUP}
    set_steps(home, typed)
    cut = ("--figure=q1", "--at", "2100-01-01", "--ledger-size", home.size())
    before = home.evidence(*cut)
    set_steps(home, typed, SUMMED)
    assert (status(before), status(home.evidence("--figure=q1"))) == ("passed", "not evaluated")

    tiny = {"label": "x" * 200, "amount": "-0." + "0" * 30 + "1"}
    set_steps(home, typed, typed | {"amount": "-" + "9" * 38, "reasons": [tiny] * 10}, reason=MARKUP)
    home.run("reconcile", "conclude", "q1", "bronze.orders", MARKUP)
    text = text_of(home.report("--figure=q1"))
    assert all(each in text for each in (f"1 {MARKUP}", "Custody did not run its SQL.", "The figure Step 3"))
    assert f"bronze.orders {MARKUP}" in text_of(home.report("silver.orders"))
    home.run("rebuild")
    assert home.evidence(*cut) == before
