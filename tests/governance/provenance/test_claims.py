from tests.support.events import DELETED, dataset_event, hour, owned_by, run, table


def claim(time, facet, producer="tool 1.0", key="ownership"):
    return dataset_event(time, table("gold", **{key: facet}), producer)


def owners_at(home, *times):
    return [sorted(each["name"] for each in home.show("gold", "--at", hour(time))["owners"]) for time in times]


def test_the_chain_shows_the_owner_at_each_write_and_at_the_cut(home):
    home.ingest(
        run("sum1", 1, "raw", table("gold", ownership=owned_by("sales"))),
        claim(5, owned_by("finance"), "https://example.com/pipeline"),
    )
    evidence = home.evidence("gold")
    assert (evidence.owners("gold"), evidence["versions"][0]["owners"]) == (["finance"], ["sales"])
    history = evidence.dataset("gold")["owner_history"]
    assert [(each["since"], each["owners"]) for each in history] == [(hour(1), ["sales"]), (hour(5), ["finance"])]
    assert owners_at(home, 0, 4) == [[], ["sales"]]


def test_an_owner_who_returns_is_the_owner_again(home):
    home.ingest(claim(3, owned_by("a")), claim(1, owned_by("a")), claim(2, owned_by("b")))
    assert owners_at(home, 1, 2, 3) == [["a"], ["b"], ["a"]]


def test_each_source_replaces_and_withdraws_only_its_own_claim(home):
    home.ingest(
        claim(1, owned_by("a")),
        claim(2, owned_by("b"), "catalog"),
        claim(3, owned_by("c"), "tool 2.0"),
        claim(4, owned_by(), "tool 2.0"),
        claim(5, DELETED, "catalog"),
    )
    assert owners_at(home, 2, 3, 4, 5) == [["a", "b"], ["b", "c"], ["b", "c"], ["c"]]


def test_a_readers_idea_of_the_owner_counts_only_where_nothing_else_states_one(home):
    home.ingest(
        run("clean1", 1, table("raw", ownership=owned_by("crm")), table("silver", ownership=owned_by("data"))),
        run("sum1", 2, table("silver", ownership=owned_by("stale")), "gold"),
    )
    evidence = home.evidence("gold")
    assert (evidence.owners("raw"), evidence.owners("silver"), evidence.raised("no-owner")) == (
        ["crm"],
        ["data"],
        {"gold"},
    )
    assert [evidence.dataset(name)["owners"][0]["named_by_reader"] for name in ("raw", "silver")] == [True, False]


def test_tags_classify_and_one_producers_do_not_erase_anothers(home):
    def tags(*triples):
        return {"tags": [{"key": key, "value": value, "field": field} for key, value, field in triples]}

    home.ingest(
        claim(
            1,
            tags(("PII", "true", "email"), ("gdpr_art9", "yes", "health"), ("special_category", "false", "id")),
            key="tags",
        ),
        claim(2, tags(("pii", "false", "country"), ("tier", "gold", None), ("personal", "", None)), "scanner", "tags"),
    )
    assert [(each["column"], each["level"], each["basis"]) for each in home.show("gold")["classifications"]] == [
        (None, "personal", "reported"),
        ("country", "none", "reported"),
        ("email", "personal", "reported"),
        ("health", "special", "reported"),
    ]


def test_a_run_inherits_authorship_only_from_the_same_tools_ancestors(home):
    home.ingest(
        run("task1", 1, producer="airflow", job_facets={"sourceCodeLocation": {"version": "the DAG's"}}),
        run("app1", 1, parent="task1", producer="spark", facets={"spark_applicationDetails": {"userName": "etl"}}),
        run("sum1", 1, "raw", "gold", parent="app1", producer="spark"),
    )
    claimed = home.evidence("gold").run("sum1")["authorship"]
    assert (claimed["user"], claimed["code_version"]) == ("etl", None)


def test_one_readers_tags_do_not_erase_anothers(home):
    def tagged(key):
        return table("raw", tags={"tags": [{"key": key, "value": "true"}]})

    home.ingest(run("a1", 1, tagged("pii"), "one"), run("b1", 2, tagged("hourly"), "two"))
    assert [each["level"] for each in home.show("raw")["classifications"]] == ["personal"]
