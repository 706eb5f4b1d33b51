"""Fetching a model, or taking one from a folder, and storing it in the form that loads fastest."""

import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from memcli.disk.files import write_file
from memcli.errors import BadInput, Declined, notice
from memcli.record.names import digest
from memcli.report import Reporter
from memcli.search.meaning import static
from memcli.search.meaning.deep import INSTALL_HINT, NETWORK
from memcli.search.meaning.models import (
    DEEP_MODEL,
    DEFAULT_MODEL,
    FALLBACK_MODEL,
    MANIFEST,
    Model,
    canonical_name,
    folder_for,
    installed,
    models_folder,
)
from memcli.search.meaning.vectors import load_encoder

Fetch = Callable[[str], Path | None]
_PATIENCE_SECONDS = 5
_DIMENSIONS = 384
_SMOOTHING = 5e-4
_RANK_OF_A_CHARACTER = 30
_STATIC_MODULE = "0_StaticEmbedding/"  # where sentence-transformers may keep a static model
_CONFIGS = ("config.json", "config_sentence_transformers.json")
_WEIGHTS = "model.safetensors"
_NETWORKS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")
# Sentences with nothing in common, to learn what cosine a model gives to that.
_UNRELATED = (
    "The deploy script retries three times before it gives up.",
    "Whisk the eggs with sugar until the mixture turns pale.",
    "Who won the final of the tennis tournament last summer?",
    "Invoices are rounded to the nearest cent in the currency of the buyer.",
    "Glaciers carved the valley during the last ice age.",
    "Buttons need a visible focus ring for keyboard users.",
    "My sister adopted a puppy from the shelter.",
    "How do I renew an expired passport?",
    "The violin section came in a bar too early.",
    "Passwords are hashed with a slow function and a salt.",
    "Take the second exit at the roundabout, then turn left.",
    "The doctor recommended more sleep and less coffee.",
    "Use tabs for indentation in makefiles.",
    "The senate will vote on the budget next week.",
    "Tomatoes need full sun and regular watering.",
    "A prime number has exactly two divisors.",
)


class Unreachable(Declined):
    """The hub gave no answer, so asking it for another model is no use."""


def pull(name: str | None, reporter: Reporter, *, deep: bool = False) -> Model:
    """Get a model and make it the one in use. With no name: the default, or else the fallback."""
    if deep and not find_spec("onnxruntime"):
        raise BadInput("a deep model needs ONNX Runtime", INSTALL_HINT)
    name = name or (DEEP_MODEL if deep else DEFAULT_MODEL)
    try:
        model = prepare(canonical_name(name), offline=False, deep=deep)
    except Declined as error:
        if name != DEFAULT_MODEL or deep or isinstance(error, Unreachable):
            raise
        reporter.warn(notice("", f"{error.message}; building a static model from {FALLBACK_MODEL} instead"))
        model = prepare(FALLBACK_MODEL, offline=False)
    write_file(models_folder() / "default", model.name.encode())
    return model


def prepare(name: str, *, offline: bool, deep: bool = False) -> Model:
    fetch = _from_folder(Path(name)) if Path(name).is_dir() else _from_hub(name, offline=offline)
    tokenizer = fetch(_STATIC_MODULE + static.TOKENIZER) or fetch(static.TOKENIZER)
    if tokenizer is None:
        raise Declined(
            f"{name} has no {static.TOKENIZER}", "Name a model2vec, sentence-transformers or ONNX model."
        )
    models_folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=models_folder(), prefix=".pull-") as scratch:
        folder = Path(scratch, "model")
        folder.mkdir()
        shutil.copyfile(tokenizer, folder / static.TOKENIZER)
        try:
            kind, file = _store_weights(name, fetch, folder, deep)
            encoder = load_encoder(Model(folder, name, kind, "", 0))
            noise = _noise(encoder.encode(list(_UNRELATED)))
        except (BadInput, Declined, OSError):
            raise
        except Exception as error:  # each library has its own errors for a damaged file
            raise BadInput(f"{name} cannot be read as a model: {error}") from None
        del encoder  # Windows renames no folder while a file in it is mapped
        manifest = {
            "name": name,
            "kind": kind,
            "identity": digest(file.read_bytes(), 12),
            "text_noise": noise,
        }
        (folder / MANIFEST).write_text(json.dumps(manifest), encoding="utf-8")
        with suppress(OSError):  # whole or not at all: on Windows, a server may have the old one mapped
            folder_for(name).rename(Path(scratch, "old"))
        with suppress(OSError):  # another process may have been quicker
            folder.rename(folder_for(name))
    model = installed(name)
    if model is None:
        raise Declined(f"could not store the model in {folder_for(name)}")
    return model


