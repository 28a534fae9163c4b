"""Uses the daemon and the command line, and keeps every answer for a search."""

import json
import sys

from click.testing import CliRunner

from dsh_loadout.cli.main import cli
from dsh_loadout.cli.output import print_problems
from dsh_loadout.web.page import STATIC
from dsh_loadout.wire.base import API
from dsh_loadout.wire.problems import Refusal


class Witness:
    """Does what a user can, and keeps all that comes back."""

    def __init__(self, world):
        self.world, self.heard = world, {}

    def hear(self, where, text):
        self.heard[where] = self.heard.get(where, "") + text

    def get(self, route, /, **query):
        return self._heard(route, self.world.request("GET", route, params=query))

    def post(self, route, /, **body):
        return self._heard(route, self.world.request("POST", route, json=body))

    def done(self, route, /, **body):
        reply = self.post(route, **body)
        assert reply["ok"], reply

    def run(self, *arguments, input=None):
        runner = CliRunner(env=self.world.environment)
        result = runner.invoke(cli, arguments, input=input)
        self.hear(" ".join(arguments[:2]), result.output)
        if isinstance(result.exception, Refusal):
            with runner.isolation() as streams:
                print_problems(result.exception.problem)
                sys.stderr.flush()
                self.hear(" ".join(arguments[:2]), streams[2].getvalue().decode())
        else:
            assert result.exit_code == 0 or (result.exit_code, type(result.exception)) == (1, SystemExit), result.output

    def read_every_route(self, **known):
        for path, methods in json.loads((STATIC / "openapi.json").read_text())["paths"].items():
            if "get" in methods:
                names = [item["name"] for item in methods["get"].get("parameters", [])]
                self.get(path.removeprefix(API), **{name: known[name] for name in names if name in known})

    def _heard(self, route, response):
        assert not response.is_server_error, response.text
        self.hear(route, f"{response.headers}{response.text}")
        return response.json()
