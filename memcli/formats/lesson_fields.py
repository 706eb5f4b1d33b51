"""What a lesson says about itself: its title, date, tags, symptoms, files and status."""

import re
from contextlib import suppress
from posixpath import basename, dirname

from memcli.errors import BadInput
from memcli.formats import front_matter, markdown
from memcli.formats.lesson_journals import BULLET, DAY, ENTRY_ID, Span, label_of
from memcli.formats.model import present
from memcli.record.model import Json
from memcli.record.times import instant, timestamp

_DATES = ("date", "created_date", "created", "created_at", "logged")
_FILES = ("affected_files", "related_files", "files_modified", "files_changed", "files", "paths", "globs")
_SYMPTOMS = ("symptoms", "symptom", "error", "error_message")
_OUT_OF_DATE = re.compile(r"(?i)[\W_]*(stale|outdated|obsolete|deprecated|superseded|retired|archived)\b")
_FIELD = re.compile(r"[ \t]*(?:[-*+] +)?\**([A-Za-z][A-Za-z ]{2,20})(?:\*\*:|:\*\*|:)[ \t]*(\S.*)")
_HEADING = re.compile(r" {0,3}#{1,6}[ \t]+(.*)")
_PATH = re.compile(r"(?:\./)?([\w.@\[(*][\w.@+\[\]()*/-]{0,300})(?::[\d:-]+)?")
_BEFORE_A_TITLE = re.compile(
    r"(?i)[\W_]*(?:\d\d?:\d\d(?::\d\d)?\w{0,3}(?: [ap]m)?|(?:lesson )?\d{1,3}[.:)](?= ))"
)
_EDGES = " -–—:|,"
_LONGEST_TITLE = 120
_LONGEST_SYMPTOM = 500


def of_note(header: str, body: str, path: str) -> Json:
    """A file that is one lesson."""
    fields = {name.lower().replace("-", "_"): value for name, value in front_matter.fields(header).items()}
    name = basename(dirname(path)) if basename(path) == "SKILL.md" else basename(path).removesuffix(".md")
    title = front_matter.as_text(fields.get("title") or fields.get("name"))
    if not title and (heading := markdown.opening_heading(body)) and heading.level == 1:
        title = heading.title
    return present(
        {
            "mem.title": markdown.one_line(title) or name,
            "mem.description": front_matter.as_text(fields.get("description")),
            **_described(_stated_in(body) | present(fields), name),
        }
    )


def of_entry(span: Span, body: str) -> Json:
    """One of a journal's."""
    stated = _stated_in(body)
    return present({"mem.title": _title(span, body, stated), **_described(stated, span.heading, span.above)})


def _described(stated: Json, *dated: str) -> Json:
    dates = [*(front_matter.as_text(stated.get(name)) for name in _DATES), *dated]
    symptoms = next((_texts(stated[name]) for name in _SYMPTOMS if name in stated), [])
    files = [path for name in _FILES for text in _texts(stated.get(name)) for path in _paths(text)]
    tags = [tag.strip("`#\"' ") for tag in front_matter.as_globs(stated.get("tags"))]
    status = _OUT_OF_DATE.match(" ".join(_texts(stated.get("status"))))
    return {
        "mem.stale": status[1].lower() if status else "",
        "mem.created_at": next(filter(None, map(_instant, dates)), ""),
        "mem.tags": list(dict.fromkeys(filter(None, tags))),
        "mem.symptoms": [symptom[:_LONGEST_SYMPTOM] for symptom in symptoms],
        "mem.paths": list(dict.fromkeys(files)),
    }


def _stated_in(body: str) -> Json:
    """The `Name: value` lines, and the paragraphs or bullets below each heading, by their names."""
    fields: Json = {}
    sections: dict[str, list[str]] = {}
    items: list[str] = []
    in_code, is_open = False, False
    for line in body.split("\n"):
        if line.lstrip().startswith(("```", "~~~")):
            in_code, is_open = not in_code, False
        elif not in_code and (heading := _HEADING.match(line)):
            items, is_open = sections.setdefault(_name(heading[1]), []), False
        elif not line.strip():
            is_open = is_open and in_code
        else:
            if not in_code and (found := _FIELD.match(line)):
                fields.setdefault(_name(found[1]), found[2])
            bullet = None if in_code else BULLET.match(line)
            if is_open and not bullet and not line.startswith("|"):
                items[-1] += f" {line.strip()}" if len(items[-1]) < _LONGEST_SYMPTOM else ""
            else:
                items.append(line[bullet.end() if bullet else 0 :].strip())
            is_open = True
    return fields | present(sections)


def _name(text: str) -> str:
    return label_of(text).replace(" ", "_")


def _texts(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    # YAML takes a bare `- Error: no such file` for a mapping.
    texts = (
        ", ".join(f"{name}: {rest}" for name, rest in one.items()) if isinstance(one, dict) else one
        for one in values
    )
    return [text for one in texts if (text := markdown.one_line(front_matter.as_text(one)))]


def _paths(text: str) -> list[str]:
    """The files that a line lists before it starts to explain them."""
    listing = re.split(r" [-–—(|]|: ", text.strip("| "))[0]
    words = (word.strip("`'\"") for word in re.split(r"[,; ]+", listing))
    paths = (found[1] for word in words if (found := _PATH.fullmatch(word)))
    return [
        path for path in paths if re.search(r"\w\w/|\.[a-zA-Z]\w*$", path) and ".." not in path.split("/")
    ]


def _instant(text: str) -> str:
    for spelled in (text.strip("*` "), *("-".join(day) for day in DAY.findall(text[:500]))):
        with suppress(BadInput):
            return instant(timestamp(spelled))
    return ""


def _title(span: Span, body: str, stated: Json) -> str:
    if not span.heading:
        text = BULLET.sub("", body, 1)
        bold = re.match(r"\*\*([^*\n]+)\*\*", text)
        return _plain(bold[1]) if bold else _first_sentence(text)
    title = _plain(ENTRY_ID.sub("", span.heading, 1))
    # After an id often stands only a category, such as `correction` or `best_practice`.
    if len(label_of(title).split()) < 3 and (summary := _texts(stated.get("summary"))):
        return _first_sentence(summary[0])
    return title or _first_sentence(body.partition("\n")[2]) or span.heading


def _plain(heading: str) -> str:
    """Without its date, time, number and brackets."""
    title = re.sub(rf"[\[(]?{DAY.pattern}[\])]?", "", heading[:1000], count=1)
    if found := _BEFORE_A_TITLE.match(title):
        title = title[found.end() :]
    title = markdown.one_line(title).strip(_EDGES)
    return title[1:-1] if re.fullmatch(r"\[[^\]]*\]", title) else title


def _first_sentence(text: str) -> str:
    sentence = re.split(r"(?<=[.!?;]) ", markdown.one_line(text[:1000].replace("**", "")))[0].rstrip(".;")
    return sentence if len(sentence) <= _LONGEST_TITLE else sentence[:_LONGEST_TITLE].rsplit(" ", 1)[0] + "…"
