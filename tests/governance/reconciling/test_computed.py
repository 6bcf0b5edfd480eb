"""Steps that Custody computes from the chain's snapshots."""

import hashlib
import json
import time
from pathlib import Path

import pyarrow.parquet as pq

from governance.reconciling.tasks import compute_figure
from tests.support.office import caller
from tests.support.pdfs import pages_of
from tests.support.processes import PATIENCE
from tests.support.quarters import CANCELLED, KEPT, LOADED, ORDERS, SUMMED, orders, publish, reconciliation, set_steps

STEPS = (LOADED, KEPT | {"reasons": [CANCELLED]}, SUMMED)


def data_file(table):
    (task,) = table.scan().plan_files()
    return Path(task.file.file_path.removeprefix("file://"))


def digest_of(table):
    return hashlib.sha256(hashlib.sha256(data_file(table).read_bytes()).digest()).hexdigest()


def amounts(home, figure="q1"):
    return [each["value"]["amount"] for each in reconciliation(home, figure)["steps"][:-1]]


def expire(table, snapshot):
    table.maintenance.expire_snapshots().by_id(snapshot).commit()


def test_a_figure_computes_to_the_same_cent_after_its_tables_have_moved_on_and_until_they_expire(home, own_quarter):
    bronze, silver, gold = own_quarter.tables.values()
    pinned, digest = [each.current_snapshot().snapshot_id for each in (bronze, silver, gold)], digest_of(bronze)
    set_steps(home, *STEPS)
    assert "reconciles exactly" in home.run("reconcile", "compute", "q1").out

    later = orders([*ORDERS, (4, "cy", "paid", "9.99")])
    own_quarter.write("load2", "erp.orders", "bronze.orders", later)
    own_quarter.refine(2, later)
    own_quarter.lake.catalog.rename_table("silver.orders", "silver.kept")
    own_quarter.tell(home)
    home.run("reconcile", "compute", "q1", "--again")
    assert amounts(home) == ["1350.50", "1250.35", "1250.35"]
    value = reconciliation(home)["steps"][0]["value"]
    scanned = {"table": "bronze.orders", "snapshot_id": str(pinned[0]), "files": 1, "files_sha256": digest}
    assert (value["basis"], value["sql"], value["changed"]) == ("observed", LOADED["sql"], None)
    assert [each["scanned"] for each in value["computations"]] == [[scanned]] * 2
    assert not any(each in home.run("ledger", "export").out for each in ("1000.10", '"ada'))

    expire(bronze, pinned[0])
    home.run("sync")
    assert "Some of the steps can't be computed again" in home.run("reconcile", "show", "q1").out
    expire(gold, pinned[2])
    expire(own_quarter.lake.catalog.load_table("silver.kept"), pinned[1])
    home.run("sync")
    refused = home.run("reconcile", "compute", "q1", "--again", status=1)
    assert f"Step 3: It can't be computed: snapshot {pinned[2]} of gold.revenue has expired" in refused.err
    assert f"The figure can't be computed again: snapshot {pinned[2]} of gold.revenue can" in refused.out
    assert amounts(home) == ["1350.50", "1250.35", "1250.35"]

    evidence = home.evidence("--figure=q1")
    assert {each["snapshot_id"] for each in evidence["versions"]} >= set(map(str, pinned))
    first, *rest = pages_of(home.report("--figure=q1"))
    assert all(each in first for each in ("reconciles exactly", "The figure can't be computed again"))
    assert f"bronze.orders at snapshot {pinned[0]}: 1 file" in " ".join(rest)
    set_steps(home, reason="Start again")
    assert "It can't be computed again" in pages_of(home.report("--figure=q1"))[0]


