import pytest


@pytest.fixture
def database(user):
    with user.store() as store:
        yield store


@pytest.fixture
def any_database(any_user):
    with any_user.store() as store:
        yield store
