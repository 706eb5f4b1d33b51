"""What is compared: a memory, or one rule of an imported section, or one item of a summary."""

from collections import Counter
from functools import cached_property
from typing import Literal, get_args

from memcli.failures.signatures import signature
from memcli.formats.rules import Rule, rules_of, split
from memcli.record.kinds import DATA_KINDS
from memcli.record.model import Json
from memcli.record.names import digest
from memcli.report import excerpt
from memcli.store import lookup
from memcli.store.origins import Origin, origin_of
from memcli.store.workspace import Entry, Workspace
from memcli.upkeep.dedup import likeness
from memcli.upkeep.dedup.claims import denies, have_other_subjects
from memcli.upkeep.dedup.contradiction import contradict
from memcli.upkeep.dedup.sameness import wording

Relation = Literal["duplicate", "conflict", "similar"]  # the most pressing first
RELATIONS: tuple[Relation, ...] = get_args(Relation)
_LONGEST_SHOWN = 600
_ALIKE = 0.3  # the cosine that is worth a notice
_LEAST_IN_COMMON = 0.08  # the cosine below which two texts are not looked at more closely
_TERMS_IN_A_SENTENCE = 12
_MOST_TERMS_CHANGED = 8  # in a contradiction; a path or a version is several


class Statement:
    def __init__(self, entry: Entry, rule: Rule) -> None:
        self.entry, self.record, self.rule = entry, entry.record, rule
        self.is_part = rule.text is not self.record.body and rule.statement != self.record.body.strip()
        self.text = rule.statement if self.is_part else rule.text.strip()
        self.age = (self.record.created, self.record.position, self.record.id, rule.line)

    @property
    def is_from_file(self) -> bool:
        return "mem.origin" in self.record.attributes

    @property
    def is_under_a_ban(self) -> bool:
        """A heading such as "Never" turns round the rules below it."""
        return self.is_part and self.is_from_file and denies(self.record.title) and not denies(self.text)

    @property
    def stands_alone(self) -> bool:
        """Whether it is a memory of the store's own, which can be retired without touching anything else."""
        return not self.is_part and not self.is_from_file

    @cached_property
    def mark(self) -> str:
        """The same in every clone, for as long as the text stays."""
        return digest(f"{self.record.id}\n{' '.join(self.text.split())}", 16)

    @cached_property
    def wording(self) -> str:
        return wording(self.rule.text if "\n" in self.rule.text.strip() else self.text)

    @cached_property
    def terms(self) -> Counter[str]:
        title = "" if self.is_part or self.record.title in self.text else self.record.title
        return likeness.terms_of(f"{title}\n{self.text}")

    @cached_property
    def origin(self) -> Origin | None:
        return origin_of(self.entry, self.rule) if self.is_from_file else None

    @property
    def name(self) -> str:
        return str(self.origin or self.record.key)

    def to_json(self) -> Json:
        path, line = self.origin or (None, None)
        text = self.text if len(self.text) <= _LONGEST_SHOWN else excerpt(self.text, _LONGEST_SHOWN)
        named = {"id": self.record.id, "key": self.record.key}
        return named | {"text": text, "symptoms": self.record.symptoms, "path": path, "line": line}


def statements_of(entry: Entry) -> list[Statement]:
    record = entry.record
    rules = (record.kind == "summary" and record.body.startswith("- ") and split(record.body)) or rules_of(
        record
    )
    return [Statement(entry, rule) for rule in rules]


def in_force(workspace: Workspace, entries: list[Entry], *, complete: bool = False) -> list[Statement]:
    """The statements of those entries that an agent may be given, oldest first."""
    entries = [e for e in workspace.in_force(entries, complete=complete) if e.record.kind not in DATA_KINDS]
    history = set(lookup.followed(workspace, entries))
    current = [one for entry in entries if entry not in history for one in statements_of(entry)]
    return sorted(current, key=lambda one: one.age)


def relation(one: Statement, other: Statement, cosine: float) -> Relation | None:
    if cosine >= _LEAST_IN_COMMON and not are_about_other_files(one, other):
        if one.wording == other.wording:
            return "duplicate"
        if _differ_little(one, other) and contradict(one.text, other.text):
            return "conflict"
    if _retells_another_failure(one, other) or _retells_another_failure(other, one):
        return None
    is_alike = cosine >= _ALIKE or _share_their_gist(one, other, cosine)
    return "similar" if is_alike and not have_other_subjects(one.text, other.text) else None


def _retells_another_failure(one: Statement, other: Statement) -> bool:
    """The text that `mem learn` makes is mostly commands, which many memories name, so it goes by its error."""
    lines = [line for line in one.record.symptoms if f"` failed with: {line.rstrip('.:')}" in one.text]
    theirs = {*map(signature, other.record.symptoms)} if lines else set()
    return bool(lines) and not any(signature(line) in theirs or line in other.text for line in lines)


def _share_their_gist(one: Statement, other: Statement, cosine: float) -> bool:
    """Two single sentences have few words to share, so two of them count for more than the cosine says."""
    if cosine < _LEAST_IN_COMMON or max(len(one.terms), len(other.terms)) > _TERMS_IN_A_SENTENCE:
        return False
    shared = [term for term in one.terms if any(_are_one_word(term, their) for their in other.terms)]
    return len(shared) >= max(2, min(len(one.terms), len(other.terms)) / 4)


def _are_one_word(one: str, other: str) -> bool:
    """One may be cut short, as "prod" is."""
    short, long = sorted((one, other), key=len)
    return short == long or (len(short) >= 4 and long.startswith(short))


def _differ_little(one: Statement, other: Statement) -> bool:
    shared = len(one.terms.keys() & other.terms.keys())
    return max(len(one.terms), len(other.terms)) - shared <= _MOST_TERMS_CHANGED


def are_about_other_files(one: Statement, other: Statement) -> bool:
    mine, theirs = one.record.paths, other.record.paths
    return bool(mine and theirs) and set(mine).isdisjoint(theirs)
