"""Steps whose values are typed in, and what may be recorded at all."""

import hashlib
import json

from tests.support.events import VIEW, run, table
from tests.support.lakes import NAMESPACE
from tests.support.office import caller
from tests.support.quarters import KEPT, LOADED, define, publish, reconciliation, set_steps


def typed(amount, dataset="bronze.orders", **more):
    return {"label": f"At {amount}", "dataset": dataset, "amount": amount} | more


def reason(amount):
    return {"label": "Returns", "amount": amount}


def test_each_step_is_set_against_the_last_in_its_unit_and_the_first_unexplained_is_named(home, quarter):
    said = set_steps(
        home,
        typed("1400.00", "erp.orders"),
        typed("3", unit="rows"),
        typed("1400.01", tolerance="0.01"),
        typed("1300.00", reasons=[reason("-60"), reason("-40.01")]),
        typed("3", unit="ROWS"),
        typed("1260.00", tolerance="0.01", reasons=[reason("-39.98")]),
        typed("1250.00"),
        tolerance="0.35",
    ).out
    found = reconciliation(home)
    assert [(e["status"], e["compared_with"], e["difference"], e["unexplained"]) for e in found["steps"]] == [
        ("start", None, None, None),
        ("start", None, None, None),
        ("agrees", 1, "0.01", "0.01"),
        ("explained", 3, "-100.01", "0.00"),
        ("agrees", 2, "0", "0"),
        ("unexplained", 4, "-40.00", "-0.02"),
        ("unexplained", 6, "-10.00", "-10.00"),
        ("agrees", 7, "0.35", "0.35"),
    ]
    assert found["first_unexplained"] == 6
    assert "without a reason is step 6, “At 1260.00”" in said
    assert "its reasons leave \u22120.02 USD unexplained, beyond the tolerance of 0.01." in said


def test_the_verdict_claims_no_more_than_the_arithmetic_shows(home, quarter):
    def verdict(*steps, **published):
        return set_steps(home, *steps, reason="Another try", **published).out

    assert "reconciles exactly" in verdict(typed("1250.35"))
    assert "Of 3 values behind the figure, 2 were typed in." in verdict(typed("1"), typed("1"), LOADED)
    lenient = verdict(typed("1000", tolerance="9999"), typed("2000.35", tolerance="9999"), tolerance="9999")
    assert "but for 1,750.35 USD within the stated tolerances" in lenient
    assert "exactly" not in lenient
    counts = verdict(typed("3", unit="rows"), typed("3", unit="rows"))
    assert "is incomplete" in counts
    assert "No step is in the published value's unit." in counts
    assert "Of the steps that could be compared, the first" in verdict(LOADED, typed("1"), typed("2"))
    large = "1" + "0" * 35
    verdict(typed(f"{large}.01"), typed("0.02", reasons=[reason(f"-{large}")]))
    assert reconciliation(home)["steps"][1]["unexplained"] == "0.01"


def test_a_typed_value_keeps_its_sql_its_files_digest_and_whoever_first_gave_it(home, quarter):
    file = home.file("Account 4000: 1,250.35", ".csv")
    finance = typed("1250.35", "erp.orders", sql="select total from gl", file_name=file.name)
    set_steps(home, finance)
    officer = caller(home, "olga", "officer")
    plan = officer.get("figures/q1/reconciliation")["plan"]
    plan["steps"].append(typed("1250.35"))
    first, second, _ = officer.call("PUT", "figures/q1/reconciliation", json.dumps(plan))["reconciliation"]["steps"]

    value = first["value"]
    assert (value["basis"], value["sql"], value["file_name"]) == ("declared", "select total from gl", file.name)
    assert value["file_sha256"] == hashlib.sha256(file.read_bytes()).hexdigest()
    assert ("operating-system user" in value["by"], second["value"]["by"]) == (True, "olga")
    assert "Account 4000" not in home.run("ledger", "export").out
    assert "has SQL for Custody to run" in home.run("reconcile", "compute", "q1", status=2).err


def test_changing_a_step_takes_a_reason_and_a_stale_edit_is_refused(home, quarter):
    set_steps(home, typed("1"), typed("2"))
    size = home.size()
    set_steps(home, typed("1"), typed("2"))
    for steps in ([typed("1")], [typed("2"), typed("1")], [typed("1"), typed("2", tolerance="1")], []):
        assert "so say why" in set_steps(home, *steps, status=2).err
    assert home.size() == size
    set_steps(home, typed("1"), reason="The second was a slip")
    assert [reconciliation(home)[key] for key in ("revisions", "reason")] == [2, "The second was a slip"]
    stale = json.dumps({"steps": [], "reason": "Start again", "seen": size})
    caller(home, "olga", "officer").call("PUT", "figures/q1/reconciliation", stale, 409)


