import re
from pathlib import Path

from dsh_loadout.wire.problems import Fault

CHINESE = (Path(__file__).parents[2] / "frontend/src/i18n/zh-problems.ts").read_text(encoding="utf-8")
FACTS = re.compile(r"\{(\w+)\}")


def test_the_chinese_wording_of_each_problem_uses_the_same_facts_as_the_english():
    chinese = dict(re.findall(r'^  "?([a-z0-9-]+)"?: (\[.*?\]),$', CHINESE, re.MULTILINE | re.DOTALL))
    every_fact = {name: f"{{{name}}}" for name in FACTS.findall(CHINESE)}
    for fault in Fault:
        problem = fault.at("", **every_fact)
        assert set(FACTS.findall(chinese[fault])) == set(FACTS.findall(problem.message + problem.hint)), fault
