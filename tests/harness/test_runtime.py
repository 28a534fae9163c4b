import sys

import pytest

from dsh_loadout.harness.runtime import harness_command
from tests.rig.files import write


@pytest.mark.parametrize(
    ("version", "is_used"),
    [
        ("0.2.1-rc.2", True),
        ("0.2.1-rc.10", True),
        ("0.2.1", True),
        ("0.2.1-rc.1", False),
        ("0.2.2-rc.5", False),
        ("0.2.2-alpha.1", False),
        ("0.10.0", False),
        ("0.1.5-rc.1", False),
        ("", False),
    ],
)
def test_the_users_own_harness_is_used_only_when_the_bridge_supports_it(tmp_path, version, is_used):
    program = write(tmp_path, {"dsh": f"#!/bin/sh\necho {version}\n"}) / "dsh"
    program.chmod(0o755)
    assert harness_command({"PATH": str(tmp_path)})[0] == (str(program) if is_used else sys.executable)
