"""Fixtures for `tests` and `e2e`."""

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.rig")

from tests.rig.world import World  # noqa: E402

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    """No test can reach the real user's configuration, even by mistake."""
    for variable, folder in {"HOME": "home", "DSH_HOME": "dsh home", "DSH_AGENTS_HOME": "agents"}.items():
        monkeypatch.setenv(variable, str(tmp_path / folder))


@pytest.fixture
def world(tmp_path, tmp_path_factory):
    made = World(tmp_path.resolve())
    # Each harness would otherwise compile its scripts, and unpack 84 MB, into its own home.
    for variable in ("NODE_COMPILE_CACHE", "PKG_NATIVE_CACHE_PATH"):
        made.environment[variable] = str(tmp_path_factory.getbasetemp() / "caches")
    with made.cleanup:
        yield made
    log = made.home.log_file
    assert "Traceback" not in (log.read_text() if log.exists() else "")


@pytest.fixture
def anyio_backend():
    return "asyncio"
