import ast
import re
from pathlib import Path

import msgspec
import pytest

from dsh_loadout.formats.lockfile import read_lock
from dsh_loadout.formats.redaction import redact_problem
from dsh_loadout.wire.phrases import Phrase
from dsh_loadout.wire.problems import FACT_CHARACTERS, Fault, Problem, Refusal

ROOT = Path(__file__).parents[2]
SOURCES = {path: path.read_text(encoding="utf-8") for path in (ROOT / "backend").rglob("*.py")}
SLOTS = re.compile(r"\{(\w+)\}")
WORDED_FACTS = {"reason", "limit", "expected", "rule", "feature", "twice", "choices"}


def test_the_chinese_wording_of_each_phrase_uses_the_same_facts_as_the_english():
    table = (ROOT / "frontend/src/i18n/zh-facts.ts").read_text(encoding="utf-8")
    chinese = dict(re.findall(r'^  "?([a-z0-9-]+)"?:\s+"(.*)",$', table, re.MULTILINE))
    for phrase in Phrase:
        assert set(SLOTS.findall(chinese[phrase])) == set(SLOTS.findall(phrase.english)), phrase


def test_each_phrase_is_used_and_is_given_the_facts_that_it_needs():
    used = set()
    for source in SOURCES.values():
        nodes = list(ast.walk(ast.parse(source)))
        calls = {node.func.value: node for node in nodes if is_call_of(node, "of")}
        for node in nodes:
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "Phrase":
                given = {keyword.arg for keyword in calls[node].keywords} if node in calls else set()
                assert given == set(SLOTS.findall(Phrase[node.attr].english)), node.attr
                used.add(Phrase[node.attr])
    assert used == set(Phrase)


def test_no_problem_is_given_our_own_english_as_plain_text():
    plain = [
        (path.name, part.value)
        for path, source in SOURCES.items()
        for node in ast.walk(ast.parse(source))
        if is_call_of(node, "at", "refusal")
        for keyword in node.keywords
        if keyword.arg in WORDED_FACTS
        for part in literals_in(keyword.value)
        if re.search("[a-z]{2}", str(part.value))
    ]
    assert plain == []


def is_call_of(node, *methods):
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr in methods


def literals_in(node):
    if isinstance(node, ast.JoinedStr | ast.BoolOp):
        return [literal for part in node.values for literal in literals_in(part)]
    return [node] if isinstance(node, ast.Constant) else []


def test_a_phrase_and_a_quoted_problem_travel_as_codes_beside_their_english():
    cause = Fault.TOO_LARGE.at("file", limit=Phrase.FILE_LIMIT.of(count=3))
    problem = msgspec.json.decode(msgspec.json.encode(Fault.SCOPE_SHUT.at("file", reason=cause)), type=Problem)
    assert problem.facts == {"reason": "It is past the limit of 3 files."}
    assert problem.cause.facts == {"limit": "3 files"}
    assert msgspec.to_builtins(problem.cause.phrases) == {"limit": {"code": "file-limit", "facts": {"count": "3"}}}
    assert Fault.NOT_YAML.at("file", line=1, reason=cause).message.endswith("limit of 3 files.")


def test_a_lock_file_that_contradicts_itself_is_refused_with_a_phrase():
    with pytest.raises(Refusal) as caught:
        read_lock('{"format": 1, "overrides": {"a/b/mcp/c": {}}}', "file")
    assert caught.value.problem.phrases["reason"].code is Phrase.STRAY_OVERRIDE
    assert caught.value.problem.facts == {"reason": "a/b/mcp/c is no server of its suites"}


def test_redaction_keeps_the_codes_and_reaches_inside_them():
    cause = Fault.BAD_REQUEST.at("https://a/?key=Zq9planted", reason=Phrase.CHOOSE_ONE.of(choices="Zq9known"))
    shown = redact_problem(Fault.STATE_DAMAGED.at("file", reason=cause), ["Zq9known"])
    assert shown.cause.phrases["reason"] == Phrase.CHOOSE_ONE.of(choices="[redacted]")
    assert b"Zq9" not in msgspec.json.encode(shown)


def test_a_secret_that_shows_only_in_the_whole_sentence_is_not_left_in_a_phrase():
    problem = Fault.BAD_REQUEST.at("file", reason=Phrase.CHOOSE_ONE.of(choices="Zq9"))
    assert b"Zq9" not in msgspec.json.encode(redact_problem(problem, ["one of Zq9"]))


def test_a_phrase_is_no_way_round_the_limit_on_a_fact():
    problem = Fault.BAD_REQUEST.at("file", reason=Phrase.CHOOSE_ONE.of(choices="x" * 100_000))
    assert len(problem.facts["reason"]) == FACT_CHARACTERS
    assert problem.phrases == {}
