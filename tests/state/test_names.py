"""Who gets which name, and what each is listed as."""

from tests.rig.files import skill, write


def test_two_suites_with_one_skill_name_are_both_usable_and_the_first_installed_keeps_it(world):
    world.install("site-kit")
    world.install("release-kit")
    rows = world.rows("skills")
    assert rows["deploy"]["origin"] == "workshop/site-kit"
    assert rows["release-kit-deploy"]["origin"] == "workshop/release-kit"
    assert [problem["code"] for problem in rows["release-kit-deploy"]["problems"]] == ["renamed"]
    world.switch("skills", "deploy", False)
    assert world.get("explain")["skills"] == ["changelog", "release-kit-deploy"]


def test_a_command_never_takes_the_name_of_one_of_the_harnesss(world):
    write(world.home.agents, {"commands/2fa.md": "Set it up.", "commands/x.md": "---\nname: Compact\n---\nMine."})
    world.install("site-kit")
    assert world.get("explain")["commands"] == ["site-kit-plan", "user-2fa", "user-compact"]


def test_a_skills_folder_that_links_to_another_is_listed_once(world):
    write(world.home.agents, {"skills/mine/SKILL.md": skill("mine")})
    world.home.dsh.mkdir()
    (world.home.dsh / "skills").symlink_to(world.home.agents / "skills")
    assert [(row["name"], row["owner"]) for row in world.get("resources", kind="skills")] == [("mine", "user")]


def test_explain_gives_a_reason_for_all_that_it_leaves_out(world):
    write(world.home.dsh, {"skills/twice.md": skill("twice")})
    mine = {"twice": skill("twice"), "broken": "No frontmatter.", "parked": skill("parked", more="disabled: true\n")}
    write(world.home.agents / "skills", {f"{name}/SKILL.md": text for name, text in mine.items()})
    write(world.workspace, {".agents/skills/changelog/SKILL.md": skill("changelog"), "sub/file": ""})
    world.install("release-kit", "site-kit")
    world.switch("suites", "site-kit", False)
    world.switch("commands", "ship", False)
    loadout = world.get("explain", workspace=str(world.workspace / "sub"))
    assert loadout["skills"] == ["changelog", "deploy", "twice"]
    assert loadout["commands"] == ["git-commit"]
    assert {item["name"]: item["standing"] for item in loadout["excluded"]} == {
        "twice": "shadowed",
        "changelog": "shadowed",
        "broken": "invalid",
        "parked": "file-off",
        "rollback": "manual",
        "ship": "off",
        "site-kit-deploy": "suite-off",
        "site-kit-plan": "suite-off",
    }
    assert all(item["reason"] for item in loadout["excluded"])
