"""Declares the real language servers that tests ask."""

from tests.rig.mcp import PACKAGES
from tests.rig.world import PROGRAMS

PYTHON = {"command": str(PROGRAMS / "pylsp"), "extensionToLanguage": {".py": "python"}}
TYPESCRIPT = {
    "command": str(PACKAGES / ".bin" / "typescript-language-server"),
    "args": ["--stdio"],
    "extensionToLanguage": {"TS": "typescript"},
    "initializationOptions": {
        "disableAutomaticTypingAcquisition": True,
        "tsserver": {"path": str(PACKAGES / "typescript" / "lib")},
    },
}
