"""A restarted daemon trusts what it read before only where that is still true."""

from tests.rig.files import copy_market, pack, skill, write
from tests.rig.waiting import eventually


def test_a_restart_shows_the_same_suites_and_sees_an_edit_of_a_copy_or_a_folder(world):
    folder = write(world.root / "mine", {"skills/own/SKILL.md": skill("own", "Before.")})
    world.post("sources/add", location=str(pack(copy_market(world.root / "shop"), world.root / "packed")))
    world.post("sources/add", location=str(folder))
    world.post("install", suites=[{"id": name} for name in ("release-kit", "site-kit", world.get("suites")[-1]["id"])])
    eventually(lambda: world.home.scans_file.exists() and b"installed" in world.home.scans_file.read_bytes())

    def shown():
        return {row["id"]: row for row in world.get("suites")}, world.rows("skills")

    before = shown()
    world.kill_daemon()
    assert shown() == before

    world.kill_daemon()
    next(world.home.installed.glob("release-kit*/skills/deploy/SKILL.md")).write_text(skill("deploy", "Edited."))
    write(folder, {"skills/own/SKILL.md": skill("own", "After.")})
    assert [world.rows("skills")[name]["description"] for name in ("deploy", "own")] == ["Edited.", "After."]
    world.kill_daemon()
    world.home.scans_file.write_bytes(b"\x93damaged")
    assert world.rows("skills")["deploy"]["description"] == "Edited."
