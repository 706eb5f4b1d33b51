"""A WordPiece tokenizer cut down to what a few texts can use. Building the whole one takes ten times as long."""

import json
import re

from memcli.record.model import Json

_WORD = re.compile(r"[a-zA-Z0-9]+|\S")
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
    if not (is_short and text.isascii() and text.isprintable()):
        return None
    vocabulary, prefix = model["vocab"], model["continuing_subword_prefix"]
    if any(token not in vocabulary or token.lower() in text.lower() for token in added):
        return None
    words = set(_WORD.findall(text.lower() if tokenizer["normalizer"]["lowercase"] else text))
    pieces = {
        (prefix if start else "") + word[start:end]
        for word in words
        if word not in vocabulary and len(word) <= model["max_input_chars_per_word"]
        for start in range(len(word))
        for end in range(start + 1, len(word) + 1)
    }
    kept = {
        piece: vocabulary[piece]
        for piece in (*words, *pieces, *added, model["unk_token"])
        if piece in vocabulary
    }
    return json.dumps({**tokenizer, "model": {**model, "vocab": kept}})
