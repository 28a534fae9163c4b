import sys

import pytest

from dsh_loadout.harness.runtime import harness_command
from tests.rig.files import write


@pytest.mark.parametrize(
    ("version", "is_used"), [("0.2.1-rc.2", True), ("0.10.0", True), ("0.1.5-rc.1", False), ("", False)]
)
def test_the_users_own_harness_is_used_only_when_it_is_new_enough(tmp_path, version, is_used):
    program = write(tmp_path, {"dsh": f"#!/bin/sh\necho {version}\n"}) / "dsh"
    program.chmod(0o755)
    assert harness_command({"PATH": str(tmp_path)})[0] == (str(program) if is_used else sys.executable)
