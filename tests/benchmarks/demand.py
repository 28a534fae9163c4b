"""What on demand saves in a real harness's request, and how well and how fast things are found."""

import json
import os
import random
import statistics
import time
import uuid
from functools import partial
from pathlib import Path

from dsh_loadout.formats.frontmatter import Frontmatter, split
from dsh_loadout.formats.names import kebab
from tests.benchmarks.measuring import BASELINES, fresh_world, medians, megabytes, ms, report, seconds
from tests.benchmarks.workspaces import HELLO
from tests.rig.files import skill, write
from tests.rig.harness import Web
from tests.rig.mcp import EVERYTHING, TIME
from tests.rig.model import Model
from tests.rig.world import PROGRAMS

QUERIES = {
    half: json.loads((Path(__file__).parent / "queries" / f"{half}.json").read_text())
    for half in ("tuning", "held_out")
}
LARGE = 6000


def run(options):
    if not options.corpus:
        report("On demand", "skipped: it needs --corpus")
        return
    with fresh_world() as world:
        _request(world, options.corpus / "wshobson-agents")
    with fresh_world() as world:
        _search(world, options.corpus)


def _request(world, market):
    world.install(source=market)
    details = [world.get("suite", id=row["id"]) for row in world.get("suites") if row["readable"]]
    # Only its skills are on, so nothing that it declares is ever started.
    suites = [
        {"id": each["row"]["id"], "leaveOut": [item["id"] for item in each["contents"] if item["kind"] != "skills"]}
        for each in details
    ]
    world.post("install", suites=suites)
    for number in range(10):
        world.add_server(f"copy{number}", EVERYTHING)
    world.cli("link")
    model = Model(world)
    web = Web(world, model)
    on, estimate = web.session().say(), 4 * world.json("explain")["tokens"]
    for kind in ("skills", "mcp"):
        world.cli("on-demand", kind, "--all")
    session = web.session()
    deferred = session.say()

    def call(tool, **arguments):
        model.will_call(tool, **arguments)
        return session.say().tool_result, model.requests[-1].at - model.requests[-2].at

    times = []
    for query, arguments, expected in (
        ("sum two numbers", {"a": 2, "b": 3}, "is 5"),
        ("helm chart", {}, "<skill_content"),
    ):
        name = call("loadout_find", query=query)[0].split()[1]
        uses = [call("loadout_use", name=name, arguments=arguments) for _ in range(7)]
        assert expected in uses[0][0], uses[0]
        times.append(statistics.median(taken for _, taken in uses))
    for kind in ("skills", "mcp"):
        world.cli("disable", kind, "--all")
    bare = web.session().say().size
    full, small = on.size - bare, deferred.size - bare
    result = (
        f"{small / 1000:.1f} KB; on, {full / 1000:.1f} KB; {full / small:.0f}x. Estimated {estimate / 1000:.1f} KB on"
    )
    report(f"What {len(on.skills)} skills and ten servers add to a request, on demand", result, "At most 4 KB")
    report("From one request to the next, with `loadout_use` of a tool and of a skill", ", ".join(map(ms, times)))


def _search(world, corpus):
    """Skills go in as the user's own, so that nothing else of the corpus is installed or started."""
    documents = {}
    for path in sorted(corpus.rglob("SKILL.md")):
        written = Frontmatter(split(path.read_text())[0])
        name = kebab(written.text("name") or path.parent.name)
        documents[f"{name}-twin{len(documents)}" if name in documents else name] = written.text("description")
    _write_skills(world, documents)
    folder = write(world.root / "empty", {"file": ""})
    servers = {
        "everything": EVERYTHING,
        "filesystem": {"command": str(BASELINES / "mcp-server-filesystem"), "args": [str(folder)]},
        "memory": {"command": str(BASELINES / "mcp-server-memory")},
        "thinking": {"command": str(BASELINES / "mcp-server-sequential-thinking")},
        "git": {"command": str(PROGRAMS / "mcp-server-git")},
        "time": TIME,
    }
    tools = sum(world.add_server(name, config)["service"]["tools"] for name, config in servers.items())
    for way in _ways(world):
        recalls = [f"{_recall(world, QUERIES[half]):.0%}" for half in ("held_out", "tuning")]
        report(
            f"Recall at 5 {way}, {len(documents)} skills and {tools} tools",
            "{} held out; {} on the tuning half".format(*recalls),
            "95%",
        )

    # More of the same language: halves of real descriptions, paired at random.
    texts, chance = list(documents.values()), random.Random()
    halves = [[text[: len(text) // 2] for text in texts], [text[len(text) // 2 :] for text in texts]]
    more = {f"extra-{n}": " ".join(map(chance.choice, halves)) for n in range(LARGE - len(documents) - tools)}
    _write_skills(world, more)
    for kind in ("skills", "mcp"):
        world.cli("on-demand", kind, "--all")
    for way in _ways(world):
        _time_queries(world, way)


def _write_skills(world, documents):
    write(world.home.agents, {f"skills/{name}.md": skill(name, json.dumps(text)) for name, text in documents.items()})
    world.post("resources/refresh")


def _ways(world):
    world.cli("meaning", "off")
    yield "by words"
    world.run("meaning", "on", env=os.environ | world.environment).check_returncode()
    # Only a ranking by meaning finds something for a word that nothing has.
    while not world.get("find", text="zzyzx"):
        time.sleep(1)
    yield "with `meaning on`"


def _recall(world, queries):
    def is_found(case):
        return any(
            item["name"].partition("-twin")[0] in case["relevant"]
            for item in world.get("find", text=case["query"], limit=5)
        )

    return statistics.mean(map(is_found, queries))


def _time_queries(world, way):
    session = {"call": 1, "session": str(uuid.uuid4()), "cwd": str(world.workspace)}
    with world.socket("bridge") as socket:
        socket.send(json.dumps(HELLO))

        def find(query):
            socket.send(json.dumps({"type": "find", "arguments": {"query": query}, **session}))
            while '"answer"' not in (answer := socket.recv())[:20]:
                pass
            assert "## " in answer

        first = seconds(partial(find, "test"))
        times = [seconds(partial(find, case["query"])) for case in QUERIES["held_out"]]
    by_http, by_shell = medians(
        partial(world.get, "find", text="review a pull request"), partial(world.cli, "find", "review a pull request")
    )
    result = f"{ms(statistics.median(times))}, 95th percentile {ms(sorted(times)[94])}, first {ms(first)}; "
    result += f"HTTP {ms(by_http)}; "
    report(
        f"`loadout_find` {way}, {LARGE:,} items",
        f"{result}`find` {ms(by_shell)}; daemon {megabytes(world.daemon.pid):.0f} MB",
        "5 ms",
    )
