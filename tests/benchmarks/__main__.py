import argparse
from pathlib import Path

from tests.benchmarks import demand, homes, hooks, page, scanning, secrets, servers, switching, workspaces
from tests.benchmarks.measuring import report

GROUPS = {
    "scan": scanning,
    "switch": switching,
    "page": page,
    "mcp": servers,
    "hooks": hooks,
    "secrets": secrets,
    "workspaces": workspaces,
    "demand": demand,
    "homes": homes,
}

parser = argparse.ArgumentParser("scripts/bench", description="Prints the results as a Markdown table.")
parser.add_argument("--only", action="append", choices=list(GROUPS), help="run only this group; may be repeated")
parser.add_argument("--corpus", type=lambda path: Path(path).resolve(), help="a folder of real marketplaces")
options = parser.parse_args()

report("Work", "Result", "Target")
report("---", "---", "---")
for name in options.only or GROUPS:
    GROUPS[name].run(options)
