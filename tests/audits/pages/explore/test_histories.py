import gzip
import json
import re
from pathlib import Path

import pytest
from django.contrib.staticfiles import finders

from audits.exploring import today
from governance.access.actors import command_actor
from governance.ledger.redaction import redact
from tests.support.browsing import cells, click, links, opened
from tests.support.events import (
    DATA,
    MINUTE,
    NAMESPACE,
    checked,
    dataset_event,
    event,
    job_event,
    lifecycle,
    renamed,
    run,
    schema,
    table,
)
from tests.support.figures import define, pin, three_loads
from tests.support.metadata import commit, import_table
from tests.support.office import Caller
from tests.support.pages import visit
from tests.support.users import add_user

HOSTILE = '</title><script>alert(1)</script>"\x00\x1b\u202e' + "x" * 2000


@pytest.fixture
def officer(home):
    return add_user(home, "olga", "officer")


@pytest.fixture
def api(officer):
    return Caller(officer.token)


def id_of(api, kind, name):
    return dict(api.items("search", "name", "id", kind=kind))[name]


def written(name, rows):
    return table(name) | {"outputFacets": {"outputStatistics": {"rowCount": rows}}}


def bars(page):
    return [(kind, float(height)) for kind, height in re.findall(r'<g class="(\w+)">.*?height="([\d.]+)"', page.html)]


def crawl(user, only="/(datasets|jobs|runs|people|metrics)/"):
    """Every one of these pages that search leads to."""
    waiting, seen = [f"/search/?kind={each}" for each in ("dataset", "job", "person", "metric", "column")], {}
    while waiting:
        if (address := waiting.pop()) not in seen:
            seen[address] = page = visit(user, address)
            waiting += [each for _, each in links(page) if re.match(only, each)]
    return seen


def test_a_job_lists_its_runs_with_errors_and_only_the_durations_that_are_known(home, officer, api):
    error = {"errorMessage": {"message": "Disk full\n  at line 3"}, "acme_cost": {"_producer": "x", "euros": 1.5}}
    home.ingest(
        run("load1", 1, "raw", "gold", end=1 + 20 * MINUTE),
        run("load2", 2, "raw", "gold", state="FAIL", facets=error, parent="night1"),
        event("load3", "COMPLETE", 3, "raw", "gold"),
        event("load4", "START", 4, "raw", "gold"),
        event("load2", "COMPLETE", 2, job="namesake"),
        run("night1", 0),
        job_event("load", 5, "raw", "gold"),
    )
    page = opened(officer, "job", "load")
    assert cells(page, "runs") == [
        ["2026-03-01 04:00:00 UTC", "No end reported", "Unknown", ""],
        ["2026-03-01 03:00:00 UTC", "Completed", "Unknown", ""],
        ["2026-03-01 02:00:00 UTC", "Failed", "10 min", "Disk full"],
        ["2026-03-01 01:00:00 UTC", "Completed", "20 min", ""],
    ]
    assert bars(page) == [("pass", 130), ("fail", 65)]
    assert "Of 4 runs shown, 1 failed or aborted. Those of known length took 10 min to 20 min." in page.text

    page = click(officer, page, "2026-03-01 02:00:00 UTC")
    assert [row[0] for row in cells(page, "events")] == ["Start", "Fail"]
    assert re.search(r'acme_cost Kept, not interpreted .*\{ "euros": 1.5 \} errorMessage 2026', page.text)
    assert {"night", "namesake", "raw", "gold"} <= dict(links(page)).keys()
    assert "Failed" not in click(officer, page, "namesake").text

    assert "gold" in click(officer, page, "Impact of gold").text

    job = id_of(api, "job", "load")
    runs = api.get(f"jobs/{job}/runs", offset=2, limit=1)
    assert (runs["count"], [(each["run_id"], each["seconds"]) for each in runs["results"]]) == (4, [("load2", 600)])
    assert api.get(f"jobs/{job}")["latest"]["run_id"] == "load4"
    shown = api.get(f"runs/{runs['results'][0]['id']}", job=job)
    assert [(each["name"], each["understood"]) for each in shown["facets"]] == [
        ("acme_cost", False),
        ("errorMessage", True),
        ("parent", True),
    ]
    for path in ("runs/zz", "runs/00", "jobs/0", "datasets/0/versions"):
        api.get(path, 404)


