import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--save-new-models", action="store_true", help="write the files that tests/saved lacks")


@pytest.fixture
def small_batches(monkeypatch):
    """Makes a few hundred texts into many batches, so that threads and merging are really used."""
    monkeypatch.setattr("termspace.text.inputs.BATCH_BYTES", 1024)
