import csv
import io
import re
from html import unescape

import openpyxl
import pytest

from tests.support.events import (
    VIEW,
    checked,
    column_lineage,
    dataset_event,
    job_event,
    materialized,
    owned_by,
    renamed,
    replacing,
    run,
    schema,
    symlink,
    table,
    versioned,
)
from tests.support.figures import define, pin, three_loads
from tests.support.pages import url_of, visit
from tests.support.users import add_user


@pytest.fixture
def olga(home):
    return add_user(home, "olga", "officer")


def impact(user, query):
    response = user.api("GET", f"/api/v1/impact?{query}")
    assert response.status_code == 200, response.content
    return response.json()


def touched(user, query, field="effect"):
    found = impact(user, query)["touched"]
    return {".".join(filter(None, (each["item"]["name"], each["item"]["column"]))): each[field] for each in found}


def test_a_change_touches_all_downstream_and_a_column_only_what_uses_it_or_may(home, olga):
    three_loads(home)
    define(home)
    pin(home, "--confirm")
    ids = replacing("ids", schema=schema("id"), columnLineage=column_lineage(id="raw.id"))
    board = table("board", ownership=owned_by("Bo"))
    home.ingest(run("ids1", 90, "raw", ids), run("copy1", 90, "gold", "copy"), job_event("show", 91, "copy", board))
    assert touched(olga, "subject=raw") == dict.fromkeys(
        ("gold", "ids", "copy", "board", "revenue", "march"), "touched"
    )
    assert touched(olga, "subject=raw&column=amount") == {
        "gold.total": "touched",
        "revenue": "touched",
        "march": "touched",
        "copy": "possible",
        "board": "possible",
        "ids": "clear",
    }
    assert touched(olga, "subject=raw&column=id")["revenue"] == "clear"
    assert touched(olga, "subject=raw&at=2026-03-02").keys() == {"gold", "revenue"}
    assert touched(olga, "kind=metric&subject=revenue") == {"march": "touched"}
    second = impact(olga, "subject=raw&limit=4&offset=4")
    assert (second["count"], len(second["touched"])) == (6, 2)
    text = visit(olga, "/impact/?subject=raw").text
    assert "would touch 1 figure, 1 metric and 4 datasets." in text
    assert "Bo (1)" in text


def test_a_failed_check_touches_what_read_that_version_and_not_all_that_is_downstream(home, olga):
    home.ingest(
        *(run(f"load{n}", 24 * n, "shop", replacing("raw", version={"datasetVersion": f"v{n}"})) for n in range(3)),
        run("test1", 25, checked("raw", ("not_null", False))),
        run("sum1", 2, "raw", replacing("gold")),
        run("sum2", 26, "raw", replacing("gold")),
        run("sum3", 52, "raw", replacing("gold")),
        run("late1", 51, "raw", replacing("late")),
        run("named1", 53, versioned("raw", "v1"), replacing("named")),
        run("pile1", 27, "raw", materialized("pile", "incremental")),
        run("pile2", 54, "raw", materialized("pile", "incremental")),
        run("vague1", 27, "raw", "vague"),
        run("vague2", 54, "raw", "vague"),
        run("after1", 55, "vague", replacing("after")),
        run("once1", 27, "raw", replacing("retired")),
        run("once2", 55, "shop", replacing("retired")),
        run("view1", -5, "raw", table("view", datasetType=VIEW)),
        job_event("show", 0, "late", "board"),
        run("through1", 28, "view", replacing("through")),
    )
    define(home)
    pin(home, "--confirm", "--published", "2026-03-02T12:00:00Z", name="bad")
    pin(home, "--confirm", "--published", "2026-03-04T12:00:00Z", name="good")
    assert [(each["version"], each["checks"]) for each in impact(olga, "subject=raw")["failures"]] == [
        ("load1", ["not_null"])
    ]
    quality = visit(olga, url_of("raw", "quality").removeprefix("/admin"))
    (link,) = re.findall(r'href="([^"]*)">What did it reach', quality.html)
    assert (link.endswith("version=load1"), "Reached" in visit(olga, unescape(link)).text) == (True, True)
    assert touched(olga, "subject=raw&version=load1") == {
        **dict.fromkeys(("gold", "named", "pile", "vague", "retired", "through", "bad"), "touched"),
        **dict.fromkeys(("after", "view", "revenue"), "possible"),
        **dict.fromkeys(("late", "board", "good"), "clear"),
    }
    why = touched(olga, "subject=raw&version=v1", "why")
    assert (
        why["named"] == "That data went into 1 version of it, from 2026-03-03 05:10:00 UTC. The newest still holds it."
    )
    assert "The newest doesn't hold it. Versions were matched by time" in why["gold"]
    assert "2 versions" in why["pile"]
    assert "The newest may hold it" in why["vague"]
    assert "retired" not in touched(olga, "subject=raw")
    assert "version=load1" in visit(olga, "/impact/?subject=raw").html
    text = visit(olga, "/impact/?subject=raw&version=load1").text
    assert "failed not_null. Its data reached 1 figure and 6 datasets." in text
    assert "but not made from that version: 1 figure and 2 datasets." in text
    assert "had no version 'v9'" in visit(olga, "/impact/?subject=raw&version=v9", 404).text


