"""From a text, a log, a transcript or commits to proposals that the store does not hold yet."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from memcli.disk import git
from memcli.disk.files import read_bytes
from memcli.disk.personal import why_private
from memcli.errors import BadInput, Declined, notice
from memcli.formats.rules import rules_of
from memcli.record.encoding import text_of
from memcli.search import recall
from memcli.store import allowed_secrets
from memcli.store.index import analysis
from memcli.store.workspace import Workspace
from memcli.upkeep import lesson_patterns, llm, llm_prompts, proposals
from memcli.upkeep.lesson_patterns import Lesson
from memcli.upkeep.proposals import Proposal
from memcli.upkeep.transcripts import Transcript

_TRAILERS = "--format=%(trailers:key=Lesson,key=Decision,unfold)"


def read(path: Path) -> str:
    try:
        return text_of(read_bytes(path))
    except BadInput as error:
        raise BadInput(str(error.at(path))) from None


def from_text(
    workspace: Workspace, text: str, origin: str, *, is_log: bool = False, use_llm: bool = True
) -> list[Proposal]:
    workspace.refresh(warn=False)
    # Masked before it is cut up, since half a secret is not recognised.
    mask, transcript = allowed_secrets.masker_for(workspace.repo).text, Transcript("" if is_log else text)
    if not transcript.is_one:
        is_log = is_log or lesson_patterns.is_log(text)
        return _new(workspace, _stated(workspace, mask(text), origin, is_log, use_llm), origin)
    stated = _stated(workspace, mask(transcript.said("user", "assistant")), origin, False, use_llm)
    # A person may be correcting a memory in much the same words. An agent is repeating what it was given.
    by_the_user = analysis.flat(mask(transcript.said("user")))
    stored = _stored_terms(workspace) if stated else []
    found = [
        one for one in stated if analysis.flat(one.text) in by_the_user or not _restates(one.text, stored)
    ]
    fixes = [
        Proposal(fix.text, "lesson", origin, symptoms=fix.symptoms, conversations=1, cure=fix.cure)
        for fix in transcript.fixes(mask)
        if not recall.has_a_lesson(workspace, fix.symptoms[0])
    ]
    return _new(workspace, found, origin, fixes)


def _stated(workspace: Workspace, text: str, origin: str, is_log: bool, use_llm: bool) -> list[Lesson]:
    found = _asked_of_an_llm(workspace, text, origin) if use_llm and text.strip() else None
    unread = text if found is None else llm.left_unread(text)
    found = (lesson_patterns.from_log if is_log else lesson_patterns.from_text)(unread) + (found or [])
    return [one for one in found if not lesson_patterns.is_for_one_chat(one.text)]


def _asked_of_an_llm(workspace: Workspace, text: str, origin: str) -> list[Lesson] | None:
    if not (endpoint := llm.configured(workspace)):
        return None
    sent = _without_private(workspace, text)
    if len(sent) > llm.LONGEST_INPUT:
        sent = sent[-llm.LONGEST_INPUT :]
        workspace.reporter.warn(notice(origin, f"the LLM reads only the last {len(sent):,} characters"))
    try:
        return llm_prompts.lessons_in(sent, endpoint)
    except Declined as error:
        workspace.reporter.warn(notice(origin, f"{error}; the built-in rules are used"))
        return None


def _terms(text: str) -> set[str]:
    """Without the words that make a sentence a rule, which a restatement picks anew."""
    common = analysis.stop_words(analysis.ENGLISH) | {"always", "never", "must", "remember"}
    return {analysis.term(word) for word in analysis.words(text) if word not in common}


def _stored_terms(workspace: Workspace) -> list[set[str]]:
    return [_terms(rule.text) for entry in workspace.entries() for rule in rules_of(entry.record)]


def _restates(text: str, stored: list[set[str]]) -> bool:
    """Most of its words are in one memory, or it holds nearly all of one."""
    terms = _terms(text)
    shared = ((len(terms & other), len(other)) for other in stored)
    return any(both >= 3 and (both >= 0.6 * len(terms) or both >= 0.8 * size) for both, size in shared)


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
    found = from_text(workspace, read(path), "transcript", use_llm=False)
    return proposals.add(workspace, as_from_file(workspace, found, path))


def as_from_file(workspace: Workspace, found: list[Proposal], file: Path) -> list[Proposal]:
    """What is drawn from a personal file is personal too."""
    is_private = bool(found and why_private([file], workspace.root))
    return [replace(one, private=is_private) for one in found]


def _without_private(workspace: Workspace, text: str) -> str:
    """An agent may have quoted a private memory."""
    for entry in workspace.entries(stores=[workspace.user], every_repo=True):
        for line in entry.record.body.splitlines():
            if len(line.split()) >= 3:
                text = text.replace(line.strip(), "[private]")
    return text


def _new(
    workspace: Workspace, found: list[Lesson], origin: str, fixes: Sequence[Proposal] = ()
) -> list[Proposal]:
    """Without what a store holds in any state: what was archived or kept private must not come back shared."""
    mask = allowed_secrets.masker_for(workspace.repo).text
    made = [*(Proposal(mask(lesson.text), lesson.kind, origin) for lesson in found), *fixes]
    stored = "\n".join(analysis.flat(entry.record.body) for entry in workspace.entries()) if made else ""
    return list({one.id: one for one in made if analysis.flat(one.text) not in stored}.values())
