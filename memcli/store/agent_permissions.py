"""What an agent on a connection may see and change. A person's own shell is not limited."""

from memcli.errors import Declined
from memcli.record.kinds import behaviour
from memcli.record.model import Record, Writer

OWNER = "mem.owner"  # marks a global memory as one agent's own
# With these a memory would pass as part of an agent file, or as another agent's.
_RESERVED = ("mem.origin", "mem.outside", "mem.base", "mem.annotates", "mem.raw.", OWNER)


def is_hidden_from(reader: str | None, record: Record) -> bool:
    """For a record of the user's store. A person's private memories are for their agents to read."""
    if reader is None or record.written_by.type != "agent" or record.written_by.name == reader:
        return False
    return record.address.level != "global" or OWNER in record.attributes


def check_attributes(names: list[str]) -> None:
    if "mem.pinned" in names:
        raise Declined("only a person can pin a memory")
    if reserved := next((name for name in names if name.startswith(_RESERVED)), None):
        raise Declined(f"the attribute {reserved} is set by mem alone")


def check_change(agent: Writer, old: Record, verb: str) -> None:
    """Editing, archiving or restoring."""
    _check_not_pinned(old)
    if not _is_own(agent, old):
        hint = (
            "Write under its key to supersede it." if behaviour(old.kind).second_write == "supersede" else ""
        )
        raise Declined(f"an agent cannot {verb} what {old.written_by.name} wrote ({old.key})", hint)


def check_replacement(agent: Writer, old: Record) -> None:
    """Superseding, or overriding under the same key at a narrower level."""
    _check_not_pinned(old)
    if not _is_own(agent, old) and behaviour(old.kind).second_write != "supersede":
        raise Declined(
            f"an agent cannot replace the {old.kind} that {old.written_by.name} wrote ({old.key})",
            "Ask a person.",
        )


def check_stays_visible(old: Record, new: Record) -> None:
    if is_hidden_from("", new) and not is_hidden_from("", old):
        raise Declined(
            f"other agents read {old.key}, and would not see this private memory", "Choose another key."
        )


def _check_not_pinned(record: Record) -> None:
    if record.pinned:
        raise Declined(f"{record.key} is pinned, so only a person can change it")


def _is_own(agent: Writer, record: Record) -> bool:
    return (record.written_by.type, record.written_by.name) == (agent.type, agent.name)


def require_may_share(agent: str | None) -> None:
    if agent:
        raise Declined(
            f"only a person can share what is personal, and the writer is {agent}", "Leave out --shared."
        )
