"""From store formats 1 and 2 to the present one. Nothing else knows how they differ.

They kept a copy of each agent file, which reads like one that `mem import` made, so an old store opens as it is.
Format 1 also wrote blocks of sections in place of lists. Each step here can be run again after a kill, and two
branches that upgrade the same store write the same bytes.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from memcli.agent_files import in_place
from memcli.agent_files.annotations import annotation, unfiled
from memcli.agent_files.changes import FileChange, write_changes
from memcli.agent_files.sources import Sources
from memcli.disk import git
from memcli.disk.config import FORMAT, Config
from memcli.disk.store_folder import STORE_NAME
from memcli.errors import Declined, notice
from memcli.formats import markdown
from memcli.formats.block import bullets, graph_syntax
from memcli.formats.block.entries import Context, is_pointer, item_for
from memcli.formats.block.items import ENTRY, Cut, Item
from memcli.formats.documents import IMPORTER, derived_id
from memcli.formats.matching import ANNOTATES, is_edited, print_of
from memcli.formats.registry import claimant
from memcli.record.model import Address, Record
from memcli.record.names import digest, id_as_name
from memcli.report import Reporter
from memcli.store import rule_edits
from memcli.store.audit.event import Event
from memcli.store.change import Change
from memcli.store.index.rows import AGENT_FILE
from memcli.store.memory_store import MemoryStore

_SCOPE_LINE = re.compile(r"^Applies to (`[^`\n]+`(?:, *`[^`\n]+`)*)\.?[ \t]*\n*")


def upgrade(store: MemoryStore, event: Event, reporter: Reporter) -> None:
    """The caller holds the lock, and has refreshed."""
    paths: list[str] = []
    if repo := store.index.repo:
        paths += _finish_the_last_sync(store, repo.path.parent)
        paths += _rewrite_blocks(store) if store.index.is_repo else []
        store.refresh()
        store.commit(_without_copies(store, repo.path.parent), event)
    marks = {f"synced/{name}": None for name in store.folder.names("synced") if not name.endswith(".off")}
    adopted = {"sync.branch": store.config.get("sync.branch", "")} if was_adopted(store.config) else {}
    store.commit(Change("upgrade", files=dict(marks)), event)
    # Last, since it says that all is done.
    config = store.config.edited({"format": FORMAT, **adopted})
    store.commit(Change("upgrade", files={"config.toml": config}), event)
    store.refresh()
    if store.index.is_repo:
        step = f"commit {', '.join([f'{STORE_NAME}/', *sorted(set(paths))])}. An older mem refuses it from now on"
        reporter.warn(notice("", f"the store was upgraded to format {FORMAT}; {step}"))


def gives_records_owners(path: str, data: bytes) -> bool:
    """Whether this file ends the part of a pool's history in which contributors could edit any record."""
    if path == f"{STORE_NAME}/config.toml":
        return not re.search(rb"(?m)^format *= *[12]\b", data)
    return path == f"{STORE_NAME}/members/own-records"


def _copies(store: MemoryStore) -> list[tuple[str, Record]]:
    """With their files' names."""
    return [
        (name, one) for _, name, one, _ in store.index.records("is_hidden") if ANNOTATES not in one.attributes
    ]


def _finish_the_last_sync(store: MemoryStore, root: Path) -> list[str]:
    """An edit or an archiving of a rule used to wait in the store for the next sync."""
    rules, marks, paths = (
        store.index.rules(one.id for _, one in _copies(store)),
        store.folder.names("synced"),
        [],
    )
    for copy in (one for _, one in _copies(store) if one.id in rules):
        rule, name = rules[copy.id], id_as_name(copy.id)
        is_unchanged = copy.text("mem.base") == rule.text("mem.base")
        is_archived = name in store.archived and f"{name}.out" not in marks
        if is_unchanged and (is_archived or is_edited(copy)):
            with suppress(Declined):
                change = rule_edits.replacing(root, rule, None if is_archived else copy)
                write_changes(root, [change])
                paths.append(change.path)
    return paths


def _without_copies(store: MemoryStore, root: Path) -> Change:
    """Of a copy, only what its file does not say is kept. Text that stands in no file is kept whole."""
    change, copies = Change("upgrade"), _copies(store)
    rules = [one for _, _, one, _ in store.index.records(f"in_place = {AGENT_FILE}", in_place=True)]
    by_id = {rule.id: rule for rule in rules}
    # To delete a file that another branch has changed would make that branch conflict.
    log = ("log", "--all", "--not", "HEAD", "--format=", "--name-only", "--diff-filter=M", "--", STORE_NAME)
    changed = {line.rpartition("/")[2] for line in (git.ask(root, *log) or "").splitlines()}
    for name, copy in copies:
        if copy.id not in by_id or name in changed or is_edited(rule := by_id[copy.id]):
            continue
        if is_edited(copy) and print_of(copy) != print_of(rule):  # the file was changed too
            aside = replace(unfiled(copy), id=derived_id(copy.id, "set aside", copy.body), supersedes=None)
            change.put(aside).archive.add(aside.id)
        if note := annotation(rule_edits.as_found(root, rule), rule):
            change.put(note)
        else:
            change.drop.add(copy.id)
    sources = Sources(
        store.folder, None if store.index.is_repo else next((r.address.value for r in rules), "")
    )
    for path in sources.in_the_repo.keys() & {source["path"] for source in store.index.agent_sources()}:
        is_found_anyway = (format_ := claimant(path)) and format_.name == sources.in_the_repo[path].format
        if is_found_anyway and not in_place.left_alone(root, {path}):
            change.files[sources.file_of(sources.in_the_repo[path])] = None
    return change


