"""The package as users get it: outside the checkout, and with no Node."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.rig.browser import card, open_settings_section, send
from tests.rig.files import MARKET, commit, git
from tests.rig.harness import Web

ROOT = Path(__file__).parent.parent


def uv(*arguments):
    subprocess.run(["uv", "--quiet", *map(str, arguments)], check=True)


@pytest.fixture(autouse=True)
def private_folders():
    """The installer needs the real user's package settings and cache. The product still runs in a world's own."""


@pytest.mark.real_program
@pytest.mark.parametrize("form", ["wheel", "git"])
def test_the_installed_package_runs_the_main_job(world, model, context, form):
    source, environment = world.root / "source", world.root / "environment with spaces"
    for name in git(ROOT, "ls-files", "--cached", "--others", "--exclude-standard").splitlines():
        if (ROOT / name).is_file():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, source / name)
    commit(source)
    address = f"git+{source.as_uri()}"
    if form == "wheel":
        uv("build", "--wheel", source, "--out-dir", world.root)
        address = next(world.root.glob("*.whl")).as_uri()
    uv("venv", "--python", sys.executable, environment)
    uv("pip", "install", "--python", environment, "-c", source / "constraints.txt", f"dsh-loadout[harness] @ {address}")
    shutil.rmtree(source)
    world.program = environment / "bin" / "dsh-loadout"
    world.environment["PATH"] = str(world.root / "no programs")

    web = Web(world, model, launcher=[world.program, "up", "--no-open", "--"])
    page = context.new_page()
    page.goto(web.address)
    frame = open_settings_section(page)
    frame.get_by_role("button", name="Add source").first.click()
    frame.get_by_label("Location").fill(str(MARKET))
    page.keyboard.press("Enter")
    card(frame, "release-kit").click()
    frame.get_by_role("button", name="Install", exact=True).click()
    expect(frame.get_by_text("Active in the harness")).to_be_visible()
    page.keyboard.press("Escape")
    request = send(page, model, "/ship 1.0 staging")
    assert list(request.skills) == ["changelog", "deploy"]
    assert "Ship 1.0 to staging." in request.text
    world.cli("disable", "skills", "deploy")
    assert list(send(page, model, "Without one").skills) == ["changelog"]
    world.cli("undo")
    assert list(send(page, model, "After the undo").skills) == ["changelog", "deploy"]
