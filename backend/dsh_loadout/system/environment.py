"""Which variables a child process inherits."""

import re
from collections.abc import Mapping

# The harness's own rule, so that a program gets the same from us as it would from the harness.
_WITHHELD = re.compile(r"KEY|TOKEN|PASSWORD|SECRET|^DSH_", re.IGNORECASE)


def scrub(environment: Mapping[str, str]) -> dict[str, str]:
    # GIT_CONFIG_KEY_<n> names a git setting. Git fails when one that GIT_CONFIG_COUNT promises is absent.
    return {
        name: value
        for name, value in environment.items()
        if name.startswith("GIT_CONFIG_KEY_") or not _WITHHELD.search(name)
    }
