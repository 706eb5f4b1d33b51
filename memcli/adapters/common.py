"""What both adapters need of a connection."""

from pathlib import Path

from memcli.errors import BadInput
from memcli.operations.connection import Connection
from memcli.record.model import Writer
from memcli.store import allowed_secrets
from memcli.store.workspace import Entry, Workspace


def missing_extra(extra: str, error: ImportError) -> ImportError:
    return ImportError(
        f"this adapter needs the {extra} extra ({error}). In mem's source folder, run `pip install '.[{extra}]'`."
    )


def connect(repo: str | Path, agent: str, source: str) -> Connection:
    """Fails now, and not on the agent's first call, if there is no store."""
    if not agent.strip():
        raise BadInput("the agent needs a name")
    connection = Connection(Path(repo).resolve(), Writer("agent", agent), source)
    with connection.workspace() as workspace:
        workspace.address()
    return connection


def live(workspace: Workspace, where: str = "1", *parameters: str) -> list[Entry]:
    """The live entries of the repo's store as it is now. Of those with one key, the last is read."""
    workspace.refresh()
    found = (
        entry for entry in workspace.entries(where, parameters, [workspace.repo]) if entry.state == "live"
    )
    return sorted(found, key=lambda entry: entry.precedence)


def refuse_secret_names(workspace: Workspace, *names: str) -> None:
    """Masking a name would lose what is stored under it, or make two names one."""
    masker = allowed_secrets.masker_for(workspace.repo)
    for name in names:
        if (clean := masker.text(name)) != name:
            raise BadInput(f"the name {clean} holds what looks like a secret", "Choose another.")
