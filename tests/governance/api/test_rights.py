import pytest

from tests.support.events import dataset_event, owned_by, renamed, run, schema, symlink, table
from tests.support.office import labels, named


@pytest.fixture(autouse=True)
def _tables(home, officer, ana, ben):
    home.ingest(run("load1", 1, "free", [table(each, schema=schema("email")) for each in ("anas", "bens")]))
    officer.assign("anas", ana.party)
    officer.assign("bens", ben.party)


def test_an_owner_changes_anothers_dataset_by_no_route(home, officer, ana, ben):
    label = {"column": "email", "level": "special"}
    ben.label("bens", None, "personal")
    request = ben.label("bens", None, "none", 202)["waiting"][0]["request"]
    source = ben.post("sources", 201, name="CRM", reason="New")["id"]
    home.ingest(dataset_event(2, table("bens", schema=schema("email", "phone"))))
    ids, size = ana.items("suggestions", "id"), home.size()
    for parts in (
        {"labels": [label]},
        {"labels": [label], "create": True},
        {"owners": [{"party": ana.party}]},
        {"details": [{"field": "layer", "text": "gold"}]},
        {"inputs": {"datasets": [named("anas")]}},
        {"aliases": [named("anas") | {"same": True}]},
        {"confirm": True},
    ):
        assert "'bens'" in ana.change("bens", 403, **parts)["detail"]
    ana.changes(*(named(each) | {"labels": [label]} for each in ("anas", "bens")), status=403)
    ana.label("free", None, "none", 403)
    ana.assign("anas", ben.party, 403)
    for same in (True, False, None):
        ana.alias("anas", "bens", same, 403)
    ana.post("columns/changes", 403, label=label, mine=False, reason="All")
    for verb in ("accept", "reject"):
        ana.post(f"suggestions/{verb}", 403, ids=ids, reason="All")
    for verb in ("approve", "decline"):
        ana.post(f"approvals/{request}/{verb}", 403, reason="Fine")
    ana.rule("*", ana.party, 403)
    ana.post(f"people/{ben.party}/hand-over", 403, to=ana.party, reason="Mine")
    ana.patch(f"people/{ana.party}", 403, known_as=["ben"])
    ana.patch(f"sources/{source}", 403, country="FR")
    ana.patch("policy", 403, second_person=False)
    assert home.size() == size


def test_a_linked_producer_name_shows_the_person_and_grants_nothing(home, officer, ana):
    home.ingest(dataset_event(2, table("free", ownership=owned_by("User:Ana"))))
    officer.patch(f"people/{ana.party}", known_as=["user:ana"])
    assert [(each["party"]["name"], each["assigned"]) for each in home.show("free")["owners"]] == [("ana", False)]
    ana.label("free", None, "none", 403)
    assert ana.items("datasets", "name", mine=True) == ["anas"]


@pytest.mark.parametrize("other", ["free", "bens"])
def test_a_reported_symlink_grants_nothing(home, officer, ana, other):
    home.ingest(dataset_event(2, table("anas", symlinks=symlink(other))))
    for name in (other, "anas"):
        ana.label(name, None, "none", 403)
    officer.assign("anas", ana.party, since="2026-01-01")
    ana.label("anas", None, "none")


def test_a_tables_own_location_takes_no_right_away(home, ana):
    home.ingest(run("spark1", 2, "free", table("lake/anas", "s3://bucket", symlinks=symlink("anas"))))
    ana.label("anas", None, "none")


def test_a_rename_to_ones_own_name_grants_nothing(home, ana):
    home.ingest(renamed(2, "bens", "anas"))
    for name in ("anas", "bens"):
        ana.label(name, None, "none", 403)


@pytest.mark.parametrize("name", ["bens", "hr.pay"])
def test_a_rename_into_ones_rule_grants_nothing_until_an_officer_says_so(home, officer, ana, ben, name):
    officer.rule("sales.*", ana.party)
    officer.rule("hr.*", ben.party)
    home.ingest(run("pay1", 1, "free", "hr.pay"), renamed(2, name, "sales.pay"), renamed(2, "free", "sales.free"))
    assert "which is not assigned to you" in ana.label("sales.pay", None, "none", 403)["detail"]
    ana.label("sales.free", None, "none")
    officer.assign("sales.pay", ana.party)
    ana.label("sales.pay", None, "personal")
    assert labels(home.show("sales.pay")) == {None: "personal"}
