from tests.support.events import column_lineage, run, schema, table


def tags(**levels):
    """`whole` stands for the dataset itself."""
    listed = [
        {"key": key.lstrip("!"), "value": str("!" not in key), "field": None if f == "whole" else f}
        for f, key in levels.items()
    ]
    return {"tags": listed}


def made(name, lineage, **facets):
    """A table whose schema is just the columns that its lineage explains."""
    return table(name, columnLineage=lineage, schema=schema(*lineage["fields"]), **facets)


def suggestions(home, name):
    return {each["column"]: each["level"] for each in home.show(name)["classifications"] if each["basis"] == "inferred"}


RAW = table("raw", tags=tags(email="pii", diagnosis="gdpr_art9"))


def test_a_label_flows_to_columns_that_take_its_value_and_not_to_those_that_it_only_filters(home):
    home.ingest(
        run("clean1", 1, RAW, made("silver", column_lineage(["~raw.email"], to="raw.EMAIL", id="raw.id"))),
        run("sum1", 2, "silver", made("gold", column_lineage(contact="silver.to", id="silver.id"))),
    )
    evidence = home.evidence("gold")
    (label,) = evidence.dataset("gold")["classifications"]
    assert (label["column"], label["level"], label["basis"]) == ("contact", "personal", "inferred")
    assert [(evidence.name(step["dataset"]), step["column"]) for step in label["path"]] == [
        ("raw", "email"),
        ("silver", "to"),
    ]
    assert evidence.raised("classification-lost") == evidence.raised("unclassified") == {"silver", "gold"}
    assert "contact: personal (suggested by lineage)" in home.run("show", "gold").out


def test_the_highest_level_wins_and_a_label_as_high_ends_the_finding(home):
    lineage = column_lineage(both="raw.email raw.diagnosis", kept="raw.email", denied="raw.email")
    home.ingest(run("sum1", 1, RAW, made("gold", lineage, tags=tags(both="pii", kept="pii", denied="!pii"))))
    assert suggestions(home, "gold") == {"both": "special", "denied": "personal"}
    assert home.evidence("gold").finding("classification-lost", "gold")["count"] == 2


def test_a_label_on_the_whole_dataset_covers_its_columns(home):
    home.ingest(run("sum1", 1, RAW, made("gold", column_lineage(to="raw.email"), tags=tags(whole="pii"))))
    assert (suggestions(home, "gold"), home.evidence("gold").raised("classification-lost")) == (
        {"to": "personal"},
        set(),
    )


def test_where_columns_cannot_be_traced_the_whole_table_is_suggested_and_the_rule_cannot_pass(home):
    partial = table("partial", columnLineage=column_lineage(id="raw.id"), schema=schema("id", "mystery"))
    home.ingest(run("copy1", 1, RAW, "opaque"), run("part1", 1, RAW, partial), run("next1", 2, "opaque", "later"))
    assert [suggestions(home, name) for name in ("opaque", "partial", "later")] == [{None: "special"}] * 3
    statuses = {each["rule"]: each["status"] for each in home.evidence("later")["rules"]}
    assert statuses["classification-lost"] == "not evaluated"


def test_rows_that_an_earlier_write_left_keep_their_suggestion(home):
    home.ingest(
        run("load1", 1, RAW, made("gold", column_lineage(note="raw.email"))),
        run("merge1", 2, "gold other", made("gold", column_lineage(note="other.note"))),
        run("copy1", 3, "gold", made("copy", column_lineage(text="gold.note"))),
    )
    assert suggestions(home, "copy") == {"text": "personal"}


def test_a_label_flows_into_and_out_of_a_nested_column(home):
    def cites(column):
        return {"fields": {"x": {"inputFields": [table("raw") | {"field": column}]}}}

    raw = table("raw", tags=tags(**{"address.city": "pii", "contact": "pii"}))
    home.ingest(
        [
            each
            for n, column in enumerate(("address", "contact.email", "address.zip"))
            for each in run(f"a{n}", 1, raw, made(f"out{n}", cites(column)))
        ]
    )
    assert [suggestions(home, f"out{n}") for n in range(3)] == [{"x": "personal"}, {"x": "personal"}, {}]


def test_a_count_of_personal_values_is_not_personal_and_only_real_hashes_are_masks(home):
    sql = {"sql": {"query": "select count(distinct email) as n, share_of(email) as x, sha2(email, 256) as y from raw"}}
    home.ingest(run("sum1", 1, RAW, "gold", job_facets=sql))
    assert {each["column"]: each["pseudonymised"] for each in home.show("gold")["classifications"]} == {
        "x": False,
        "y": True,
    }
