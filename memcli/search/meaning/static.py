"""A model2vec model: one vector per token, averaged."""

import json
from pathlib import Path

import model2vec_rs
import numpy as np
from numpy.typing import NDArray

from memcli.search.meaning.small_tokenizer import trimmed

TABLE, TOKENIZER = "table.npy", "tokenizer.json"
_CALLS_OF_ONE_SEARCH = 6  # a process that makes more is better off with the whole tokenizer


class StaticEncoder:
    def __init__(self, folder: Path) -> None:
        self._table = np.load(folder / TABLE, mmap_mode="r")
        self._tokenizer = (folder / TOKENIZER).read_text(encoding="utf-8")
        self._parsed = json.loads(self._tokenizer) if '"WordPiece"' in self._tokenizer else {}
        self._whole: model2vec_rs.StaticModel | None = None
        self._calls = 0
        self.encode(["a"])  # damaged files fail here, where search can still do without them

    def encode(self, texts: list[str]) -> NDArray[np.float32]:
        self._calls += 1
        if self._whole is None:
            if self._calls <= _CALLS_OF_ONE_SEARCH and (small := trimmed(self._parsed, texts)):
                return self._model(small).encode(texts)
            self._whole = self._model(self._tokenizer)
        return self._whole.encode(texts)

    def _model(self, tokenizer: str) -> model2vec_rs.StaticModel:
        # `model2vec.StaticModel.from_pretrained` takes a second; its backend over a mapped table, a tenth of that.
        return model2vec_rs.StaticModel.from_arrays(tokenizer, self._table, normalize=True)
