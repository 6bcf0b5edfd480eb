import pytest

from tests.support.office import caller


@pytest.fixture
def officer(home):
    return caller(home, "olga", "officer")


@pytest.fixture
def second_officer(home):
    return caller(home, "omar", "officer")


@pytest.fixture
def ana(home):
    return caller(home, "ana", "owner")


@pytest.fixture
def ben(home):
    return caller(home, "ben", "owner")
