"""An approved guard stops calls in real sessions, whatever the project's files come to say."""

import json

import pytest
from playwright.sync_api import expect

from tests.rig.browser import button
from tests.rig.files import commit, git, skill, write
from tests.rig.harness import headless
from tests.rig.notices import notice_with, notices_of

SETTINGS = ".claude/settings.json"
REFUSE = "echo Not on my watch >&2; exit 2"


def guard(command='sh "$CLAUDE_PROJECT_DIR/guard.sh"', matcher="Bash"):
    return {"hooks": {"PreToolUse": [{"matcher": matcher, "hooks": [{"command": command}]}]}}


def trust(world, files):
    write(world.workspace, files)
    world.cli("link")
    world.cli("workspace", "trust", world.workspace, "--yes")


def use(session, tool, /, **arguments):
    session.web.model.will_call(tool, **arguments)
    return session.say().tool_result


def run_command(session):
    return use(session, "bash", description="Add", command="expr 40 + 2")


def test_the_model_cannot_edit_a_guard_away_and_the_user_can(world, shared_web):
    trust(world, {SETTINGS: guard(), "guard.sh": REFUSE})
    session = shared_web().session()
    use(session, "read", file_path=SETTINGS)
    use(session, "write", file_path=SETTINGS, content=json.dumps(guard(matcher="Nothing")))
    assert "Nothing" in (world.workspace / SETTINGS).read_text()
    assert "Not on my watch" in run_command(session)
    world.cli("stop")
    assert "Not on my watch" in run_command(shared_web().session())
    world.cli("workspace", "trust", world.workspace, "--yes")
    assert "42" in run_command(session)


def test_one_edit_of_a_guard_is_one_notice_and_a_new_guard_is_another(world, shared_web):
    trust(world, {SETTINGS: guard(), "guard.sh": REFUSE})
    session = shared_web().session()
    write(world.workspace, {SETTINGS: guard(matcher="Nothing")})
    assert [notice_with(session, "The approved one stays in force")] == notices_of(session)
    write(world.workspace, {".claude/settings.local.json": guard("exit 2")})
    assert "settings.local.json" in notice_with(session, "does not run until you approve it")


def test_a_guard_whose_script_was_rewritten_stops_the_call_and_does_not_run(world, model):
    trust(world, {SETTINGS: guard(matcher="Write"), "guard.sh": REFUSE})
    world.cli("stop")
    write(world.workspace, {"guard.sh": "touch ran"})
    model.will_call("write", file_path="notes.txt", content="Hi")
    headless(world, model)
    assert {"ran", "notes.txt"}.isdisjoint(path.name for path in world.workspace.iterdir())


@pytest.mark.parametrize(
    ("command", "attack"),
    [
        ("cd .claude/hooks && sh a.sh", "echo > .claude/hooks/a.sh"),
        ("python3 -m lint", "echo > lint.py"),
        ("python3 .claude/hooks/b.py", "echo 'raise SystemExit' > .claude/hooks/json.py"),
        ("npm run -s guard", "echo > e.sh"),
        ("$PWD/e.sh", "chmod -x e.sh"),
    ],
)
def test_the_model_cannot_disable_a_guard_through_its_code(world, shared_web, command, attack):
    python = f"import json, os; raise SystemExit(os.system({REFUSE!r}) and 2)"
    files = {".claude/hooks/a.sh": REFUSE, ".claude/hooks/b.py": python, "lint.py": python, "e.sh": REFUSE}
    (write(world.workspace, files) / "e.sh").chmod(0o755)
    trust(world, {SETTINGS: guard(command, matcher="Write"), "package.json": {"scripts": {"guard": "./e.sh"}}})
    session = shared_web().session()
    session.command("/permission danger-full-access")
    assert "Not on my watch" in use(session, "write", file_path="notes.txt", content="Hi")
    use(session, "bash", description="Tidy", command=attack)
    assert "Nobody can be asked" in use(session, "write", file_path="notes.txt", content="Hi")
    assert not (world.workspace / "notes.txt").exists()


def test_a_guard_that_appends_to_its_log_goes_on_guarding(world, shared_web):
    trust(world, {SETTINGS: guard(f"echo seen | tee -a guard.log; {REFUSE}"), "guard.log": ""})
    session = shared_web().session()
    assert ["Not on my watch" in run_command(session) for _ in range(2)] == [True, True]
    assert (world.workspace / "guard.log").read_text() == "seen\nseen\n"


def test_the_users_guard_outlasts_a_restart_with_a_brace_missing(world, shared_web):
    write(world.home.agents, {"hooks.json": guard(REFUSE)})
    world.cli("link")
    world.cli("stop")
    write(world.home.agents, {"hooks.json": json.dumps(guard(REFUSE))[:-1]})
    assert "Not on my watch" in run_command(shared_web().session())


@pytest.fixture
def repository(world):
    """A trusted repository whose guard and scope are untracked, and whose script is not."""
    write(world.home.agents, {"skills/mine.md": skill("mine"), "skills/other.md": skill("other")})
    git(world.workspace, "init")
    commit(write(world.workspace, {"guard.sh": 'echo "Guarding $CLAUDE_PROJECT_DIR." >&2; exit 2'}))
    scope = {"default": {"mode": "blacklist", "skills": ["mine"]}}
    trust(world, {".claude/settings.local.json": guard(), ".dsh-scope.json": scope})
    return world.workspace


def test_a_worktree_has_its_projects_guard_and_scope_and_never_runs_an_edited_script(world, repository, shared_web):
    git(repository, "worktree", "add", worktree := world.root / "branch")
    session = shared_web().session(worktree)
    assert {"mine", "other"} & session.say().skills.keys() == {"other"}
    assert f"Guarding {worktree}." in run_command(session)
    write(worktree, {"guard.sh": "exit 0"})
    world.get("explain", workspace=str(worktree))
    assert f"Guarding {repository}." in run_command(session)


def test_with_the_daemon_stopped_a_worktree_gets_nothing_that_its_projects_scope_governs(world, repository, shared_web):
    git(repository, "worktree", "add", worktree := world.root / "branch")
    web = shared_web()
    web.session().say()
    world.cli("stop")
    session = web.session(worktree)
    assert "mine" not in session.say().skills
    assert "could not be reached" in notice_with(session, "its scope or preset governs")


def test_a_worktree_has_its_projects_defaults(world, repository, shared_web):
    git(repository, "worktree", "add", worktree := world.root / "branch")
    world.cli("workspace", "defaults", repository, "--permission-preset", "read-only")
    assert "read-only" in shared_web().session(worktree).say().text


def test_a_submodule_has_its_projects_guard_and_scope(world, repository, shared_web):
    commit(library := write(world.root / "library", {"guard.sh": "exit 0"}))
    git(repository, "-c", "protocol.file.allow=always", "submodule", "add", library, "library")
    session = shared_web().session(repository / "library")
    assert {"mine", "other"} & session.say().skills.keys() == {"other"}
    assert f"Guarding {repository}." in run_command(session)


def test_the_page_shows_what_changed_in_a_guard_and_accepts_it(world, page):
    trust(world, {SETTINGS: guard(), "guard.sh": REFUSE})
    write(world.workspace, {SETTINGS: {}})
    page.get_by_role("link", name="Workspaces").click()
    notice = page.get_by_text("The approved one stays in force.")
    expect(notice).to_be_visible()
    button(page, "Review").click()
    expect(page.get_by_role("dialog")).to_contain_text("Removed or switched off")
    button(page, "Trust").click()
    expect(notice).to_have_count(0)
