from tests.support.events import (
    DELETED,
    NAMESPACE,
    VIEW,
    dataset_event,
    hour,
    lifecycle,
    owned_by,
    renamed,
    replacing,
    run,
    symlink,
    table,
)

LAKE = "s3://lake.example.com"


def test_a_symlink_makes_one_dataset_of_two_names_even_when_it_comes_last(home):
    path = table("db/orders", LAKE)
    home.ingest(run("spark1", 1, "raw", path), run("trino1", 2, "db.orders", "gold"))
    before = home.size()
    home.ingest(dataset_event(99, path | {"facets": {"symlinks": symlink("db.orders")}}))
    evidence = home.evidence("gold", "--at", hour(3))
    assert (evidence.names, evidence.runs) == (["db.orders", "gold", "raw"], ["spark1", "trino1"])
    assert evidence.dataset("db.orders")["aliases"] == [path]
    assert home.show("db/orders")["id"] == home.show("db.orders")["id"]
    assert home.evidence("gold", "--ledger-size", before).names == ["db.orders", "gold"]


def test_a_withdrawn_symlink_joins_nothing(home):
    home.ingest(run("load1", 1, "raw", table("a", symlinks=symlink("b"))), run("sum1", 2, "b", "gold"))
    assert "raw" in home.trace("gold").names
    home.ingest(dataset_event(3, table("a", symlinks=DELETED)))
    assert home.trace("gold").names == ["b", "gold"]


def test_two_tables_that_claim_one_location_stay_apart(home):
    shared = symlink("warehouse", "LOCATION", LAKE)
    home.ingest(
        run("a1", 1, "crm", table("orders", symlinks=shared)),
        run("b1", 2, "hr", table("payroll", symlinks=shared)),
        run("sum1", 3, "orders", "gold"),
    )
    assert home.evidence("gold").names == ["crm", "gold", "orders"]
    assert {(each["name"], each["reason"]) for each in home.show("warehouse")["lookalikes"]} == {
        ("orders", "shared-location"),
        ("payroll", "shared-location"),
    }


def test_one_table_in_two_catalogs_is_joined_by_its_location(home):
    place = symlink("orders", "LOCATION", LAKE)
    home.ingest(
        run("a1", 1, "crm", table("db.orders", "hive://a", symlinks=place)),
        run("b1", 2, table("db.orders", "glue://b", symlinks=place), "gold"),
    )
    assert home.evidence("gold").runs == ["a1", "b1"]


def test_names_that_differ_in_case_or_quoting_are_only_suggested(home):
    home.ingest(run("load1", 1, "raw", "db.orders"), run("sum1", 2, '"DB"."ORDERS"', "gold"))
    evidence = home.evidence("gold")
    assert evidence.names == ['"DB"."ORDERS"', "gold"]
    assert "may be the same as “db.orders”" in evidence.finding("unknown-origin", '"DB"."ORDERS"')["details"][0]


def test_history_follows_a_rename_and_either_name_finds_it(home):
    home.ingest(run("build1", 1, "raw", "old"), renamed(5, "old", "new"), run("sum1", 24, "new", "gold"))
    evidence = home.evidence("gold")
    assert (evidence.names, evidence.runs) == (["gold", "new", "raw"], ["build1", "sum1"])
    assert [(each["kind"], each["note"]) for each in evidence["incidents"]] == [("rename", "from old to new")]
    assert (home.show("old")["name"], home.show("old", "--at", hour(4))["name"]) == ("new", "old")
    assert home.evidence("new", "--at", hour(4)).runs == ["build1"]


def test_a_name_that_is_used_again_after_a_rename_is_another_dataset(home):
    home.ingest(
        run("a1", 1, "crm", "tmp"),
        renamed(2, "tmp", "orders"),
        run("b1", 3, "hr", "tmp"),
        renamed(4, "tmp", "payroll"),
        run("c1", 5, "web", "tmp"),
    )
    assert [home.evidence(name).runs for name in ("orders", "payroll", "tmp")] == [["a1"], ["b1"], ["c1"]]
    assert len({home.show(name)["id"] for name in ("orders", "payroll", "tmp")}) == 3


def test_a_symlink_on_a_reused_name_does_not_tie_its_tables_together(home):
    tmp = table("db/tmp", LAKE, symlinks=symlink("db.tmp"))

    def moved(time, name):
        change = {"lifecycleStateChange": "RENAME", "previousIdentifier": table("db/tmp", LAKE)}
        return dataset_event(
            time, table(f"db/{name}", LAKE, lifecycleStateChange=change, symlinks=symlink(f"db.{name}"))
        )

    home.ingest(run("a1", 1, "crm", tmp), moved(2, "orders"), run("b1", 3, "hr", tmp), moved(4, "payroll"))
    assert [home.evidence(name).names for name in ("db.orders", "db.payroll")] == [
        ["crm", "db.orders"],
        ["db.payroll", "hr"],
    ]


