import pytest

from dashboard.store import Store
from tests.dashboard.events import profile


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "it's" / "dashboard.duckdb") as opened:
        opened.serve([profile()])
        yield opened
