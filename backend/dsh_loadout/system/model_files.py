"""Installs the optional sentence model's files, and tells whether they are present."""

import hashlib
import importlib.util
import os
from pathlib import Path

from dsh_loadout.system.reading import read_bytes
from dsh_loadout.system.writing import write_atomically
from dsh_loadout.wire.problems import Fault

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
_LARGEST_BYTES = 32 * 1024 * 1024
# The weights come last, so that a folder that has them is whole.
TOKENIZER, WEIGHTS = "tokenizer.json", "onnx/model_quantized.onnx"
_DIGESTS = {
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}


def can_run() -> bool:
    return all(map(importlib.util.find_spec, ("onnxruntime", "tokenizers", "huggingface_hub")))


def is_installed(folder: Path) -> bool:
    return (folder / WEIGHTS).exists()


def install(folder: Path, copy: Path | None) -> None:
    """Installs the model from a `copy` of its repository, or else from the model hub, and checks its digests."""
    if not can_run():
        raise Fault.NEEDS_EXTRA.refusal(REPOSITORY, extra="meaning")
    for name, expected in _DIGESTS.items():
        content = read_bytes(copy / name if copy else _download(name), _LARGEST_BYTES)
        if (actual := hashlib.sha256(content).hexdigest()) != expected:
            raise Fault.WRONG_DIGEST.refusal(name, expected=expected, actual=actual)
        write_atomically(folder / name, content)


def _download(name: str) -> str:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    try:
        return str(hf_hub_download(REPOSITORY, name, token=False))
    except Exception as error:
        raise Fault.DOWNLOAD_FAILED.refusal(REPOSITORY, reason=error) from error
