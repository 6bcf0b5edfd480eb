import pytest

from tests.support.quarters import Quarter


@pytest.fixture(scope="session")
def unchanging(tmp_path_factory):
    return Quarter(tmp_path_factory.mktemp("lake"))


@pytest.fixture
def quarter(home, unchanging):
    """Its tables are shared, so a test that writes to them takes `own_quarter`."""
    return unchanging.install(home)


@pytest.fixture
def own_quarter(home, tmp_path):
    return Quarter(tmp_path / "lake").install(home)