def test_versions_and_runs_are_paged_newest_first(home, officer, api):
    home.ingest(*(run(f"load{n}", n, "raw", written("gold", n)) for n in range(1, 54)), run("read", 60, "gold"))
    page = opened(officer, "dataset", "gold", "Versions", "Next")
    assert [row[3] for row in cells(page, "versions")] == ["3", "2", "1"]
    assert [height for _, height in bars(page)] == [43.3, 86.7, 130]
    assert cells(click(officer, page, "Runs"), "runs")[0][1:3] == ["read", "Input"]
    assert "51 to 53 of 53" in opened(officer, "job", "load", "Next").text
    gold = id_of(api, "dataset", "gold")
    assert api.items(f"datasets/{gold}/versions", "run_id", offset=1, limit=2) == ["load52", "load51"]
    assert api.items(f"datasets/{gold}/runs", "run_id", "as_output", limit=2) == [("read", False), ("load53", True)]


def test_a_long_history_is_kept_between_pages_but_never_past_an_entry_that_bears_on_it(home, api, monkeypatch):
    monkeypatch.setattr(today, "LONG_HISTORY", 1)
    home.ingest(event("load1", "COMPLETE", 1, "raw", "gold"), event("load2", "START", 2, "raw", "gold"))
    path, size = f"datasets/{id_of(api, 'dataset', 'gold')}/runs", home.size()

    def read():
        page = api.get(path)
        return page["ledger_size"] - size, [each["state"] for each in page["results"]]

    assert read() == (0, ["OPEN", "COMPLETE"])
    home.ingest(event("other", "COMPLETE", 3, "raw", "elsewhere"))
    assert read() == (0, ["OPEN", "COMPLETE"])
    home.ingest(event("load2", "FAIL", 3))
    assert read() == (2, ["FAIL", "COMPLETE"])
    home.ingest(event("load3", "ABORT", 4, (), "gold"))
    assert read() == (3, ["ABORT", "FAIL", "COMPLETE"])
    redact(command_actor(), size + 2, "Sent by mistake", [])
    assert read() == (4, ["FAIL", "COMPLETE"])


def test_schema_history_holds_only_what_a_writer_changed(home, officer, api):
    retyped = {"fields": [{"name": "id", "type": "bigint"}, {"name": "phone", "type": "text", "description": "Mobile"}]}
    home.ingest(
        run("load1", 1, (), table("gold", schema=schema("id", "email"))),
        run("read", 2, table("gold", schema=schema("id"))),
        run("load2", 3, (), table("gold", schema=schema("email", "id"))),
        run("load3", 4, (), table("gold", schema=schema("never")), state="FAIL"),
        run("load4", 5, (), table("gold", schema=retyped, acme={"tier": "one"})),
    )
    page = opened(officer, "dataset", "gold", "Schema history")
    assert [row[:2] for row in cells(page, "schemas")] == [
        ["2026-03-01 05:00 UTC", "Added phone Removed email Retyped id, from text to bigint"],
        ["2026-03-01 01:00 UTC", "First report, with 2 columns"],
    ]
    assert cells(click(officer, page, "Columns"), "columns")[1] == [
        "phone",
        "text",
        "No label of its own",
        "2026-03-01 05:00 UTC",
        "Mobile",
    ]
    gold = id_of(api, "dataset", "gold")
    assert api.items(f"datasets/{gold}/schemas", "removed") == [["email"], []]
    facets = {name: json.loads(text) for name, text in api.items(f"datasets/{gold}/facets", "name", "text")}
    assert facets == {"acme": {"tier": "one"}, "schema": retyped}
    assert '"tier": "one"' in click(officer, page, "Facets").text


