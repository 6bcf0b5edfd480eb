import json

import pytest

from tests.support.events import (
    MINUTE,
    NAMESPACE,
    STREAMING,
    checked,
    column_lineage,
    event,
    hour,
    job_event,
    run,
    table,
)
from tests.support.metadata import commit, import_table
from tests.support.office import caller
from tests.support.pages import url_of, visit
from tests.support.pdfs import text_of
from tests.support.users import add_user

DURING = 5 * MINUTE


def writers(evidence, name="orders"):
    return {each["snapshot_id"]: each["run_id"] for each in evidence.rows("versions", name)}


def ties(home):
    return [(each["run_id"], each["tie"]) for each in home.show("orders")["snapshots"]]


def test_each_kind_of_evidence_ties_a_snapshot_and_the_stronger_wins(home):
    def output(**facets):
        return table("orders", **facets)

    home.ingest(
        run("a1", 1, "crm", output(icebergCommitReport={"snapshotId": 1})),
        run("b1", 2, "crm", "orders"),
        run("c1", 3, "crm", output(version={"datasetVersion": "2"})),
        run("c2", 4, "crm", output(version={"datasetVersion": "3"})),
        run("app1", 5, facets={"spark_applicationDetails": {"applicationId": "app-7"}}),
        run("d1", 5, "crm", "orders", parent="app1"),
        run("e1", 6, "crm", "orders"),
        run("f1", 7, "crm"),
    )
    snapshots = [
        commit(1, 2 + DURING, run="b1"),
        commit(2, 3 + DURING, run="b1"),
        commit(3, 4 + DURING, **{"spark.app.id": "app-7"}),
        commit(4, 5.5, **{"spark.app.id": "app-7"}),
        commit(5, 6 + DURING),
        commit(6, 7 + DURING, run="f1"),
    ]
    import_table(home, "orders", *snapshots)
    assert ties(home) == [
        ("a1", "commit-report"),
        ("b1", "run-id"),
        ("c2", "version"),
        ("d1", "engine-id"),
        ("e1", "time"),
        ("f1", "run-id"),
    ]
    assert home.evidence("orders").raised("unexplained-write") == set()


def test_no_run_is_credited_on_doubtful_evidence(home):
    home.ingest(
        run("a1", 1, "crm", "orders"),
        run("b1", 1, "crm", "orders"),
        event("open1", "START", 2, "crm", "orders"),
        run("idle1", 4, "crm", table("orders", version={"datasetVersion": "2"})),
        run("spark1", 5, "crm", "orders", facets={"spark_applicationDetails": {"applicationId": "mine"}}),
        run("c1", 6, "crm", "orders"),
    )
    snapshots = [
        commit(1, 1 + DURING),  # during two runs
        commit(2, 3),  # after an open run's last event; and a later run only found it there
        commit(3, 5 + DURING, **{"spark.app.id": "theirs"}),
        commit(4, 6 + DURING, run="never-seen"),
    ]
    import_table(home, "orders", *snapshots)
    assert ties(home) == [(None, None)] * 4
    evidence = home.evidence("orders")
    assert writers(evidence) == {"1": None, "2": None, "3": None, "4": None, None: "c1"}
    assert evidence.finding("unexplained-write", "orders")["details"][-1].endswith("It names the run “never-seen”.")


