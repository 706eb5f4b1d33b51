"""From a text, a log, a transcript or commits to proposals that the store does not hold yet."""

from contextlib import suppress
from pathlib import Path

from memcli.disk import git
from memcli.disk.files import read_bytes
from memcli.errors import BadInput, Declined, notice
from memcli.record.encoding import decode
from memcli.store import allowed_secrets
from memcli.store.workspace import Workspace
from memcli.upkeep import lesson_patterns, llm, llm_prompts, proposals
from memcli.upkeep.proposals import Proposal

_TRAILERS = "--format=%(trailers:key=Lesson,key=Decision,unfold)"


def text_of(data: bytes) -> str:
    """In any encoding. A log or transcript in UTF-8 may hold stray bytes, or end in half a character."""
    lenient = data.decode("utf-8-sig", errors="replace")
    with suppress(BadInput):
        text, encoding = decode(data)
        if encoding != "windows-1252" or lenient.replace("\ufffd", "").isascii():
            return text
    return lenient


def read(path: Path) -> str:
    try:
        return text_of(read_bytes(path))
    except BadInput as error:
        raise BadInput(str(error.at(path))) from None


def from_text(
    workspace: Workspace, text: str, origin: str, *, is_log: bool = False, use_llm: bool = True
) -> list[Proposal]:
    workspace.refresh(warn=False)
    said = None if is_log else lesson_patterns.conversation(text)
    is_log = is_log or (said is None and lesson_patterns.is_log(text))
    # Masked before it is cut up, since half a secret is not recognised.
    text = allowed_secrets.masker_for(workspace.repo).text(text if said is None else said)
    if use_llm and text.strip() and (endpoint := llm.configured(workspace)):
        sent = _without_private(workspace, text)
        if len(sent) > llm.LONGEST_INPUT:
            sent = sent[-llm.LONGEST_INPUT :]
            workspace.reporter.warn(notice(origin, f"the LLM reads only the last {len(sent):,} characters"))
        try:
            return _new(workspace, llm_prompts.learned(endpoint.ask(llm_prompts.LEARN, sent), sent), origin)
        except Declined as error:
            workspace.reporter.warn(notice(origin, f"{error}; the built-in rules are used"))
    return _new(
        workspace, lesson_patterns.from_log(text) if is_log else lesson_patterns.from_text(text), origin
    )


def from_commits(workspace: Workspace, revisions: str) -> list[Proposal]:
    workspace.refresh()
    listing = git.ask(
        workspace.root,
        "log",
        "--reverse",
        "--no-show-signature",
        _TRAILERS,
        "--end-of-options",
        revisions,
        "--",
    )
    if listing is None:
        raise BadInput(f"git knows no commits {revisions!r}", "Give a range such as main..HEAD.")
    return _new(
        workspace, lesson_patterns.from_trailers(listing.encode(errors="replace").decode()), "commits"
    )


def queue_transcript(workspace: Workspace, path: Path) -> int:
    """For an agent's hook: queue a transcript's proposals and count them, with no output and no network."""
    return proposals.add(workspace, from_text(workspace, read(path), "transcript", use_llm=False))


def _without_private(workspace: Workspace, text: str) -> str:
    """An agent may have quoted a private memory."""
    for entry in workspace.entries(stores=[workspace.user], every_repo=True):
        for line in entry.record.body.splitlines():
            if len(line.split()) >= 3:
                text = text.replace(line.strip(), "[private]")
    return text


def _new(workspace: Workspace, found: list[lesson_patterns.Lesson], origin: str) -> list[Proposal]:
    """Without what a store holds in any state: what was archived or kept private must not come back shared."""
    mask = allowed_secrets.masker_for(workspace.repo).text
    stored = "\n".join(proposals.flat(entry.record.body) for entry in workspace.entries()) if found else ""
    made = (Proposal(mask(lesson.text), lesson.kind, origin) for lesson in found)
    return list({one.id: one for one in made if proposals.flat(one.text) not in stored}.values())
