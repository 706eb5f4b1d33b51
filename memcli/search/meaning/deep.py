"""A sentence encoder on ONNX Runtime: the extra `deep`."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memcli.errors import BadInput

NETWORK, TOKENIZER = "model.onnx", "tokenizer.json"
_MOST_TOKENS = 256
INSTALL_HINT = "In mem's source folder, run `pipx install --force '.[deep]'` or `pip install '.[deep]'`."


class DeepEncoder:
    def __init__(self, folder: Path) -> None:
        try:
            import onnxruntime
        except ImportError:
            raise BadInput("this model needs ONNX Runtime", INSTALL_HINT) from None
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            folder / NETWORK, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = {one.name for one in self._session.get_inputs()}

    def encode(self, texts: list[str]) -> NDArray[np.float32]:
        # One at a time: a quantized network's result depends on the rest of its batch.
        vectors = np.array([self._encode(text) for text in texts], dtype=np.float32)
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)  # type: ignore[no-any-return]

    def _encode(self, text: str) -> NDArray[np.float32]:
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        return states[0].mean(axis=0)  # type: ignore[no-any-return]
