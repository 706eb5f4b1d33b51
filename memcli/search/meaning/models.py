"""The models on this machine, and which of them is in use. Nothing here fetches."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from memcli.disk.locations import user_home
from memcli.record.names import digest, slug

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Vectors = NDArray[np.float32]

DEFAULT_MODEL = "minishlab/potion-base-8M"
FALLBACK_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DEEP_MODEL = "Xenova/all-MiniLM-L6-v2"
OFF = "off"
VECTOR_CACHE = "vectors.sqlite"  # beside the index
MANIFEST = "model.json"


class Model(NamedTuple):
    """A model as `mem model pull` left it."""

    folder: Path
    name: str
    kind: str  # static or deep
    identity: str  # changes with the weights
    text_noise: float  # a cosine that unrelated texts reach


class Encoder(Protocol):
    def encode(self, texts: list[str]) -> "Vectors":
        """One vector of length 1 for each text."""


def models_folder() -> Path:
    return user_home() / "models"


def canonical_name(name: str) -> str:
    folder = Path(name).expanduser()
    return str(folder.resolve()) if folder.is_dir() else name


def folder_for(name: str) -> Path:
    return models_folder() / f"{slug(name[-50:])}-{digest(name, 6)}"


def wanted_name() -> str | None:
    """`MEM_MODEL`, or else the model that was pulled last."""
    if named := os.environ.get("MEM_MODEL", "").strip():
        return OFF if named.lower() == OFF else canonical_name(named)
    try:
        return (models_folder() / "default").read_text(encoding="utf-8").strip() or None
    except (OSError, ValueError):
        return None


def installed(name: str) -> Model | None:
    return _in(folder_for(name))


def every_installed() -> list[Model]:
    found = (_in(manifest.parent) for manifest in models_folder().glob(f"*/{MANIFEST}"))
    return sorted(filter(None, found), key=lambda model: model.name)


def _in(folder: Path) -> Model | None:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        return Model(folder, *(manifest[name] for name in Model._fields[1:]))
    except (OSError, ValueError, TypeError, KeyError):
        return None