def test_a_step_that_cannot_stand_is_refused_by_its_place_and_nothing_is_recorded(home, quarter):
    (private := home.path(".csv")).write_text("a\n1\n")
    sql = {
        f"SELECT count(*) FROM read_csv('{private}')": "no file",
        f"SELECT count(*) FROM '{private}'": "not a table in the figure's chain",
        f"SELECT count(*) FROM bronze.orders, LATERAL read_text('{private}')": "no file",
        f"COPY bronze.orders TO '{private}'": "may not write",
        "DELETE FROM bronze.orders": "may not write",
        "SELECT count(*) INTO copy FROM bronze.orders": "may not write",
        "SELECT count(*) FROM bronze.orders; DROP VIEW bronze.orders": "one statement",
        "SELECT count(*) FROM bronze.orders, hr.people": "'hr.people' is not a table",
        "SELECT count(*) FROM orders": "Write one of 'bronze.orders'",
        "SELECT count(*) FROM silver.orders": "must read its own dataset",
        "SELECT amount FROM bronze.orders LIMIT 1": "one aggregate",
        "SELECT max(amount) FROM bronze.orders": "one aggregate",
        "SELECT sum(amount) FROM bronze.orders GROUP BY id": "one aggregate",
        "SELECT sum(amount) OVER (PARTITION BY id) FROM bronze.orders": "one aggregate",
        "SELECT count(*) + (SELECT amount FROM bronze.orders LIMIT 1) FROM bronze.orders": "one aggregate",
        "SELECT count(*) FROM bronze.orders WHERE random() > 0.5": "chance",
        "SELECT count(*) FROM bronze.orders WHERE now() > '2020-01-01'": "the clock",
        "SELECT count(*) FROM bronze.orders AT (VERSION => 7)": "can't choose a version",
        "SELECT count(*) FROM range(3)": "reads no table",
        "SELECT sum(amount FROM bronze.orders": "can't be read near",
        "SELECT count" + "(" * 4000 + "1" + ")" * 4000 + " FROM bronze.orders": "can't be read",
    }
    cases = [(LOADED | {"sql": text}, said) for text, said in sql.items()] + [
        (LOADED | {"dataset": "erp.orders"}, "has to be typed in"),
        (LOADED | {"snapshots": {"bronze.orders": "7"}}, "at no snapshot '7'"),
        (LOADED | {"sql": ""}, "Give an amount"),
        (KEPT | {"reasons": [{"label": "Why"}]}, "Reason 1: Give an amount"),
        (typed("1", "elsewhere"), "No dataset 'elsewhere' is in the figure's chain"),
        (typed("1,000"), "is no number"),
        (typed("NaN"), "is no number"),
        (typed("1", tolerance="-1"), "can't be negative"),
        (typed("1", label=" "), "label is missing"),
        (typed("1", file_sha256="abc"), "64 hexadecimal"),
        (typed("1", unit="rows", reasons=[reason("1")]), "first step in its unit"),
    ]
    size = home.size()
    errors = [set_steps(home, typed("1"), step, status=2).err for step, _ in cases]
    assert [(said, error) for (_, said), error in zip(cases, errors, strict=True) if said not in error] == []
    assert [each for each in errors if "Step 2: " not in each] == []
    assert "$.steps[0].amount" in set_steps(home, typed(1.5), status=2).err
    assert "unknown field `tolerence`" in set_steps(home, typed("1", tolerence="1"), status=2).err
    assert "no file gone.csv" in set_steps(home, typed("1", file_name="gone.csv"), status=2).err
    assert "at most 50 steps" in set_steps(home, *[typed("1")] * 51, status=2).err
    assert (home.size(), private.read_text()) == (size, "a\n1\n")


def test_a_views_step_is_computed_from_the_tables_behind_it(home, quarter):
    view = table("gold.paid", NAMESPACE, datasetType=VIEW)
    home.ingest(run("view1", 1, table("silver.orders", NAMESPACE), view))
    define(home, "paid", "gold.paid")
    publish(home, "viewed", "1250.35", metric="paid")
    set_steps(home, KEPT | {"dataset": "gold.paid"}, figure="viewed")
    refused = set_steps(home, LOADED | {"dataset": "gold.paid"}, figure="viewed", status=2)
    assert "whose rows are in the table 'silver.orders'" in refused.err


def test_a_conclusion_stays_beside_its_dataset_until_it_is_replaced_or_withdrawn(home, quarter):
    def notes():
        return [(each["figure"], each["text"]) for each in home.show("silver.orders")["conclusions"]]

    officer = caller(home, "olga", "officer")
    publish(home, "q2", "1")
    home.run("reconcile", "conclude", "q1", "silver.orders", "A first thought")
    officer.post("figures/q1/conclusions", dataset="silver.orders", text="Cancelled orders are left out.")
    home.run("reconcile", "conclude", "q2", "silver.orders", "A slip")
    assert notes() == [("q1", "Cancelled orders are left out."), ("q2", "A slip")]
    home.run("reconcile", "conclude", "q2", "silver.orders", "")
    size = home.size()
    home.run("reconcile", "conclude", "q2", "silver.orders", "")
    officer.post("figures/q1/conclusions", 400, dataset="elsewhere", text="No")
    officer.post("figures/q9/conclusions", 404, dataset="silver.orders", text="No")
    assert home.size() == size
    home.run("rebuild")
    assert notes() == [("q1", "Cancelled orders are left out.")]
    assert "Cancelled orders are left out." in home.run("show", "silver.orders").out
