import pytest

from tests.support.events import run
from tests.support.handover import sealed
from tests.support.users import add_user


@pytest.fixture
def officer(home):
    return add_user(home, "olga", "officer")


@pytest.fixture
def report(home):
    home.ingest(run("load1", 1, "raw", "gold"))
    return sealed(home)
