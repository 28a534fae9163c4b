import os
import sys
import time

import click

from dsh_loadout.cli.client import Client, connect
from dsh_loadout.cli.commands.serve import no_open_option
from dsh_loadout.cli.leftovers import keep_secrets_option, offer_to_forget
from dsh_loadout.cli.outcomes import print_outcome
from dsh_loadout.cli.output import (
    approve,
    counted,
    ignored_yes_option,
    json_option,
    print_json,
    print_problems,
    print_rows,
    say,
    yes_option,
)
from dsh_loadout.cli.values import Wishes, print_stored, value_options
from dsh_loadout.formats.content import parse_arguments, text_of
from dsh_loadout.formats.ids import USER, make_id
from dsh_loadout.wire.base import API
from dsh_loadout.wire.credentials import Credentials
from dsh_loadout.wire.problems import Fault, Refusal
from dsh_loadout.wire.replies import Outcome
from dsh_loadout.wire.requests import Named
from dsh_loadout.wire.rows import OperationRow
from dsh_loadout.wire.servers import (
    AboutDraft,
    AddServer,
    Json,
    Probe,
    ProbeServer,
    ServerDetail,
    SignIn,
    SignInPage,
    ToolView,
    Trial,
    TryTool,
)
from dsh_loadout.wire.values import ValueRow

SIGN_IN_SECONDS = 600
POLL_SECONDS = 0.25


@click.group()
def mcp() -> None:
    """Add, check and call MCP servers."""


@mcp.command()
@click.argument("name")
@click.argument("command", nargs=-1, metavar="[-- COMMAND...]")
@click.option("--url", help="The address of a remote server.")
@click.option("--env", "variables", multiple=True, metavar="K=V", help="A variable for its process. V may be ${NAME}.")
@click.option(
    "--header", "headers", multiple=True, metavar="K:V", help="A header for its requests. V may hold ${NAME}."
)
@value_options
@yes_option
def add(
    name: str,
    *,
    command: tuple[str, ...],
    url: str | None,
    variables: tuple[str, ...],
    headers: tuple[str, ...],
    secret: tuple[str, ...],
    plain: tuple[str, ...],
    yes: bool,
) -> None:
    """Add a server to your mcp.json, and check it. What looks like a secret moves to the secret store."""
    if bool(url) == bool(command) or (variables and url) or (headers and command):
        raise click.UsageError("Give either --url with any --header, or any --env and then -- and a command.")
    config: Json = {"type": "sse" if url and url.partition("?")[0].rstrip("/").endswith("/sse") else "http", "url": url}
    if command:
        # A path names a file here, though the server will run in every project. A lone dot stays that project.
        whole = [os.path.abspath(word) if word.startswith(("./", "../")) else word for word in command]
        config = {
            "command": os.path.abspath(whole[0]) if os.path.dirname(whole[0]) and "$" not in whole[0] else whole[0]
        }
        config["args"] = whole[1:]
    config |= {"env": _pairs(variables, "=", "--env"), "headers": _pairs(headers, ":", "--header")}
    client = connect()
    config = {key: value for key, value in config.items() if value}
    rows, wishes = client.post("server-config/values", AboutDraft("mcp", config), list[ValueRow]), Wishes(secret, plain)
    wishes.check((name, row) for row in rows)
    choices = wishes.choices(name, rows, yes)
    print_outcome(client.post("mcp-servers/add", AddServer(name, config, values=choices), Outcome))
    print_stored(rows, choices)
    key = make_id("mcp", USER, name)
    # The daemon is checking it in an empty folder already, and a second process might fight that one for a port.
    result = client.post("mcp-servers/probe", ProbeServer(key), Probe)
    _report(result if result.tools or url else _probe(client, key))


@mcp.command()
@click.argument("name")
@keep_secrets_option
@yes_option
def remove(name: str, keep_secrets: bool, yes: bool) -> None:
    """Remove a server from your mcp.json. It offers to remove the secrets and sign-ins that only it used."""
    client = connect()
    left = client.get("credentials/of", Credentials, kind="server", id=name)
    print_outcome(client.post("mcp-servers/remove", Named(name), Outcome))
    offer_to_forget(client, left, yes=yes, keeps=keep_secrets)


