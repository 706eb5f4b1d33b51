"""From a text, a log, a transcript or commits to proposals that the store does not hold yet."""

from contextlib import suppress
from pathlib import Path

from memcli.disk import git
from memcli.disk.files import read_bytes
from memcli.errors import BadInput, Declined, notice
from memcli.record.encoding import decode
from memcli.store import allowed_secrets
from memcli.store.workspace import Catalog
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
    catalog: Catalog, text: str, origin: str, *, is_log: bool = False, use_llm: bool = True
) -> list[Proposal]:
    catalog.refresh(warn=False)
    said = None if is_log else lesson_patterns.conversation(text)
    is_log = is_log or (said is None and lesson_patterns.is_log(text))
    # Masked before it is cut up, since half a secret is not recognised.
    text = allowed_secrets.scrubber_for(catalog.repo).text(text if said is None else said)
    if use_llm and text.strip() and (endpoint := llm.configured(catalog)):
        sent = _without_private(catalog, text)
        if len(sent) > llm.LONGEST_INPUT:
            sent = sent[-llm.LONGEST_INPUT :]
            catalog.reporter.warn(notice(origin, f"the LLM reads only the last {len(sent):,} characters"))
        try:
            return _new(catalog, llm_prompts.learned(endpoint.ask(llm_prompts.LEARN, sent), sent), origin)
        except Declined as error:
            catalog.reporter.warn(notice(origin, f"{error}; the built-in rules are used"))
    return _new(
        catalog, lesson_patterns.from_log(text) if is_log else lesson_patterns.from_text(text), origin
    )


def from_commits(catalog: Catalog, revisions: str) -> list[Proposal]:
    catalog.refresh()
    listing = git.ask(
        catalog.root,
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
    return _new(catalog, lesson_patterns.from_trailers(listing.encode(errors="replace").decode()), "commits")


def queue_transcript(catalog: Catalog, path: Path) -> int:
    """For an agent's hook: queue a transcript's proposals and count them, with no output and no network."""
    return proposals.add(catalog, from_text(catalog, read(path), "transcript", use_llm=False))


def _without_private(catalog: Catalog, text: str) -> str:
    """An agent may have quoted a private memory."""
    for entry in catalog.entries(shelves=[catalog.user], every_repo=True):
        for line in entry.record.body.splitlines():
            if len(line.split()) >= 3:
                text = text.replace(line.strip(), "[private]")
    return text


def _new(catalog: Catalog, found: list[lesson_patterns.Lesson], origin: str) -> list[Proposal]:
    """Without what a store holds in any state: what was archived or kept private must not come back shared."""
    scrub = allowed_secrets.scrubber_for(catalog.repo).text
    stored = "\n".join(proposals.flat(entry.record.body) for entry in catalog.entries()) if found else ""
    made = (Proposal(scrub(lesson.text), lesson.kind, origin) for lesson in found)
    return list({one.id: one for one in made if proposals.flat(one.text) not in stored}.values())
