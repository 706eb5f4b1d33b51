"""A model2vec model: one vector per token, averaged."""

import json
import re
import unicodedata
from pathlib import Path

import model2vec_rs
import numpy as np
from numpy.typing import NDArray

from memcli.record.model import Json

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


# Cut only where the tokenizer surely cuts: at white space and ASCII punctuation.
_CHUNK = re.compile(r"[^\s!-/:-@\[-`{-~]+|\S")
_LONGEST_TEXT = 500  # a longer one may be cut, at a place that depends on the whole vocabulary
_MOST_CHARACTERS = 30_000


def trimmed(tokenizer: Json, texts: list[str]) -> str | None:
    """A tokenizer that gives these texts the same ids, or None if that is not certain or not worth it."""
    steps = [(tokenizer.get(step) or {}).get("type") for step in ("model", "normalizer", "pre_tokenizer")]
    if steps != ["WordPiece", "BertNormalizer", "BertPreTokenizer"]:
        return None
    model = tokenizer["model"]
    text, added = " ".join(texts), [token["content"] for token in tokenizer.get("added_tokens", [])]
    is_short = len(text) <= _MOST_CHARACTERS and all(len(one) <= _LONGEST_TEXT for one in texts)
    if not (is_short and re.sub(r"[\t\r\n]", " ", text).isprintable()):
        return None
    vocabulary, prefix = model["vocab"], model["continuing_subword_prefix"]
    if any(token not in vocabulary or token.lower() in text.lower() for token in added):
        return None
    chunks = set(_CHUNK.findall(_normalized(text, tokenizer["normalizer"])))
    longest = max(map(len, vocabulary))
    pieces = {
        mark + chunk[start:end]
        for chunk in chunks
        if not (chunk.isascii() and chunk in vocabulary)
        for start in range(len(chunk))
        for end in range(start + 1, min(start + longest, len(chunk)) + 1)
        for mark in ("", prefix)
    }
    kept = {
        piece: vocabulary[piece]
        for piece in (*chunks, *pieces, *added, model["unk_token"])
        if piece in vocabulary
    }
    # Given BERT's normalizer bare, the library first tabulates all of Unicode, which pays only for much text.
    normalizer = {"type": "Sequence", "normalizers": [tokenizer["normalizer"]]}
    return json.dumps({**tokenizer, "normalizer": normalizer, "model": {**model, "vocab": kept}})


def _normalized(text: str, settings: Json) -> str:
    """As BERT's normalizer does it, which lowers each character by itself."""
    if settings["lowercase"] if settings.get("strip_accents") is None else settings["strip_accents"]:
        text = "".join(one for one in unicodedata.normalize("NFD", text) if unicodedata.category(one) != "Mn")
    return "".join(map(str.lower, text)) if settings["lowercase"] else text
