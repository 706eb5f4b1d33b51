"""`mem share`: copying one memory into a pool."""

from memcli.disk.locations import pool_names
from memcli.errors import BadInput, Declined
from memcli.operations import write
from memcli.operations.write_request import WriteRequest
from memcli.record.carry_over import CUES, carried_over, lacking_symptoms
from memcli.record.model import CHOSEN, KEY_ORIGIN
from memcli.store import lookup
from memcli.store.results import Written
from memcli.store.workspace import Workspace

# With its cues. The others tie a memory to its repo: files, lines, branches, links.
_SHARED = ("mem.title", "mem.importance", "mem.ttl", "mem.valid_from", "mem.valid_until")


def share(workspace: Workspace, reference: str, pool: str | None, *, private: bool = False) -> Written:
    if pool is None:
        if len(names := pool_names()) != 1:
            raise BadInput(f"you have {len(names)} pools", "Name one with --pool, or `mem pool add` one.")
        pool = names[0]
    store = workspace.pool(pool)
    entry = lookup.only(workspace, reference)
    record = entry.record
    if entry.store.is_private and not private:
        raise Declined(f"{record.key} is in your own store", "Add --private to share it all the same.")
    for copy in workspace.having("key", [record.key], store):
        is_same = (copy.record.kind, copy.record.body) == (record.kind, record.body)
        if copy.state == "live" and is_same and not lacking_symptoms(copy.record, record):
            return Written(copy.record, "duplicate")
    stated = {name: record.attributes[name] for name in _SHARED if name in record.attributes}
    if record.key_origin != CHOSEN:
        stated[KEY_ORIGIN] = record.key_origin
    request = WriteRequest(
        body=record.body,
        key=record.key,
        kind=record.kind,
        pool=pool,
        attributes=stated | carried_over([record], CUES),
        content_type=record.content_type,
        expires_at=record.lifecycle.expires_at,
        extended_by=record.lifecycle.extended_by,
    )
    return write.write(workspace, request)
