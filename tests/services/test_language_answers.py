"""Real language servers answer about the project as it is now, however soon after a change they are asked."""

import asyncio
import shutil
from typing import NamedTuple

import pytest

from dsh_loadout.services.lsp import dialects
from tests.rig.files import write
from tests.rig.language_clients import PYRIGHT, asking, places
from tests.rig.languages import PYTHON, TYPESCRIPT
from tests.rig.waiting import PATIENCE_SECONDS

pytestmark = pytest.mark.anyio
NOTHING = "Nothing was found."


class Language(NamedTuple):
    server: dict
    suffix: str
    settings: dict
    definition: str
    use: str
    columns: tuple[int, int]

    def uses(self, name, line=1):
        return [f"{name}{self.suffix}:{line}:{self.columns[1]}", f"{name}{self.suffix}:{line + 1}:1"]


LANGUAGES = {
    "pyright": Language(PYRIGHT, ".py", {}, "def greet(): ...\n", "from lib import greet\ngreet()\n", (5, 17)),
    "typescript": Language(
        TYPESCRIPT,
        ".ts",
        {"tsconfig.json": {"compilerOptions": {"lib": ["es5"], "types": [], "baseUrl": "."}}},
        "export function greet() {}\n",
        'import { greet } from "lib";\ngreet();\n',
        (17, 10),
    ),
}


class Project:
    """Holds `lib`, which defines `greet`, and `main`, which uses it."""

    def __init__(self, root, language, ask):
        self.root, self.language, self.ask = root, language, ask
        self.known = [f"lib{language.suffix}:1:{language.columns[0]}", *language.uses("main")]

    def write(self, name, text):
        write(self.root, {name + self.language.suffix: text})

    async def references(self):
        return places(await self.ask("references", f"lib{self.language.suffix}", line=1, symbol="greet"))

    async def diagnostics(self):
        return await self.ask("diagnostics", f"main{self.language.suffix}")


@pytest.fixture(autouse=True)
def patience(monkeypatch):
    monkeypatch.setattr(dialects, "DIAGNOSTICS_SECONDS", PATIENCE_SECONDS)


@pytest.fixture(params=LANGUAGES)
async def project(request, tmp_path):
    language = LANGUAGES[request.param]
    files = {f"lib{language.suffix}": language.definition, f"main{language.suffix}": language.use}
    root = write(tmp_path / "a project", files | language.settings)
    async with asking(language.server, root) as ask:
        yield Project(root, language, ask)


async def test_the_first_references_are_complete_even_when_asked_for_twice_at_once(project):
    assert await asyncio.gather(project.references(), project.references()) == [project.known] * 2


async def test_references_follow_files_that_come_change_and_go(project):
    language = project.language
    await project.references()
    project.write("new/deep/user", language.use)
    assert await project.references() == project.known + language.uses("new/deep/user")
    project.write("new/deep/user", f"\n\n{language.use}")
    assert await project.references() == project.known + language.uses("new/deep/user", 3)
    (project.root / "new").rename(project.root / "old")
    assert await project.references() == project.known + language.uses("old/deep/user", 3)
    shutil.rmtree(project.root / "old")
    assert await project.references() == project.known


async def test_a_module_resolves_as_soon_as_it_is_created_and_until_it_is_deleted(project):
    project.write("main", project.language.use.replace("lib", "fresh"))
    assert "fresh" in await project.diagnostics()
    project.write("fresh", project.language.definition)
    assert await project.diagnostics() == NOTHING
    (project.root / f"fresh{project.language.suffix}").unlink()
    assert "fresh" in await project.diagnostics()


async def test_a_clean_edit_is_clean_and_an_edit_elsewhere_that_breaks_the_file_is_reported(project):
    assert await project.diagnostics() == NOTHING
    project.write("main", f"{project.language.use}greet()\n")
    assert await project.diagnostics() == NOTHING
    project.write("lib", project.language.definition.replace("greet", "wave"))
    assert (await project.diagnostics()).startswith(f"{project.language.uses('main')[0]}: error: ")


async def test_pyright_resolves_a_package_that_was_just_installed(tmp_path):
    packages = ".venv/lib/python3.11/site-packages"
    files = {"main.py": "import fresh\nprint(fresh)\n", "pyrightconfig.json": {"venvPath": ".", "venv": ".venv"}}
    root = write(tmp_path / "project", files | {".venv/pyvenv.cfg": "", f"{packages}/other.py": ""})
    async with asking(PYRIGHT, root) as ask:
        assert "could not be resolved" in await ask("diagnostics", "main.py")
        write(root, {f"{packages}/fresh/__init__.py": ""})
        assert await ask("diagnostics", "main.py") == NOTHING


async def test_typescript_resolves_a_package_that_was_just_installed(tmp_path):
    files = {"main.ts": 'import { greet } from "fresh";\ngreet();\n'}
    root = write(tmp_path / "project", files | LANGUAGES["typescript"].settings)
    async with asking(TYPESCRIPT, root) as ask:
        assert "Cannot find module" in await ask("diagnostics", "main.ts")
        write(root, {"node_modules/fresh/index.d.ts": "export function greet(): void;\n"})
        assert await ask("diagnostics", "main.ts") == NOTHING


async def test_typescript_with_no_project_file_follows_imports_and_says_what_it_cannot_search(tmp_path):
    files = {"lib.ts": "export function greet() {}\n", "main.ts": 'import { greet } from "./lib";\ngreet();\n'}
    async with asking(TYPESCRIPT, write(tmp_path / "project", files)) as ask:
        assert places(await ask("definition", "main.ts", line=2, symbol="greet")) == ["lib.ts:1:17"]
        assert "no tsconfig.json" in await ask("references", "lib.ts", line=1, symbol="greet")


async def test_a_server_that_only_publishes_follows_clean_and_broken_edits(tmp_path):
    root = write(tmp_path / "project", {"main.py": "print(1)\n"})
    async with asking(PYTHON, root) as ask:
        assert await ask("diagnostics", "main.py") == NOTHING
        write(root, {"main.py": "print(2)\n"})
        assert await ask("diagnostics", "main.py") == NOTHING
        write(root, {"main.py": "absent()\n"})
        assert await ask("diagnostics", "main.py") == "main.py:1:1: error: undefined name 'absent'"
