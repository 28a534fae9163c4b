"""Turns a text into a unit vector, with the optional sentence model."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from dsh_loadout.system.model_files import TOKENIZER, WEIGHTS

if TYPE_CHECKING:
    import numpy as np

DIMENSIONS = 384
# The tokenizer keeps the first 128 tokens.
LONGEST_CHARACTERS = 2000


class Model:
    """Runs the sentence model, and may be used in any thread."""

    def __init__(self, folder: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(folder / WEIGHTS, options, providers=["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER)).compile()

    def embed(self, text: str) -> "np.ndarray":
        import numpy as np

        ids = np.array([self._tokenizer.encode(text[:LONGEST_CHARACTERS], padding=None).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        total: np.ndarray = self._session.run(None, inputs)[0][0].sum(axis=0)
        total /= np.linalg.norm(total)
        return total