def test_issued_reports_are_found_after_renames_and_aliases_and_only_by_officers(home, olga):
    three_loads(home)
    define(home)
    pin(home, "--confirm")
    home.report("--figure", "march")
    home.report("gold", ending=".json")
    home.ingest(
        renamed(100, "gold", "platinum"),
        run("other1", 101, "elsewhere", "gold"),
        dataset_event(102, table("s3-raw", symlinks=symlink("raw"))),
    )

    def relying(query):
        return [(each["subject"], each["effect"]) for each in impact(olga, query)["reports"]]

    for query in ("subject=platinum", "subject=platinum&version=sum2", "subject=s3-raw", "kind=metric&subject=revenue"):
        assert relying(query) == [("march", "touched")]
    assert relying("kind=figure&subject=march") == [("march", "touched")]
    assert relying("subject=platinum&version=sum3") == [("march", "clear")]
    assert relying("subject=gold") == []

    report, owner = impact(olga, "subject=raw")["reports"][0]["report"], add_user(home, "otto", "owner")
    assert f"/reports/{report}/" in visit(olga, "/impact/?subject=raw").html
    assert report in visit(olga, "/impact/?subject=raw&format=csv").html
    assert (impact(owner, "subject=raw")["reports"], impact(owner, "subject=raw")["report_count"]) == (None, None)
    for query in ("", "&format=csv"):
        html = visit(owner, f"/impact/?subject=raw{query}").html
        assert report not in html
        assert "1 issued report" not in html


def test_formulas_and_markup_stay_text_in_the_page_and_the_exports(home, olga):
    home.ingest(run("load1", 1, "raw", table("=1+1", "<b>\x07", ownership=owned_by("@SUM(A1)")), job="<i>"))
    assert "The job &lt;i&gt; makes it" in visit(olga, "/impact/?subject=raw").html
    text = olga.api("GET", "/api/v1/impact/export?subject=raw").content.decode("utf-8-sig")
    _, row = csv.DictReader(io.StringIO(text))
    assert (row["name"], row["owners"], row["effect"]) == ("'=1+1", "'@SUM(A1)", "touched")
    book = openpyxl.load_workbook(io.BytesIO(olga.client.get("/impact/?subject=raw&format=xlsx").content))
    assert [(each.value, each.data_type) for each in book.active[3][2:4]] == [("<b>[U+0007]", "s"), ("=1+1", "s")]
    assert "csv or xlsx" in visit(olga, "/impact/?subject=raw&format=pdf", 400).text