def test_a_foreign_append_is_found_and_a_person_accounts_for_it_as_a_manual_step(home):
    output = table("orders", columnLineage=column_lineage(id="crm.id"))
    home.ingest(
        run("load1", 1, "crm", output),
        run("sum1", 5, "orders", table("gold", columnLineage=column_lineage(n="orders.id"))),
    )
    import_table(
        home, "orders", commit(1, 1 + DURING), commit(2, 2), commit(3, 3, "replace", added=2, total=2), commit(4, 9)
    )
    evidence = home.evidence("gold")
    assert writers(evidence) == {"1": "load1", "2": None, "3": None}
    assert evidence.finding("unexplained-write", "orders")["details"] == [
        "The snapshot 2 of 2026-03-01 02:00:00 UTC (append, 1 row)."
    ]
    assert [evidence.name(each["dataset"]) for each in evidence["subject_columns"][0]["gaps"]] == ["orders"]
    assert "No run or person accounts for it" in text_of(home.report("gold"))

    officer = add_user(home, "olga", "officer")
    assert "?snapshot=2" in visit(officer, url_of("orders")).html
    form = visit(officer, url_of("orders", "account") + "?snapshot=2")
    assert "No snapshot '7'" in form.submit(snapshot="7", reason="Refund").text
    form.submit(reason="A late refund")
    evidence = home.evidence("gold")
    assert evidence.raised("unexplained-write") == set()
    assert evidence.finding("manual-step", "orders")["details"] == [
        "“olga” accounts for the snapshot 2: “A late refund”"
    ]

    undo = {"namespace": NAMESPACE, "name": "orders", "account_for": [{"snapshot_id": "2", "holds": False}]}
    caller(home, "ana", "owner").post("datasets/changes", 403, changes=[undo], reason="Not mine")
    caller(home, "omar", "officer").post("datasets/changes", 200, changes=[undo], reason="It wasn't")
    assert home.evidence("gold").raised("unexplained-write") == {"orders"}


@pytest.mark.parametrize(
    ("last", "inputs", "chain"),
    [
        ([commit(2, 2.01, "delete", added=0, total=0), commit(3, 2.02, total=1)], "new", ["new"]),
        ([commit(2, 2.01, "overwrite", added=5, total=5)], "new", ["new"]),
        ([commit(2, 2.01, "overwrite", added=5, total=6)], "new", ["new", "old"]),
        ([commit(2, 2.01, "overwrite", added=5, total=5)], "", ["old"]),
        ([commit(2, 2.01, "overwrite", added=5, total=5)], "orders new", ["new", "old"]),
        ([commit(2, 2.01, "replace", added=1, total=1)], "", ["old"]),
    ],
)
def test_only_emptying_or_an_overwrite_from_other_tables_ends_the_history(home, last, inputs, chain):
    home.ingest(run("load1", 1, "old", "orders"), run("redo1", 2, inputs, "orders"))
    import_table(home, "orders", commit(1, 1 + DURING), *last)
    assert home.evidence("orders").names == [*chain, "orders"]


def test_a_rollback_moves_readers_back_and_a_branch_is_read_only_by_name(home):
    home.ingest(
        *(run(f"load{n}", n, source, "orders") for n, source in ((1, "crm"), (2, "bad"), (3, "trial"))),
        run("early1", 4, "orders", "early"),
        run("late1", 6, "orders", "late"),
        run("named1", 6, table("orders", icebergScanReport={"snapshotId": 3}), "named"),
    )
    snapshots = [commit(n, n + DURING, run=f"load{n}") for n in (1, 2, 3)]
    import_table(home, "orders", *snapshots, log=[(1 + DURING, 1), (2 + DURING, 2), (5, 1)])
    assert [list(writers(home.evidence(each))) for each in ("early", "late", "named")] == [
        ["1", "2"],
        ["1"],
        ["1", "2", "3"],
    ]
    assert [home.evidence("early", "--at", hour(at)).raised("history-rewritten") for at in (4.5, 5)] == [
        set(),
        {"orders"},
    ]
    assert [home.show("orders", "--at", hour(at))["current_snapshot_id"] for at in (0, 4, 5)] == [None, "2", "1"]


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_the_record_outlives_expiry_in_whichever_order_the_files_come(home, order):
    home.ingest(run("early1", 1.5, "orders", "early"), run("late1", 3, "orders", "late"))
    files = [((commit(1, 1), commit(2, 2)), 2), ((commit(2, 2, parent=None),), 9)]
    for snapshots, updated in (files[each] for each in order):
        import_table(home, "orders", *snapshots, updated=updated)
    size = home.size()
    for snapshots, updated in files:
        import_table(home, "orders", *snapshots, updated=updated)
    assert home.size() == size
    assert [(each["parent_id"], each["expired"]) for each in home.show("orders")["snapshots"]] == [
        (None, True),
        ("1", False),
    ]
    assert [home.evidence(each).raised("snapshot-expired") for each in ("early", "late")] == [{"orders"}, set()]
    assert list(writers(home.evidence("late"))) == ["1", "2"]


