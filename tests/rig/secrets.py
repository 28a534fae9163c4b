"""Looks into the secret store, and looks for a secret in files, in every encoding that we write."""

import base64
import json
from urllib.parse import quote

from cryptography.fernet import Fernet


def stored_secrets(folder):
    """Decrypts the store in our folder, whose key must be in a file."""
    if not (folder / "secrets.encrypted").exists():
        return {}
    cipher = Fernet(json.loads((folder / "key.json").read_text())["key"])
    entries = json.loads((folder / "secrets.encrypted").read_text())["entries"]
    return {name: cipher.decrypt(entry["value"]).decode() for name, entry in entries.items()}


def spellings_of(secret):
    """Returns a secret as text, JSON, an address and hex, and what stays of it in base64 at each offset."""
    raw = secret.encode()
    found = {raw, json.dumps(secret)[1:-1].encode(), quote(secret, safe="").encode(), raw.hex().encode()}
    for offset in range(3):
        whole = raw[offset : offset + (len(raw) - offset) // 3 * 3]
        found |= {base64.b64encode(whole), base64.urlsafe_b64encode(whole)}
    return found


def files_holding(secret, *folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [path.name for path in files if any(map(path.read_bytes().__contains__, spellings_of(secret)))]
