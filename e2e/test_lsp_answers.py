"""The `lsp` tool keeps up with a model that writes files and asks at once."""

from tests.rig.files import write
from tests.rig.language_clients import PYRIGHT, places


def test_the_lsp_tool_knows_the_whole_project_at_once_and_what_the_model_has_just_written(world, model, shared_web):
    use = "from lib import greet\ngreet()\n"
    write(world.workspace, {"lib.py": "def greet(): ...\n", "main.py": f"{use}import fresh\nprint(fresh)\n"})
    write(world.home.agents, {"lsp.json": {"lspServers": {"py": PYRIGHT}}})
    world.cli("link")
    session = shared_web().session()
    if PYRIGHT["command"].startswith("/tmp/"):
        # The default sandbox masks that folder, and this server with it.
        session.command("/permission danger-full-access")

    def call(tool, **arguments):
        model.will_call(tool, **arguments)
        return session.say().tool_result

    def references():
        return places(call("lsp", operation="references", path="lib.py", line=1, symbol="greet"))

    known = ["lib.py:1:5", "main.py:1:17", "main.py:2:1"]
    assert references() == known
    assert "could not be resolved" in call("lsp", operation="diagnostics", path="main.py")
    call("write", file_path=str(world.workspace / "fresh.py"), content=use)
    assert call("lsp", operation="diagnostics", path="main.py") == "Nothing was found."
    assert references() == ["fresh.py:1:17", "fresh.py:2:1", *known]