def test_a_table_that_is_swapped_in_is_seen_only_from_the_swap(home):
    home.ingest(
        run("first1", 1, "jan", replacing("orders")),
        run("second1", 2, "feb", "tmp"),
        run("early1", 3, "orders", "early"),
        renamed(4, "orders", "backup"),
        renamed(4, "tmp", "orders"),
        run("late1", 5, "orders", "late"),
    )
    assert home.evidence("early").runs == ["early1", "first1"]
    assert home.evidence("late").runs == ["late1", "second1"]
    assert home.evidence("backup").runs == ["first1"]
    assert home.evidence("orders", "--at", hour(3)).names == ["jan", "orders"]


def test_a_run_renames_only_if_it_completes_and_makes_no_version(home):
    def rename(run_id, time, new, state):
        return run(run_id, time, (), table(new, lifecycleStateChange=lifecycle("RENAME", "old")), state=state)

    home.ingest(
        run("build1", 1, "raw", "old"), rename("move1", 2, "failed", "FAIL"), rename("move2", 3, "new", "COMPLETE")
    )
    assert (home.evidence("new").runs, home.evidence("failed").runs) == (["build1"], [])


def test_an_ambiguous_name_asks_for_its_namespace(home):
    home.ingest(run("a1", 1, "one", "orders"), run("b1", 1, "two", table("orders", LAKE)))
    message = home.run("show", "orders", status=2).err
    assert f"--namespace '{LAKE}'" in message
    assert f"--namespace '{NAMESPACE}'" in message
    assert home.trace("orders", "--namespace", LAKE).names == ["orders", "two"]


def test_a_miss_suggests_near_names_from_within_the_cut(home):
    home.ingest(run("a1", 1, "raw", "shop.gold.revenue"))
    for asked in ("shop.gold.revenu", "REVENUE", "gold.revnue"):
        assert "'shop.gold.revenue'" in home.run("trace", asked, status=2).err
    assert "No dataset has a name like it" in home.run("trace", "shop.gold.revenue", "--ledger-size", "2", status=2).err


def test_a_run_may_write_a_table_and_then_rename_it(home):
    moved = table("gold", lifecycleStateChange=lifecycle("RENAME", "tmp"))
    home.ingest(run("old1", 1, "stale", "gold"), run("build1", 2, "raw", ["tmp", moved]))
    assert (home.evidence("gold").names, home.evidence("gold").runs) == (["gold", "raw"], ["build1"])


def test_a_rename_hides_no_failed_attempt(home):
    home.ingest(run("load1", 1, "raw", "old"), run("load2", 2, "raw", "old", state="FAIL"), renamed(3, "old", "new"))
    assert home.evidence("new").raised("failed-run") == {"new"}


def test_a_table_takes_nothing_over_from_the_one_whose_name_it_is_given(home):
    home.ingest(
        run("a1", 1, "crm", table("u", ownership=owned_by("sales"))),
        run("b1", 2, "u", table("t", ownership=owned_by("finance"))),
        renamed(5, "u", "t"),
    )
    before, after = home.evidence("t", "--at", hour(3)), home.evidence("t")
    assert (before.edges, before.owners("t"), before.owners("u")) == (
        {("crm", "u"), ("u", "t")},
        ["finance"],
        ["sales"],
    )
    assert (after.runs, after.owners("t")) == (["a1"], ["sales"])


def test_a_rename_that_is_sent_again_later_changes_nothing(home):
    home.ingest(run("load1", 1, "raw", "old"), renamed(2, "old", "new"), renamed(26, "old", "new"))
    assert home.evidence("new").runs == ["load1"]


def test_renaming_a_path_frees_its_tables_name(home):
    change = {"lifecycleStateChange": "RENAME", "previousIdentifier": table("/a", LAKE)}
    home.ingest(
        run("first1", 1, "crm", table("/a", LAKE, symlinks=symlink("a"))),
        dataset_event(2, table("/b", LAKE, lifecycleStateChange=change, symlinks=symlink("b"))),
        run("second1", 3, "hr", "a"),
    )
    assert (home.evidence("b").runs, home.evidence("a").runs) == (["first1"], ["second1"])


def test_a_table_that_is_swapped_in_feeds_those_who_read_its_name(home):
    home.ingest(
        run("define1", 1, "orders", table("view", datasetType=VIEW)),
        run("sum1", 2, "orders", "gold"),
        run("load1", 3, "crm", "tmp"),
        renamed(4, "orders", "backup"),
        renamed(4, "tmp", "orders"),
    )
    assert home.trace("orders", "--downstream").names == ["gold", "orders", "view"]
    assert home.trace("view").names == ["crm", "orders", "view"]
    assert "view" not in home.trace("backup", "--downstream").names


def test_a_name_in_another_unicode_form_is_suggested_too(home):
    home.ingest(run("load1", 1, "raw", "caf\u00e9"), run("sum1", 2, "cafe\u0301", "gold"))
    assert [each["name"] for each in home.show("cafe\u0301")["lookalikes"]] == ["caf\u00e9"]
