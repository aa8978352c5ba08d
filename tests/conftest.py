import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.postgres import Postgres, find_binaries
from tests.support.servers import Site
from tests.support.user import User

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI nothing may skip."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def postgres():
    if find_binaries() is None:
        pytest.skip("PostgreSQL is not installed")
    server = Postgres()
    yield server
    server.close()


@pytest.fixture
def serve():
    """Start sites. Each has a loopback address of its own, so that each is a source of its own."""
    sites = []

    def start(pages, **options):
        sites.append(Site(pages, **{"host": f"127.0.0.{len(sites) + 2}", **options}))
        return sites[-1]

    yield start
    for site in sites:
        site.close()


@pytest.fixture
def user(tmp_path):
    """A user with an SQLite store."""
    return User(tmp_path)


@pytest.fixture
def pg_user(tmp_path, postgres):
    return User(tmp_path / "pg", postgres.new_database())


@pytest.fixture(params=["user", "pg_user"], ids=["sqlite", "postgresql"])
def any_user(request):
    """The test runs once on each store."""
    return request.getfixturevalue(request.param)