def test_a_history_that_expired_before_we_looked_is_said_to_be_partial(home):
    home.ingest(run("load1", 1, "crm", "orders"))
    import_table(home, "orders", commit(5, 5))
    evidence = home.evidence("orders")
    assert (writers(evidence), evidence.raised("partial-history")) == ({None: "load1", "5": None}, {"orders"})


def test_a_table_made_again_is_another_history_even_with_the_same_ids(home):
    home.ingest(run("load1", 1, "crm", "orders"), run("sum1", 2, "orders", "gold"), run("redo1", 5, "new", "orders"))
    import_table(home, "orders", commit(1, 1 + DURING))
    import_table(home, "orders", commit(1, 5 + DURING), uuid="b")
    evidence = home.evidence("gold")
    assert (evidence.names, home.evidence("orders").names) == (["crm", "gold", "orders"], ["new", "orders"])
    assert evidence.raised("history-rewritten") == evidence.raised("snapshot-expired") == {"orders"}


def test_a_failed_runs_commit_is_a_version_and_checks_are_on_a_runs_last_snapshot(home):
    home.ingest(
        run("load1", 1, "crm", checked("orders", ("unique", False))), run("load2", 2, "crm", "orders", state="FAIL")
    )
    import_table(home, "orders", commit(1, 1.01), commit(2, 1.02), commit(3, 2.01))
    evidence = home.evidence("orders")
    assert (writers(evidence), evidence.raised("failed-run")) == (
        {"1": "load1", "2": "load1", "3": "load2"},
        {"orders"},
    )
    assert [each["version"] for each in evidence["checks"]] == [evidence["versions"][1]["id"]]
    assert evidence["coverage"]["versions_checked"] == {"part": 1, "whole": 2}


def test_a_streams_snapshot_holds_what_it_had_read_by_then(home):
    home.ingest(
        event("flow1", "START", 0, "topic", "orders", job_facets=STREAMING),
        *(run(f"feed{n}", n, "", "topic") for n in (1, 3, 5)),
    )
    import_table(home, "orders", commit(1, 2), commit(2, 4))
    assert home.evidence("orders").runs == ["feed1", "feed3", "flow1"]


def test_declared_edges_explain_snapshots_but_a_compaction_brings_in_no_later_input(home):
    home.ingest(job_event("load", 99, "crm", "orders"))
    import_table(home, "crm", commit(1, 1), commit(2, 3), uuid="crm")
    import_table(home, "orders", commit(1, 2), commit(2, 4, "replace", total=1))
    evidence = home.evidence("orders")
    assert (list(writers(evidence, "crm")), evidence.raised("unknown-origin")) == (["1"], {"crm"})
    assert [each["reconstructed"] for each in evidence["reads"] if each["basis"] == "declared"] == [True]


def test_odd_metadata_is_read_or_refused_and_never_hangs(home):
    import_table(home, "orders", commit(1, 1, parent=2, total=9), commit(2, 2, total=9))
    assert home.evidence("orders").raised("partial-history") == {"orders"}
    import_table(
        home, "no_log", commit(1, 1), commit(2, 2, **{"partitions.email=a@example.com": "1"}), log=[], updated=3
    )
    assert home.show("no_log", "--at", hour(1.5))["current_snapshot_id"] == "1"
    assert "a@example.com" not in json.dumps(home.show("no_log"))
    for text, cause in (('{"format-version": 4}', "format-version"), ("{", "not valid JSON"), ("[]", "array")):
        refusal = home.run("import", "iceberg", home.file(text), "--namespace", "n", "--name", "t", status=1)
        assert cause in refusal.err


def test_public_metadata_files_give_their_snapshots(home, corpus):
    for number, file in enumerate(sorted((corpus / "iceberg").glob("*.metadata.json"))):
        is_valid = "invalid" not in file.name
        home.run("import", "iceberg", file, "--namespace", "n", "--name", number, status=int(not is_valid))
        if is_valid and ".gz." not in file.name:
            sent = json.loads(file.read_bytes()).get("snapshots", [])
            assert {each["snapshot_id"] for each in home.show(number)["snapshots"]} == {
                str(each["snapshot-id"]) for each in sent
            }