def _store_weights(name: str, fetch: Fetch, folder: Path, deep: bool) -> tuple[str, Path]:
    if not deep and (weights := fetch(_STATIC_MODULE + _WEIGHTS) or fetch(_WEIGHTS)):
        np.save(folder / static.TABLE, np.ascontiguousarray(_table(weights, fetch), dtype=np.float32))
        return "static", folder / static.TABLE
    if network := next(filter(None, map(fetch, _NETWORKS)), None):
        return "deep", Path(shutil.copyfile(network, folder / NETWORK))
    raise Declined(f"{name} has no {'' if deep else 'safetensors or '}ONNX weights")


def _table(weights: Path, fetch: Fetch) -> NDArray[np.float32]:
    from safetensors import safe_open

    with safe_open(weights, "numpy") as file:
        names = list(file.keys())
        if name := next((name for name in names if name.endswith("word_embeddings.weight")), None):
            return _distilled(file.get_tensor(name).astype(np.float32), weights.with_name(static.TOKENIZER))
    from model2vec import StaticModel

    configs = [config for name in _CONFIGS if (config := fetch(name))]
    model = StaticModel.from_pretrained((configs[0] if configs else weights).parent, force_download=False)
    table = model.embedding if model.token_mapping is None else model.embedding[model.token_mapping]
    return table.astype(np.float32) * (1 if model.weights is None else model.weights[:, None])


def _distilled(table: NDArray[np.float32], tokenizer: Path) -> NDArray[np.float32]:
    """A static model from a transformer's token table, with no need to run the transformer."""
    from tokenizers import Tokenizer

    vocabulary = Tokenizer.from_file(str(tokenizer)).get_vocab()
    is_word = np.zeros(len(table), dtype=bool)
    is_word[[at for token, at in vocabulary.items() if len(token) > 1 and token[0] not in "[<"]] = True
    # Tokenizers list words by frequency, so by Zipf's law the rank tells how little one says.
    # Single characters and special tokens stand outside that order, and say little.
    frequency = 1 / np.where(is_word, np.cumsum(is_word) + 1, _RANK_OF_A_CHARACTER)
    frequency /= frequency[is_word].sum()
    weight = _SMOOTHING / (_SMOOTHING + frequency)
    centred = table - np.average(table[is_word], axis=0, weights=(frequency * weight)[is_word])
    # Damping the strongest axes halfway keeps what all words share from drowning the rest.
    spread, axes = np.linalg.eigh(centred[is_word].T @ centred[is_word])
    damped = (axes * np.maximum(spread, spread[-1] * 1e-4) ** -0.25)[:, -_DIMENSIONS:]
    return (centred @ damped * weight[:, None]).astype(np.float32)  # type: ignore[no-any-return]


def _noise(vectors: NDArray[np.float32]) -> float:
    return float(np.percentile((vectors @ vectors.T)[np.triu_indices(len(vectors), 1)], 99))


def _from_folder(folder: Path) -> Fetch:
    return lambda file: folder / file if (folder / file).is_file() else None


def _from_hub(name: str, *, offline: bool) -> Fetch:
    from huggingface_hub import errors, hf_hub_download, logging, utils

    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    if not sys.stderr.isatty():
        utils.disable_progress_bars()  # type: ignore[attr-defined]
    offline = offline or not _answers(name)

    def fetch(file: str) -> Path | None:
        try:
            return Path(hf_hub_download(name, file, local_files_only=offline))
        except errors.RemoteEntryNotFoundError:
            return None
        except Exception as error:  # the hub's client passes on its transport's errors as they are
            if file != static.TOKENIZER and (offline or _status(error) in (403, 404)):
                return None
            cause = f"the hub answered {_status(error)}" if _status(error) else "the hub cannot be reached"
            cause = (
                "that is neither a folder nor a model's name"
                if isinstance(error, errors.HFValidationError)
                else cause
            )
            raise (Unreachable if offline else Declined)(
                f"could not fetch {name}: {cause}", "`mem model pull FOLDER` takes a local copy."
            ) from None

    return fetch


def _answers(name: str) -> bool:
    """One short try first: a download retries for a long time on a network that is down."""
    from huggingface_hub import errors, get_hf_file_metadata, hf_hub_url

    try:
        get_hf_file_metadata(hf_hub_url(name, static.TOKENIZER), timeout=_PATIENCE_SECONDS)
    except Exception as error:
        return isinstance(error, errors.HFValidationError) or _status(error) is not None
    return True


def _status(error: BaseException | None) -> int | None:
    if error is None:
        return None
    return getattr(getattr(error, "response", None), "status_code", None) or _status(error.__cause__)
