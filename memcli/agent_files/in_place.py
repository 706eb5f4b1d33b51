"""The agent files that a repo's store reads where they are. Adopt, search and sync all ask here."""

import os
import re
from pathlib import Path
from posixpath import dirname, join

from memcli.agent_files.detect import Area, detect, is_sample
from memcli.agent_files.past_exports import Exported
from memcli.agent_files.reader import AgentFileReader, Clean, Found
from memcli.agent_files.secrets import masked_file, without_escaped_secrets
from memcli.agent_files.sources import Sources
from memcli.disk.config import Config
from memcli.disk.files import existing
from memcli.disk.store_folder import Folder
from memcli.formats import line_endings
from memcli.formats.lesson_files import is_lesson_file
from memcli.formats.matching import with_base
from memcli.formats.model import Document, Source
from memcli.formats.registry import FORMATS
from memcli.record.model import Address
from memcli.record.secrets.masking import Masker
from memcli.report import Reporter

_GENERATED = r"(?i)<!--[^>]*\b(generated (by|from|file)|auto-?generated|do not edit)"
_TAGGED = re.compile(r"^<([a-z]+(?:[-_][a-z]+)+)>[ \t]*\n((?:(?!<\1>).*\n)*?)</\1>[ \t]*$", re.MULTILINE)


def read(
    store: Folder, added: list[str] | None = None, clean: Clean | None = None, address: Address | None = None
) -> Found:
    """All but generated files and samples, unless those were imported or `added` as targets."""
    root, config = store.path.parent, Config(store)
    imported = {
        path: one.format for path, one in Sources(store).in_the_repo.items() if os.path.lexists(root / path)
    }
    formats = {path: name for path, name in detect(root, None, root)[1].items() if name in FORMATS}
    named = {*imported, *(config.get("sync.add", list[str]()) if added is None else added)}
    skipped = left_alone(root, formats.keys() - named)

    def is_left_out(path: str) -> bool:
        return path in skipped or (path not in named and is_lesson_file(path))

    reader = AgentFileReader(
        address or config.address, root, Reporter(), clean=clean, is_left_out=is_left_out
    )
    reader.add_files(
        Area(root), {path: imported.get(path, name) for path, name in formats.items()}, honour_ignores=False
    )
    others = {path: name for path, name in imported.items() if ("", path) not in reader.found.documents}
    reader.add_files(
        Area(root),
        {path: others[path] for path in sorted(others.keys() - formats)},
        honour_ignores=False,
        follow=False,
    )
    reader.found.left_alone = skipped
    return reader.found


def rules(store: Folder, masker: Masker, address: Address | None = None) -> tuple[list[Document], list[str]]:
    """With secrets masked and without generated text; and the other paths on which that answer depends."""

    def clean(source: Source, data: bytes, shown: str, private: bool) -> bytes:
        text, spelling = line_endings.to_text(data)
        cleaned = masked_file(masker, source, _without_generated_text(text))[0]
        return data if cleaned == text else line_endings.to_bytes(cleaned, spelling)

    found = read(store, clean=clean, address=address)
    documents, exported = list(found.documents.values()), Exported(store)
    for document in documents:
        exported.leave_out_copies(document)
        document.records = [with_base(without_escaped_secrets(masker, one)) for one in document.records]
    return documents, [*found.owned, *found.left_alone, *(problem.path for problem in found.problems)]


def left_alone(root: Path, paths: set[str]) -> dict[str, str]:
    """Those of the paths that are a `sample` or `generated`."""
    starts = {path: (existing(root, path) or b"")[:400].decode(errors="replace") for path in paths}
    generated = {path for path, text in starts.items() if re.search(_GENERATED, _above_a_tag(text))}
    # The same tool writes the stub beside it.
    stubs = (path for path, text in starts.items() if re.fullmatch(r"@\S+\s*", text))
    generated |= {path for path in stubs if join(dirname(path), "AGENTS.md") in generated}
    return dict.fromkeys(sorted(generated), "generated") | {
        path: "sample" for path in sorted(paths) if is_sample(path)
    }


def _above_a_tag(text: str) -> str:
    """A notice inside a tool's own tags speaks of that part alone."""
    return re.split(r"(?m)^<[a-z]+[-_][\w-]+>", text)[0]


def _without_generated_text(text: str) -> str:
    """Some tools keep their own notes between tags, and rewrite them in every conversation."""

    def kept(part: re.Match[str]) -> str:
        is_generated = part[1].endswith("context") or not part[2].strip() or re.search(_GENERATED, part[2])
        return "" if is_generated else part[0]

    return _TAGGED.sub(kept, text) if "\n</" in text else text