def _rewrite_blocks(store: MemoryStore) -> list[str]:
    files = [owned for owned in in_place.read(store.folder).owned.values() if owned.cut.unread]
    records = [one for _, _, one, _ in store.index.records(in_place=True)] if files else []
    changes = [
        FileChange(
            one.document.source.path,
            one.data,
            one.with_block(as_list(one.cut, one.context, records, store.erased)),
        )
        for one in files
    ]
    write_changes(store.folder.path.parent, changes)
    return [change.path for change in changes]


def was_adopted(config: Config) -> bool:
    """Adoption sets `sync.branch`, which a team may then empty. Only adoption made format 2."""
    return config.format == 2 or "branch" in config.get("sync", dict[str, object]())


def as_list(cut: Cut, context: Context, records: Iterable[Record] = (), erased: Iterable[str] = ()) -> Cut:
    """A block of sections as a list. What was edited or typed in it stays so, for the next sync to take in."""
    if not cut.unread:
        return cut
    by_tag, gone = {digest(record.id, 12): record for record in records}, {digest(id_, 12) for id_ in erased}
    items = list(cut.items)
    for tag, base, text in (entry for entry in _entries(cut.unread, context) if entry[0] not in gone):
        record = by_tag.get(tag)
        if (
            record
            and digest("\n".join(line.rstrip() for line in text.split("\n") if line.strip()), 8) == base
        ):
            items.append(item_for(record, context))
            continue
        own, *typed = _sections(text, record)
        if record and not is_pointer(record, context):
            shown, edited = item_for(record, context), item_for(_read(own, record), context)
            items += [shown] if edited.base == shown.base else [_untagged(edited), shown._replace(text="")]
        else:
            typed.insert(0, own)
        blank = Record(
            id="", address=Address("repo", ""), key="note", kind="lesson", written_by=IMPORTER, body=""
        )
        found = (_read(part, blank) for part in typed)
        items += [_untagged(bullets.item_for(one, context.folder)) for one in found if one.body.strip()]
    return replace(cut, items=items, unread="")


def _entries(block: str, context: Context) -> Iterator[tuple[str, str, str]]:
    """Each with its tag and base, which are empty for text above the first."""
    if context.in_graph:
        lines = map(graph_syntax.entity_in, block.split("\n"))
        parts = ((f"## {line.name}", *line.texts) for line in lines)
        block = "\n".join(
            "\n\n".join(sorted(texts, key=lambda text: not ENTRY.match(text))) for texts in parts
        )
    first, *rest = ENTRY.split(re.sub(r"(?m)^ *<!-- mem:(?:begin|end)\b.*", "", block))
    for tag, base, text in [("", "", first), *zip(rest[::3], rest[1::3], rest[2::3], strict=True)]:
        yield tag, base, text.strip("\n").rstrip()


def _sections(text: str, record: Record | None) -> list[str]:
    """An entry, and the sections that were typed below it."""
    own = {heading.title for heading in markdown.headings(record.body)} if record else set()
    starts = [
        one.line for one in markdown.headings(text) if one.line and one.level <= 2 and one.title not in own
    ]
    lines = text.split("\n")
    return ["\n".join(lines[start:end]) for start, end in pairwise([0, *starts, len(lines)])]


def _read(section: str, record: Record) -> Record:
    """The record that a section stands for. Its heading was the title, or else the key."""
    heading = re.match(r"#{1,6} (.*)\n+", section) if not record.body.startswith("#") else None
    body = section[heading.end() :] if heading else section
    if heading and heading[1] != record.key and not re.fullmatch(r"[a-z\d/-]+", heading[1]):
        record = record.with_attributes({"mem.title": heading[1].strip()})
    if scope := _SCOPE_LINE.match(body):
        body, record = (
            body[scope.end() :],
            record.with_attributes({"mem.paths": re.findall("`([^`]+)`", scope[1])}),
        )
    is_json = record.content_type == "application/json"
    return replace(record, body=(re.sub(r"(?m)^(?:~~~|```).*\n?", "", body) if is_json else body).strip("\n"))


def _untagged(item: Item) -> Item:
    return item._replace(tag="", base="")
