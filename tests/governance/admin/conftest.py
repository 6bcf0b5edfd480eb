import pytest

from tests.support.events import column_lineage, run, schema, table
from tests.support.pages import assign
from tests.support.users import add_user


@pytest.fixture
def officer(home):
    """With a chain: crm feeds clean, which feeds mart. Each has the columns id, contact and note."""
    columns = ("id", "contact", "note")

    def made_from(name, source):
        lineage = column_lineage(**{each: f"{source}.{each}" for each in columns})
        return table(name, schema=schema(*columns), columnLineage=lineage)

    home.ingest(
        run("clean1", 1, table("crm", schema=schema(*columns)), made_from("clean", "crm")),
        run("mart1", 2, "clean", made_from("mart", "clean")),
    )
    return add_user(home, "olga", "officer")


@pytest.fixture
def owner(home, officer):
    """Of crm and clean, and not of mart."""
    user = add_user(home, "dana", "owner")
    for name in ("crm", "clean"):
        assign(officer, name, user.party)
    return user