def test_a_data_file_that_is_edited_in_place_shows_in_the_digest(home, own_quarter):
    bronze = own_quarter.tables["bronze.orders"]
    counted = LOADED | {"label": "Count", "unit": "rows", "sql": "SELECT count(*) FROM bronze.orders"}
    set_steps(home, LOADED, counted, SUMMED)
    home.run("reconcile", "compute", "q1")
    before, path = digest_of(bronze), data_file(bronze)
    pq.write_table(orders([(1, "ada", "paid", "899.95"), *ORDERS[1:]]).cast(pq.read_schema(path)), path)

    reworded = counted | {"sql": "SELECT count(id) FROM bronze.orders"}
    set_steps(home, LOADED, reworded, SUMMED, reason="Reworded")
    result = home.run("reconcile", "compute", "q1", "--again", status=1)
    assert "have changed between computations" in result.err
    assert "the same SQL on the same snapshots met other data files, and gave 1,350.50." in result.out
    loaded, count, summed, _ = (each["value"] for each in reconciliation(home)["steps"])
    assert [each["changed"] for each in (loaded, count, summed)] == ["result", "files", None]
    assert [each["scanned"][0]["files_sha256"] for each in loaded["computations"]] == [before, digest_of(bronze)]
    (finding,) = [each for each in home.evidence("--figure=q1")["findings"] if each["rule"] == "conflicting-evidence"]
    assert (finding["count"], finding["dataset"]) == (2, home.show("bronze.orders")["id"])


def test_a_result_counts_only_for_its_own_sql_and_a_table_read_twice_needs_a_choice(home, own_quarter):
    bronze = own_quarter.tables["bronze.orders"]
    first = str(bronze.current_snapshot().snapshot_id)
    own_quarter.write("load2", "erp.orders", "bronze.orders", orders(ORDERS[:1]))
    own_quarter.write(
        "sum2", "silver.orders bronze.orders", "gold.revenue", own_quarter.tables["gold.revenue"].scan().to_arrow()
    )
    own_quarter.tell(home)
    publish(home, "q2", "1")
    assert "at several snapshots" in set_steps(home, LOADED, figure="q2", status=2).err
    chosen = [LOADED | {"snapshots": {"bronze.orders": each}} for each in (first, "latest")]
    set_steps(home, *chosen, figure="q2")
    home.run("reconcile", "compute", "q2")
    assert amounts(home, "q2") == ["1350.50", "1000.10"]
    set_steps(home, chosen[0], chosen[1] | {"sql": LOADED["sql"] + " WHERE id > 0"}, figure="q2", reason="Narrower")
    assert amounts(home, "q2") == ["1350.50", None]


def test_a_worker_outlives_sql_that_runs_too_long_or_eats_memory(home, quarter):
    officer, owner = caller(home, "olga", "officer"), caller(home, "otto", "owner")
    endless = "SELECT sum(a.range % 7) FROM bronze.orders, range(1000000000000000) a"
    greedy = "SELECT sum(len(repeat(customer, 900000000))) FROM bronze.orders"
    steps = [LOADED | {"sql": each} for each in (endless, greedy, LOADED["sql"])]
    owner.call("PUT", "figures/q1/reconciliation", json.dumps({"steps": steps}), 403)
    officer.call("PUT", "figures/q1/reconciliation", json.dumps({"steps": steps}))
    owner.post("figures/q1/computations", 403)

    with home.serving(CUSTODY_SQL_SECONDS="4", CUSTODY_SQL_MEGABYTES="800"):
        job, deadline = officer.post("figures/q1/computations", 202), time.monotonic() + PATIENCE
        while not job["finished_at"] and time.monotonic() < deadline:
            time.sleep(0.2)
            job = owner.get(f"figures/q1/computations/{job['id']}")
    assert job["status"] == "failed"
    assert job["error"].splitlines() == [
        "Step 1: The SQL was stopped at the limit of 4 s (CUSTODY_SQL_SECONDS).",
        "Step 2: The SQL was stopped, because it needs more than 800 MB of memory (CUSTODY_SQL_MEGABYTES).",
    ]
    values = [each["value"] for each in owner.get("figures/q1/reconciliation")["reconciliation"]["steps"][:3]]
    assert [(each["amount"], each["by"]) for each in values] == [(None, None), (None, None), ("1350.50", "olga")]


def test_sql_is_not_run_for_someone_who_is_no_longer_an_officer(home, quarter):
    set_steps(home, LOADED)
    job = caller(home, "olga", "officer").post("figures/q1/computations", 202)
    home.run("user", "change", "olga", "--role", "owner")
    compute_figure.apply((job["id"],), throw=True)
    state = json.loads(home.run("reconcile", "show", "q1", "--json").out)
    assert "You may not reconcile figures, or run SQL" in state["computation"]["error"]
    assert amounts(home) == [None]