@mcp.command()
@click.argument("name")
@json_option
def tools(name: str, as_json: bool) -> None:
    """List a server's tools. It is started only if they are not known yet."""
    client = connect()
    detail = client.get("mcp-server", ServerDetail, id=name)
    if not detail.tools:
        if diagnosis := _probe(client, name).diagnosis:
            raise Refusal(diagnosis.problem)
        detail = client.get("mcp-server", ServerDetail, id=name)
    print_rows(detail.tools, ["TOOL", "STATE", "TOKENS", "DESCRIPTION"], _cells, as_json)


@mcp.command()
@click.argument("name")
@json_option
def probe(name: str, as_json: bool) -> None:
    """Connect to a server now, in this folder's project, and say why if that fails."""
    result = _probe(connect(), name)
    if as_json:
        print_json(result)
    if result.diagnosis or not as_json:
        _report(result)
    sys.exit(bool(result.diagnosis))


@mcp.command()
@click.argument("name")
@no_open_option
@yes_option
def login(name: str, no_open: bool, yes: bool) -> None:
    """Sign in to a remote server, in a browser on this machine."""
    client, ticket = connect(), os.urandom(8).hex()
    again = bool(client.get("mcp-server", ServerDetail, id=name).signed_in)
    if again:
        approve(f"Drop the grant for {name} and sign in again?", yes)
    request = SignIn(name, f"{client.daemon.url}{API}oauth/callback", again, ticket=ticket)
    page = client.post("oauth/begin", request, SignInPage)
    say(f"Sign in at {page.url}")
    if not no_open:
        click.launch(page.url)
    deadline = time.monotonic() + SIGN_IN_SECONDS
    while time.monotonic() < deadline:
        for row in client.get("operations", list[OperationRow]):
            if row.ticket == ticket and row.phase != "running":
                if row.problem:
                    raise Refusal(row.problem)
                _report(_probe(client, name))
                return
        time.sleep(POLL_SECONDS)
    raise Fault.TIMED_OUT.refusal(name, seconds=SIGN_IN_SECONDS)


@mcp.command()
@click.argument("name")
@click.argument("tool")
@click.argument("arguments", metavar="[JSON]", default="{}")
@json_option
@ignored_yes_option
def call(name: str, tool: str, arguments: str, as_json: bool) -> None:
    """Call a tool. It exits with 1 if the tool reports an error."""
    request = TryTool(id=name, tool=tool, arguments=parse_arguments(arguments), confirmed=True, workspace=os.getcwd())
    trial = connect().post("mcp-servers/call", request, Trial)
    if trial.result is None:
        say("The result is too large, and was cut short.", err=True)
    if as_json:
        print_json(trial.result or trial.raw)
    else:
        text = "\n".join(map(text_of, trial.result["content"])) if trial.result else trial.raw
        for line in text.expandtabs().splitlines():
            say(line, err=trial.is_error)
    sys.exit(trial.is_error)


def _cells(tool: ToolView) -> list[object]:
    state = "off" if tool.denied or tool.limited else "changed" if tool.changed else "on"
    return [tool.name, state, tool.tokens, tool.description]


def _pairs(written: tuple[str, ...], separator: str, option: str) -> dict[str, str]:
    if not all(separator in pair for pair in written):
        raise click.BadParameter(f"each must have a name, then {separator!r}, then a value", param_hint=option)
    return {name.strip(): value.strip() for name, _, value in (pair.partition(separator) for pair in written)}


def _probe(client: Client, name: str) -> Probe:
    return client.post("mcp-servers/probe", ProbeServer(name, workspace=os.getcwd()), Probe)


def _report(result: Probe) -> None:
    if result.diagnosis is None:
        say(f"It answered in {result.milliseconds} ms with {counted(result.tools, 'tool')}.")
        return
    print_problems(result.diagnosis.problem)
    for line in result.diagnosis.details.splitlines():
        say(f"  | {line}", err=True)
