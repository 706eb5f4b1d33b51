"""A model2vec model: one vector per token, averaged."""

from pathlib import Path

import model2vec_rs
import numpy as np
from numpy.typing import NDArray

TABLE, TOKENIZER = "table.npy", "tokenizer.json"


class StaticEncoder:
    def __init__(self, folder: Path) -> None:
        table = np.load(folder / TABLE, mmap_mode="r")
        tokenizer = (folder / TOKENIZER).read_text(encoding="utf-8")
        # `model2vec.StaticModel.from_pretrained` takes a second; its backend over a mapped table, a tenth of that.
        self._model = model2vec_rs.StaticModel.from_arrays(tokenizer, table, normalize=True)
        self.encode(["a"])  # damaged files fail here, where search can still do without them

    def encode(self, texts: list[str]) -> NDArray[np.float32]:
        return self._model.encode(texts)
