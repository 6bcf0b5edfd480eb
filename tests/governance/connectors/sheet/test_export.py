from datetime import UTC, datetime, timedelta

import openpyxl
import pytest

from governance.access.actors import command_actor
from governance.lineage.names import Name
from governance.provenance.acts import Assignment, Detail, Label, OwnerRule, Party, System
from governance.stewardship.changes import Change
from governance.stewardship.deciding import decide
from governance.stewardship.people import describe_party
from governance.stewardship.registry import describe_system, set_owner_rule
from tests.support.events import NAMESPACE, dataset_event, schema, symlink, table
from tests.support.sheets import REGISTER, imported, levels, records

AWKWARD = [
    *("=1+1", "+x", "-x", "@x", "\tx", " x ", "007", "1e5", "TRUE", "MARCH1", "'=x", "''=x", "'t", "#N/A", "n/a"),
    *(
        "a\x00b",
        "a\rb",
        "a\nb",
        "a\n=b",
        "a;=b",
        'a,"b"',
        "[U+0041]",
        "_x0041_",
        "x005F_",
        "\u202ex",
        "x\ufeff",
        "名前",
    ),
]


def exported(home, ending=".csv", *options):
    home.run("export", "sheet", "-o", path := home.path(ending), *options)
    return path


def say(name, *statements):
    decide(command_actor(), [Change(Name(NAMESPACE, name), statements)], reason="Test")


def person(key, name):
    return describe_party(command_actor(), Party(id=key, kind="person", name=name, reason="Test")).id


def assert_round_trip(home, path):
    size = home.size()
    done = home.run("import", "sheet", path)
    assert (done.out, done.err, home.size()) == ("Nothing differs from what is on record.\n", "", size)


def test_only_what_people_decided_is_in_the_columns_that_an_import_reads(home):
    imported(home, "dataset,column,steward,classification,since\ncustomers,diagnosis,Ann,special,2026-02-15\n")
    rule = OwnerRule(namespace="*", name="ord*", role="accountable", party=person("p1", "Bob"), reason="Test")
    set_owner_rule(command_actor(), rule)
    rows = records((path := exported(home)).read_bytes())
    assert rows[2].pop("suggestion (read only)").startswith("personal: ")
    rows[1].pop("suggestion (read only)", None)
    assert {each.pop("namespace") for each in rows} == {NAMESPACE}
    other = "owner by rule or producer (read only)"
    assert rows == [
        {"dataset": "customers", "steward": "Ann", "since": "2026-02-15", other: "bot (producer)"},
        {"dataset": "customers", "column": "id", "producer's label (read only)": "none"},
        {"dataset": "customers", "column": "email"},
        {"dataset": "customers", "column": "diagnosis", "classification": "special", "since": "2026-02-15"},
        {"dataset": "orders", other: "Bob (rule)"},
        {"dataset": "orders", "column": "id"},
        {"dataset": "orders", "column": "total"},
    ]
    assert_round_trip(home, path)
    assert {each["dataset"] for each in records(exported(home, ".csv", "--owner", "bob").read_bytes())} == {"orders"}
    assert "Did you mean 'Bob'" in home.run("export", "sheet", "-o", path, "--owner", "Bobb", status=2).err
    assert ".csv or .xlsx" in home.run("export", "sheet", "-o", home.path(".ods"), status=2).err


@pytest.mark.parametrize("ending", [".csv", ".xlsx"])
def test_any_text_stays_text_and_comes_back_as_it_was(home, ending):
    home.ingest([dataset_event(1, table(each, schema=schema(each))) for each in AWKWARD])
    for number, each in enumerate(AWKWARD):
        owner = Assignment(role="accountable", party=person(f"p{number}", each))
        say(each, owner, Label(column=each, level="personal"), Detail(field="description", text=each))
    path = exported(home, ending)
    rows = records(path.read_bytes())
    assert sum("description" in each and "owner" in each for each in rows) == len(AWKWARD)
    assert sum("classification" in each for each in rows) == len(AWKWARD)
    if ending == ".csv":
        names = {each["dataset"] for each in rows}
        assert {"'=1+1", "'007", "'1e5", "'MARCH1", "[U+0009]x", "a;[U+003D]b", "'t", "名前"} <= names
        assert not any(cell[0] in "=+-@\t\r" for each in rows for cell in each.values())
    else:
        assert {cell.data_type for row in openpyxl.load_workbook(path).active for cell in row if cell.value} == {"s"}
    assert_round_trip(home, path)


@pytest.mark.parametrize("ending", [".csv", ".xlsx"])
def test_different_dates_and_plans_come_back_as_they_were(home, ending, settings):
    settings.TIME_ZONE = "Europe/Berlin"
    ann, bob, ahead = person("p1", "Ann"), person("p2", "Bob"), datetime.now(UTC) + timedelta(days=30)
    describe_system(command_actor(), System(id="s1", name="Salesforce", reason="Test"))
    say(
        "customers",
        Assignment(role="accountable", party=ann),
        Assignment(role="accountable", party=bob, since=ahead),
        Assignment(role="steward", party=ann, since=datetime(2026, 2, 15, 9, 30, 0, 5, UTC)),
        Assignment(role="technical", party=ann),
        Assignment(role="technical", party=None, since=ahead),
        Detail(field="source_system", text="s1", since=datetime(2026, 1, 31, 23, tzinfo=UTC)),
        Detail(field="freshness", text="2d"),
        Label(column=None, level="personal", confidentiality="internal"),
        Label(column="email", level="personal", category="contact"),
        Label(column="email", level="special", category="", since=ahead),
    )
    path = exported(home, ending)
    own = [each for each in records(path.read_bytes()) if each["dataset"] == "customers" and "column" not in each]
    assert (own[0]["source system"], own[0]["since"]) == ("Salesforce", "2026-02-01")
    assert (own[1]["steward"], own[1]["since"]) == ("Ann", "2026-02-15T10:30:00.000005+01:00")
    assert [each["owner"] for each in own if "owner" in each] == ["Ann", "Bob"]
    assert own[0]["also decided (read only)"].startswith("Technical owner: Ann")
    assert_round_trip(home, path)


def test_names_that_were_decided_apart_and_then_joined_are_left_as_they_are(home):
    say("customers", Label(column="id", level="personal"))
    say("orders", Label(column="id", level="none"))
    home.ingest(dataset_event(2, table("customers", symlinks=symlink("orders"))))
    assert_round_trip(home, exported(home))


def test_an_export_serves_as_a_form(home):
    imported(home, REGISTER)
    book = openpyxl.load_workbook(path := exported(home, ".xlsx"))
    assert book.active["C5"].value == "diagnosis"
    book.active["E5"] = "special"
    book.save(path)
    assert home.run("import", "sheet", path).out == "Recorded 1 change to 1 dataset.\n"
    assert levels(home) == {"email": "personal", "diagnosis": "special"}
