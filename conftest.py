"""Fixtures for `tests` and `e2e`."""

import contextlib

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.rig")

from tests.rig.fork_server import ForkServer  # noqa: E402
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


@pytest.fixture(scope="session")
def fork_server(tmp_path_factory):
    with contextlib.closing(ForkServer(tmp_path_factory.mktemp("fork-server"))) as server:
        yield server


@pytest.fixture(scope="session")
def caches(tmp_path_factory):
    """Without these variables, each harness would compile its scripts, and unpack 84 MB, into its own home."""
    return dict.fromkeys(["NODE_COMPILE_CACHE", "PKG_NATIVE_CACHE_PATH"], str(tmp_path_factory.mktemp("caches")))


@pytest.fixture
def world(request, tmp_path, caches):
    is_forked = not request.node.get_closest_marker("real_program")
    made = World(tmp_path.resolve(), request.getfixturevalue("fork_server") if is_forked else None)
    made.environment |= caches
    with made.cleanup:
        yield made
    log = made.home.log_file
    assert "Traceback" not in (log.read_text() if log.exists() else "")


@pytest.fixture
def anyio_backend():
    return "asyncio"
