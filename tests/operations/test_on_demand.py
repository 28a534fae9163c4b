"""The third position of a switch, `find`, and fitting a budget."""

import json
import os

import pytest

from tests.rig.files import skill, write
from tests.rig.mcp import fake
from tests.rig.waiting import eventually


@pytest.fixture
def stocked(world):
    files = {f"skills/s{n}.md": skill(f"s{n}", f"Skill {n}." + " And more." * (20 + n)) for n in range(20)}
    files["skills/manual.md"] = skill("manual", more="disable-model-invocation: true\n")
    files["skills/migrations.md"] = skill("migrations", "Plans changes to databases, with getUserById.")
    write(world.home.agents, files)
    world.add_server("a", fake())
    return world


def on_demand(world, *more):
    return {item["name"] for item in world.json("explain", *more)["onDemand"]}


def test_all_leaves_what_is_off_alone_and_is_one_step(stocked):
    stocked.cli("disable", "skills", "s0")
    stocked.cli("on-demand", "skills", "--all")
    rows = stocked.rows("skills")
    assert [rows[name]["standing"] for name in ("s0", "s1", "manual")] == ["off", "on-demand", "manual"]
    assert rows["s1"]["enabled"] is True
    assert stocked.json("explain")["skills"] == []
    stocked.cli("undo")
    stocked.cli("on-demand", "skills", "s0", "s1")
    stocked.cli("enable", "skills", "s1")
    assert on_demand(stocked) == {"s0"}
    assert "cannot be loaded on demand" in stocked.run("on-demand", "skills", "manual").stderr


def test_a_scope_and_a_preset_only_narrow(stocked):
    here = ("--workspace", stocked.workspace)
    stocked.cli("on-demand", "mcp", "a", *here)
    assert json.loads((stocked.workspace / ".dsh-scope.json").read_text()) == {
        "default": {"mode": "default", "skills": [], "mcps": []},
        "loadout": {"onDemand": {"mcp": ["a"]}},
    }
    stocked.cli("on-demand", "skills", "s1")
    stocked.cli("disable", "skills", "s2")
    stocked.cli("disable", "skills", "s3", "s4", *here)
    stocked.cli("enable", "skills", "s1", *here)
    stocked.cli("on-demand", "skills", "s2", "s3", *here)
    assert on_demand(stocked) == {"a", "s1", "s3"}
    stocked.cli("preset", "create", "Lean", *here)
    stocked.cli("enable", "mcp", "a", "--preset", "Lean")
    assert on_demand(stocked, "--preset", "Lean") == {"s1", "s3"}
    assert on_demand(stocked) == {"a", "s1", "s3"}


def test_find_stems_splits_names_and_leaves_out_what_is_off(stocked):
    def first(*query):
        return [(item["kind"], item["name"]) for item in stocked.json("find", *query)][:1]

    for query in ("how do I migrate a database?", "user by id", "db", 'migrations" OR *'):
        assert first(query) == [("skills", "migrations")]
    assert first("spawning") == [("tools", "mcp__a__spawn")]
    assert first("?") == []
    assert first("manual") == []
    stocked.cli("disable", "tools", "mcp__a__spawn", "--workspace", stocked.workspace)
    assert first("spawning", "--workspace", stocked.workspace) == []
    assert len(first("spawning")) == 1


def test_a_budget_moves_the_least_used_and_most_costly_and_no_more_than_it_must(stocked):
    hello = {"type": "hello", "protocol": 1, "profile": "test", "version": "0", "pid": 0, "environment": {}}
    with stocked.socket("bridge") as socket:
        socket.send(json.dumps(hello))
        socket.send(
            json.dumps(
                {"type": "used", "session": "s", "kind": "skills", "name": "s19", "milliseconds": 1, "failed": False}
            )
        )
        eventually(lambda: stocked.get("usage"))
    before = stocked.json("explain")["tokens"]
    moves = stocked.get("budget", tokens=before - 300)["moves"]
    assert [move["name"] for move in moves[:3]] == ["a", "s18", "s17"]
    assert stocked.run("fit", before - 300).returncode == 1
    assert on_demand(stocked) == set()
    stocked.cli("fit", before - 300, "--workspace", stocked.workspace, "--yes")
    assert before - 300 - moves[-1]["tokens"] < stocked.json("explain")["tokens"] <= before - 300
    stocked.cli("undo")
    assert not (stocked.workspace / ".dsh-scope.json").exists()
    least = stocked.get("budget", tokens=1)
    assert least["fits"] is False
    assert least["moves"][-1]["name"] == "s19"
    assert stocked.get("budget", tokens=before)["moves"] == []


def test_with_the_sentence_model_a_task_is_found_that_shares_no_word_with_it(stocked):
    def found(query):
        return [item["name"] for item in stocked.json("find", query)]

    query = "alter the SQL schema"
    assert found(query) == []
    wrong = stocked.run("meaning", "on", "--from", write(stocked.root / "copy", {"tokenizer.json": "{}"}))
    assert "It should be da0e79" in wrong.stderr
    done = stocked.run("meaning", "on", env=os.environ | stocked.environment)
    assert done.returncode == 0, done.stderr
    assert found(query)[0] == "migrations"
    stocked.cli("disable", "skills", "migrations")
    assert "migrations" not in found(query)
    stocked.cli("meaning", "off")
    assert found(query) == []
