import argparse
from pathlib import Path

from tests.benchmarks import hooks, page, scanning, servers, switching, workspaces
from tests.benchmarks.measuring import report

GROUPS = {"scan": scanning, "switch": switching, "page": page, "mcp": servers, "hooks": hooks, "workspaces": workspaces}

parser = argparse.ArgumentParser("scripts/bench", description="Prints the results as a Markdown table.")
parser.add_argument("--only", action="append", choices=list(GROUPS), help="run only this group; may be repeated")
parser.add_argument("--market", type=lambda path: Path(path).resolve(), help="a real marketplace's folder to scan")
options = parser.parse_args()

report("Work", "Result", "Target")
report("---", "---", "---")
for name in options.only or GROUPS:
    GROUPS[name].run(options)
