"""Builds the folders, archives and repositories that tests read."""

import json
import shutil
import subprocess
from pathlib import Path

MARKET = Path(__file__).parent.parent / "fixtures" / "market"


def write(root, files):
    """Writes files under `root`, and returns `root`. A value that is neither text nor bytes is written as JSON."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return root


def skill(name, description="Does one thing.", body="The steps.", more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\n\n{body}\n"


def copy_market(target):
    return Path(shutil.copytree(MARKET, target))


def pack(folder, stem, kind="gztar"):
    """Packs a folder into an archive with one wrapper folder, as forges do."""
    return Path(shutil.make_archive(str(stem), kind, folder.parent, folder.name))


def git(repository, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    done = subprocess.run(["git", *identity, *arguments], cwd=repository, check=True, capture_output=True, text=True)
    return done.stdout.strip()


def commit(repository, *options):
    if not (repository / ".git").exists():
        git(repository, "init", "--initial-branch=main")
    git(repository, "add", "--all")
    git(repository, "commit", "--message=A change", *options)
    return git(repository, "rev-parse", "HEAD")


def generate_market(root, suites, per_suite=5):
    """Writes a large marketplace with documents of a realistic size. Three of every five resources are skills."""
    body = "A paragraph of instructions that the model is given only when it asks for them.\n" * 50
    files = {}
    for number in range(suites):
        base = f"plugins/suite-{number}"
        files[f"{base}/.claude-plugin/plugin.json"] = {"name": f"suite-{number}", "description": f"Suite {number}."}
        for index in range(per_suite):
            name = f"task-{number}-{index}"
            place = [f"skills/{name}/SKILL.md"] * 3 + [f"commands/{name}.md", f"agents/{name}.md"]
            description = f"Handles case {index} of area {number}. " + "Use it when that kind of work comes up. " * 4
            files[f"{base}/{place[index % 5]}"] = skill(name, description, body)
    entries = [{"name": f"suite-{number}", "source": f"./plugins/suite-{number}"} for number in range(suites)]
    return write(root, files | {".claude-plugin/marketplace.json": {"name": "large", "plugins": entries}})


def snapshot(folder):
    """Returns the bytes of every file under a folder, by path."""
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