def test_the_quality_chart_counts_the_results_that_stand(home, officer, api):
    home.ingest(
        [each for n in (1, 3, 5) for each in run(f"load{n}", n, "raw", "gold")],
        run("test1", 2, checked("gold", ("unique", False), ("filled", True))),
        run("test2", 2.5, checked("gold", ("unique", True))),
        run("test3", 6, [checked("gold", ("unique", False), ("filled", True)), checked("raw", ("fresh", False))]),
    )
    for day, value in (("01T04:00", "-5"), ("02", "15")):
        metrics = [{"name": "sum", "column": "net", "value": value}]
        api.post("datasets/quality", 201, namespace=NAMESPACE, name="gold", time=f"2026-03-{day}", metrics=metrics)
    page = opened(officer, "dataset", "gold")
    assert "1 of 2 passed on its newest version Fail unique" in page.text
    page = click(officer, page, "Quality")
    assert bars(page) == [("pass", 130), ("fail", 65), ("pass", 65), ("plain", 32.5), ("plain", 97.5)]
    assert "Of 3 versions shown, 1 failed a check and 1 had none." in page.text
    assert "sum of net (declared): latest 15, lowest -5, highest 15" in page.text
    assert bars(opened(officer, "dataset", "raw", "Quality")) == [("fail", 130)]


def test_the_snapshot_timeline_is_to_scale_and_marks_the_unexplained(home, officer, api):
    home.ingest(run("load", 1, "raw", "gold"))
    import_table(home, "gold", commit(1, 1.1, run="load"), commit(2, 11.1, "delete"), commit(3, 41.1, "replace"))
    page = opened(officer, "dataset", "gold", "1 of its snapshots")
    assert [(row[1], row[4]) for row in cells(page, "snapshots")] == [
        ("3", ""),
        ("2", "Unexplained Account for it"),
        ("1", "Run load"),
    ]
    marks = re.findall(r'snapshot (\d)</title><(\w+) \w+="M?([\d.]+)', page.html)
    assert sorted(marks) == [("1", "circle", "120.0"), ("2", "path", "335.0"), ("3", "circle", "980.0")]
    assert "Completed" in click(officer, page, "Run load").text
    assert api.items(f"datasets/{id_of(api, 'dataset', 'gold')}/snapshots", "snapshot_id", offset=1) == ["2", "1"]


def test_a_dataset_says_that_it_was_dropped_or_its_load_failed_until_it_is_written_again(home, officer):
    drop = dataset_event(2, table("gold", lifecycleStateChange=lifecycle("DROP")))
    home.ingest(run("load1", 1, (), "gold"), drop, run("load2", 3, (), "gold", state="FAIL"))
    page = opened(officer, "dataset", "gold")
    assert "It was dropped at 2026-03-01 02:00 UTC" in page.text
    assert "Failed at 2026-03-01 03:10:00" in click(officer, page, "did not complete").text
    home.ingest(run("load3", 4, (), "gold"))
    assert not re.search("dropped|did not complete", visit(officer, page.url).text)


def test_a_run_leads_to_the_dataset_that_bore_the_name_then(home, officer):
    home.ingest(run("old", 1, (), "orders"), renamed(2, "orders", "archive"), run("new", 3, (), "orders"))
    assert [row[1] for row in cells(opened(officer, "job", "old", "orders", "Runs"), "runs")] == ["old"]
    assert "<h1>archive</h1>" in opened(officer, "job", "old", "orders").html


def test_pages_offer_the_next_step_and_editing_only_to_those_who_may(home, officer, api):
    three_loads(home)
    define(home)
    pin(home, "--confirm")
    owner = add_user(home, "owen", "owner")
    api.assign("raw", owner.party)
    for kind, name in (("dataset", "gold"), ("metric", "revenue"), ("figure", "march")):
        page = opened(officer, kind, name)
        for step in ("Request a report", "Lineage", "Impact", "Findings", "What changed?"):
            assert name in click(officer, page, step).html
        assert click(officer, page, "Edit in the admin", "View on the site").url == page.url
        assert not {"Edit in the admin", "Request a report"} & dict(links(visit(owner, page.url))).keys()
    assert "Edit in the admin" in opened(owner, "person", "owen", "raw").text
    assert "Nobody has worked this figure out again" in opened(owner, "dataset", "raw", "gold", "revenue", "march").text


