import pytest

from tests.support.office import caller


@pytest.fixture
def olga(home):
    return caller(home, "olga", "officer")


@pytest.fixture
def omar(home):
    return caller(home, "omar", "officer")
