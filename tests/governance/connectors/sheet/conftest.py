import pytest

from tests.support.sheets import estate


@pytest.fixture
def home(home):
    home.ingest(estate())
    return home
