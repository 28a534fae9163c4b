"""Fixtures for `tests` and `e2e`."""

import contextlib

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.rig")

from tests.rig.fork_server import ForkServer  # noqa: E402
from tests.rig.world import NO_KEYCHAIN, World  # noqa: E402

# Telemetry and other providers' models take an eighth of a harness's start.
UNUSED_PLUGINS = ["otel", "session-telemetry-otel", "llm-pi-ai"]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_folders(tmp_path, monkeypatch):
    """No test can reach the real user's configuration, even by mistake."""
    for variable, folder in {"HOME": "home", "DSH_HOME": "dsh home", "DSH_AGENTS_HOME": "agents"}.items():
        monkeypatch.setenv(variable, str(tmp_path / folder))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", NO_KEYCHAIN)


@pytest.fixture(scope="session")
def fork_server(tmp_path_factory):
    with contextlib.closing(ForkServer(tmp_path_factory.mktemp("fork-server"))) as server:
        yield server


@pytest.fixture(scope="session")
def new_world(tmp_path_factory, fork_server):
    """Returns a function that makes a world. A real one runs the installed program, and a harness with every plugin."""
    # Each harness would otherwise compile its scripts, and unpack 84 MB, into its own home.
    caches = dict.fromkeys(["NODE_COMPILE_CACHE", "PKG_NATIVE_CACHE_PATH"], str(tmp_path_factory.mktemp("caches")))

    @contextlib.contextmanager
    def opened(root, is_real=False):
        world = World(root.resolve(), None if is_real else fork_server)
        world.environment |= caches
        world.spared_plugins = [] if is_real else UNUSED_PLUGINS
        with world.cleanup:
            yield world
        assert "Traceback" not in world.log

    return opened


@pytest.fixture
def world(request, new_world, tmp_path):
    with new_world(tmp_path, is_real=bool(request.node.get_closest_marker("real_program"))) as made:
        yield made


@pytest.fixture
def anyio_backend():
    return "asyncio"
