import pytest

from tests.support.user import UNTHROTTLED


@pytest.fixture
def patient(monkeypatch):
    """For tests that count requests: on a busy machine, the short first try would time out and be repeated."""
    monkeypatch.setitem(UNTHROTTLED, "DOWNLOAD_TIMEOUT", 15)