def test_a_facet_may_hold_data_so_only_officers_and_its_datasets_owners_read_its_text(home, officer, api):
    secret = {"sample": {"row": "ann@example.com"}}
    home.ingest(run("load", 1, table("raw", **secret), table("gold", **secret), facets=secret, job_facets=secret))
    owner = add_user(home, "owen", "owner")
    api.assign("raw", owner.party)
    seen = {user.name: [k for k, v in crawl(user).items() if "ann@" in v.html] for user in (officer, owner)}
    assert (len(seen["olga"]), seen["owen"]) == (4, [f"/datasets/{id_of(api, 'dataset', 'raw')}/facets/"])
    job = id_of(api, "job", "load")
    paths = (
        f"jobs/{job}",
        f"runs/{api.get(f'jobs/{job}')['latest']['id']}",
        f"datasets/{id_of(api, 'dataset', 'gold')}/facets",
    )
    for caller, is_shown in ((api, True), (Caller(owner.token), False)):
        assert ["ann@" in str(caller.get(each)) for each in paths] == [is_shown] * 3


@pytest.fixture
def hostile_pages(home, officer):
    metrics = {"dataQualityMetrics": {"columnMetrics": {HOSTILE: {"nullCount": 5}}}}
    facets = {HOSTILE: {HOSTILE: HOSTILE}, "errorMessage": {"message": HOSTILE}, "sql": {"query": HOSTILE}}
    facets["documentation"] = {"description": HOSTILE}
    dataset = table(HOSTILE, HOSTILE, schema=schema(HOSTILE), ownership={"owners": [{"name": HOSTILE}]}, **facets)
    test = checked(HOSTILE, (HOSTILE, False), namespace=HOSTILE)
    test["inputFacets"] |= metrics
    home.ingest(
        run(HOSTILE, 1, (), dataset, job=HOSTILE, facets=facets, job_facets=facets),
        run("test", 2, test, parent=HOSTILE),
        event("late", "COMPLETE", "9999-12-31T23:59:59Z", (), dataset, job=HOSTILE),
        dataset_event("0001-01-01T00:00:00Z", dataset),
    )
    return crawl(officer)


def test_long_names_make_no_page_wider_than_the_window(hostile_pages, browser):
    sheets = ("admin/css/base.css", "custody/admin.css", "custody/site.css", "custody/explore.css")
    style = "".join(Path(finders.find(each)).read_text() for each in sheets)
    tab, widths = browser.new_page(), {}
    for address, page in hostile_pages.items():
        tab.set_content(f"<style>{style}</style>" + page.html[page.html.index("<body") :])
        widths[address] = tab.evaluate("document.querySelector('#content').scrollWidth")
    assert {address: width for address, width in widths.items() if width > tab.viewport_size["width"]} == {}


def test_hostile_names_stay_text_on_every_page(hostile_pages):
    pages = hostile_pages
    assert len(pages) > 16
    assert [address for address, page in pages.items() if re.search("<script>|[\0\x1b\u202e]", page.html)] == []
    assert (
        'nullCount of </title><script>alert(1)</script>"[U+0000]'
        in next(v for k, v in pages.items() if "quality" in k).text
    )


def test_every_page_opens_on_what_dbt_and_airflow_really_send(home, officer):
    for name in ("airflow", "dbt-structured"):
        home.run("ingest", home.file(gzip.decompress((DATA / f"{name}.jsonl.gz").read_bytes())))
    pages = crawl(officer, "/(jobs|runs)/|/datasets/[^/]*/(quality/|facets/)?$")
    runs = [page.text for address, page in pages.items() if address.startswith("/runs/")]
    assert any("Failed at" in each and "airflow" in each for each in runs)
    assert any("dbt_version Kept, not interpreted" in each for each in runs)
    assert any("1 failed a check" in page.text for page in pages.values())
