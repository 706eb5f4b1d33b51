"""Keeping secrets out of a store, and letting a person allow a false alarm.

`allowed/` holds an empty marker for each allowed text, named by its digest. No attribute or import can
make one, branches never conflict over them, and a reviewer sees each in the pull request.
"""

from memcli.errors import BadInput, Declined, notice
from memcli.record.encoding import decode, encode, text_of
from memcli.record.secrets.masking import Masker, Secret, fingerprint, kinds_of
from memcli.store.memory_store import MemoryStore
from memcli.store.workspace import Workspace


def masker_for(store: MemoryStore) -> Masker:
    return Masker(store.folder.names("allowed"))


def masked_bytes(store: MemoryStore, data: bytes) -> bytes:
    """For a file that stays in the store's folder though it is no valid record, such as a refused edit."""
    try:
        text, encoding = decode(data)
    except BadInput:
        text, encoding = text_of(data), "utf-8"
    clean = masker_for(store).text(text)
    return data if clean == text else encode(clean, encoding)


def require_person(workspace: Workspace) -> None:
    if workspace.writer.type != "human":
        raise Declined(
            f"only a person can allow what looks like a secret, and the writer is {workspace.writer.name}",
            "Leave it masked, or ask a person to allow it.",
        )


def markers(secrets: list[Secret]) -> dict[str, bytes | None]:
    return {f"allowed/{fingerprint(secret.text)}": b"" for secret in secrets}


def report_masked(workspace: Workspace, key: str, secrets: list[Secret]) -> None:
    if secrets:
        step = "; if that is a false alarm, repeat it with --allow-secret" * (
            workspace.writer.type == "human"
        )
        workspace.reporter.warn(notice(key, f"masked {', '.join(kinds_of(secrets))}{step}"))
