"""Reads a session's notices as the harness's page does, and declares the hooks that cause them."""

import json

from websockets.sync.client import connect

from tests.rig.waiting import PATIENCE_SECONDS, eventually


def notices_socket(session, **options):
    web = session.web
    cookie = "; ".join(f"{name}={value}" for name, value in web.http.cookies.items())
    address = f"{web.origin.replace('http', 'ws')}/loadout/notices?session={session.id}"
    return connect(address, **{"additional_headers": {"cookie": cookie}, "proxy": None} | options)


def notices_of(session):
    """Returns each notice as one English text, which ends with the prompt that it gives back."""
    with notices_socket(session) as socket:
        notices = json.loads(socket.recv(PATIENCE_SECONDS))
    return [f"{each['title']['en']}: {each['detail']['en']} {each.get('prompt', '')}".strip() for each in notices]


def notice_with(session, words):
    return eventually(lambda: next((notice for notice in notices_of(session) if words in notice), None))


def hooks_file(**events):
    """Takes each event's command, or its list of handlers."""
    return {
        "hooks": {event: given if isinstance(given, list) else [{"command": given}] for event, given in events.items()}
    }


def saying(**output):
    """Returns a command that prints this JSON."""
    return f"echo '{json.dumps(output)}'"
