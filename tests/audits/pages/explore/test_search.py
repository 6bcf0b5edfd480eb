from urllib.parse import urlencode

import pytest

from audits.exploring import search
from governance.access.actors import command_actor
from governance.ledger.redaction import redact
from tests.support.browsing import cells, click, links, opened
from tests.support.events import NAMESPACE, event, job_event, owned_by, run, schema, table
from tests.support.figures import define, pin, three_loads
from tests.support.office import Caller
from tests.support.pages import visit
from tests.support.users import add_user


@pytest.fixture
def officer(home):
    return add_user(home, "olga", "officer")


@pytest.fixture
def api(officer):
    return Caller(officer.token)


def found(api, **query):
    return api.items("search", "kind", "name", **query)


def test_words_find_every_kind_with_the_nearest_name_first(home, officer, api):
    three_loads(home)
    define(home)
    pin(home, "--confirm")
    api.add("Révenue Office", "team", contact="revenue@example.com")
    home.ingest(
        run("r1", 1, "a_revenue_log", table("mart.REVENUE", schema=schema("net_revenue", "revenue")), job="revenue")
    )
    expected = [("metric", "revenue"), ("figure", "march"), ("dataset", "mart.REVENUE"), ("dataset", "a_revenue_log")]
    expected += [("column", "revenue"), ("column", "net_revenue"), ("job", "revenue"), ("person", "Révenue Office")]
    assert found(api, q="Revenue") == expected
    assert [each for start in (0, 3, 6, 9) for each in found(api, q="revenue", offset=start, limit=3)] == expected
    assert api.get("search", q="revenue", limit=1)["count"] == 8
    shown = [text for text, address in links(visit(officer, "/search/?q=revenue")) if "/search/" not in address]
    assert shown == [name for _, name in expected]
    assert found(api, q="RÉVENUE") == [("person", "Révenue Office")]
    assert api.items("search", "detail", "name", q="gold country") == [("gold", "country")]
    assert found(api, q="%") == found(api, q="r_w") == []
    assert found(api, q="r1") == [("run", "r1")]
    assert "Completed" in click(officer, visit(officer, "/search/?q=r1"), "r1").text


def test_each_filter_narrows_and_leaves_out_the_kinds_that_lack_it(home, officer, api):
    three_loads(home)
    home.ingest(run("copy", 1, "raw", table("export", "s3://bucket", ownership=owned_by("Ops@example.com"))))
    define(home)
    team = api.add("Finance", "team")
    api.assign("gold", team)
    api.change("gold", details=[{"field": "layer", "text": "gold"}])
    api.label("raw", "country", "personal")
    gold = [("dataset", "gold"), ("column", "country"), ("column", "orders"), ("column", "total")]
    assert found(api, layer="gold") == found(api, owner=team) == gold
    assert found(api, level="personal") == [("dataset", "raw"), ("column", "country")]
    assert found(api, namespace="s3://bucket") == found(api, owner="ops@example.com") == [("dataset", "export")]
    assert found(api, namespace="etl") == [("job", "copy"), ("job", "sum")]
    assert found(api, owner="none", q="r")[:2] == [("metric", "revenue"), ("dataset", "raw")]
    assert found(api, level="unclassified", namespace=NAMESPACE, kind="dataset") == [("dataset", "gold")]

    page = visit(officer, f"/search/?owner={team}&layer=gold")
    assert cells(page, "dataset-hits") == [[f"gold {NAMESPACE}", "Finance", "Gold", "Not classified"]]
    assert all(f'<option value="{each}"' in page.html for each in (team, "ops@example.com", "s3://bucket", "etl"))
    assert "Jobs" not in page.text
    assert cells(opened(officer, "person", "Finance"), "dataset-hits") == cells(page, "dataset-hits")


def test_browsing_is_paged_and_keeps_the_search(home, officer):
    assert "No dataset is known yet" in visit(officer, "/search/").text
    home.ingest([job_event(f"job_{each:02}", 1) for each in range(60)], job_event("other", 1))
    page = click(officer, visit(officer, "/search/?q=job_"), "All 60 jobs", "Next")
    assert [row[0] for row in cells(page, "job-hits")] == [f"job_{each}" for each in range(50, 60)]
    for number, first in (("9" * 5000, "job_50"), ("-1", "job_00"), ("x", "job_00")):
        assert cells(visit(officer, f"/search/?kind=job&page={number}"), "job-hits")[0][0] == first
    assert "Nothing matches" in visit(officer, "/search/?q=zebra").text


def test_columns_are_counted_only_some_way_ahead_and_say_so(home, officer, api, monkeypatch):
    monkeypatch.setattr(search, "_FEW_DATASETS", 1)
    columns = [f"c{each:04}" for each in range(1100)]
    home.ingest(
        job_event("load", 1, (), [table("wide", schema=schema(*columns)), table("far", "s3", schema=schema("c"))])
    )
    first, last = (api.get("search", kind="column", namespace=NAMESPACE, limit=10, offset=n) for n in (0, 1095))
    assert [(each["count"], each["has_more"]) for each in (first, last)] == [(1010, True), (1100, False)]
    assert [each["name"] for each in last["results"]] == columns[-5:]
    assert "1 to 50 of 1,050 or more" in click(officer, visit(officer, "/search/"), "All columns").text


def test_a_bad_search_is_told_why(officer, api):
    for query, why in (
        ({"q": "x" * 201}, "at most 200 characters"),
        ({"q": "a b c d e f g h i j k"}, "at most 10 words"),
        ({"owner": "\0"}, "Null characters"),
        ({"layer": "tin"}, "Layer: Select a valid choice"),
    ):
        assert why in visit(officer, f"/search/?{urlencode(query)}", 400).text
    assert "at most 10 words" in api.get("search", 400, q="a b c d e f g h i j k")["detail"]
    assert found(api, q="\0", owner="\0", namespace="\0") == found(api, q="\0") == []


def test_a_redacted_job_leaves_search_and_its_pages(home, officer, api):
    home.ingest(event("secret1", "COMPLETE", 1, "raw", "gold"))
    entry, page = home.size() - 1, opened(officer, "job", "secret")
    address = links(page)[1][1]
    assert "Completed" in visit(officer, address).text
    redact(command_actor(), entry, "Sent by mistake", [])
    assert found(api, q="secret") == []
    visit(officer, page.url, 404)
    visit(officer, address, 404)
