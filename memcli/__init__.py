"""One memory for a team's coding agents. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from memcli.errors import BadInput, Declined, MemError, NotFound
    from memcli.operations.python_api import Store
    from memcli.record.model import Record
    from memcli.store.results import Hit, Written

__version__ = "0.1.0"
__all__ = ["BadInput", "Declined", "Hit", "MemError", "NotFound", "Record", "Store", "Written"]


def __getattr__(name: str) -> Any:
    # Resolved on first use, so that `mem --help` loads none of it.
    if name not in __all__:
        raise AttributeError(f"module 'memcli' has no attribute {name!r}")
    homes = {
        "Record": "record.model",
        "Store": "operations.python_api",
        "Hit": "store.results",
        "Written": "store.results",
    }
    return getattr(import_module(f"memcli.{homes.get(name, 'errors')}"), name)
