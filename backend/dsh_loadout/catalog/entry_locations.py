"""Says where a catalog entry's files are: in the catalog's own source, or somewhere else."""

from typing import Any

from dsh_loadout.formats.locations import Remote, github_url, is_archive_url, same_repository
from dsh_loadout.formats.redaction import as_text, redact
from dsh_loadout.wire.problems import Fault

# For each kind of entry, the field that says where.
_WHERE = {
    "local": "path",
    "github": "repo",
    "github-release": "repo",
    "url": "url",
    "git-subdir": "url",
    "remote": "url",
    "archive": "url",
    "npm": "package",
}


def locate(entry: dict[str, Any], file: str, source_location: str) -> str | Remote:
    """Returns a path inside the source at `source_location`, or a `Remote` for files that are elsewhere."""
    source = entry.get("source") or entry.get("url") or entry.get("downloadUrl")
    if isinstance(source, str) and "://" not in source:
        return source
    if isinstance(source, str):
        source = {"source": "archive" if is_archive_url(source) else "url", "url": source}
    if not isinstance(source, dict):
        raise Fault.MISSING_FIELD.refusal(file, field="source")

    def text(key: str) -> str:
        return as_text(source.get(key) or "").strip()

    kind = text("source").lower() or ("url" if "url" in source else "local")
    if kind == "command":
        raise Fault.COMMAND_ENTRY.refusal(file, command=redact(text("command")))
    if kind not in _WHERE:
        raise Fault.UNKNOWN_ENTRY.refusal(file, kind=kind)
    place = text(_WHERE[kind])
    if not place:
        raise Fault.MISSING_FIELD.refusal(file, field="source")
    if kind == "local":
        return place
    if place.startswith("."):
        return f"{place}/{text('path')}"
    if kind == "npm":
        return Remote(kind="npm", location=place, ref=text("version"), registry=text("registry"))
    if kind == "archive":
        return Remote(kind="archive", location=place, pin=text("sha256").lower(), path=text("path"))
    remote = Remote(
        kind="git", location=github_url(place) or place, ref=text("ref"), pin=text("sha").lower(), path=text("path")
    )
    is_same_repository = not (remote.ref or remote.pin) and same_repository(remote.location, source_location)
    return f"./{remote.path}" if is_same_repository else remote
