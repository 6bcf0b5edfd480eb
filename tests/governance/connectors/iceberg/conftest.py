import pytest

from tests.support.lakes import Lake
from tests.support.rest_catalogs import served


@pytest.fixture
def lake(home, tmp_path):
    return Lake(tmp_path / "lake").register(home)


@pytest.fixture
def rest(home, tmp_path):
    """A registered REST catalog. Its tables are written through `rest.lake`."""
    with served(Lake(tmp_path / "lake")) as server:
        server.lake.register(home, properties=server.properties)
        yield server


@pytest.fixture(params=["sql", "rest"])
def any_lake(request):
    return request.getfixturevalue("lake") if request.param == "sql" else request.getfixturevalue("rest").lake
