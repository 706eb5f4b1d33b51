import re
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from memcli.cli.options import AllowSecret, AsJson, Cite, cited, complete_kind, open_workspace, repo_path
from memcli.cli.output import counted, say, show, show_json
from memcli.disk.files import read_bytes
from memcli.errors import BadInput
from memcli.operations import write
from memcli.operations.write_request import request_of
from memcli.record import limits
from memcli.record.encoding import decode
from memcli.record.kinds import KINDS
from memcli.record.model import Record
from memcli.record.validate import check_storable, load_json
from memcli.report import excerpt, symptom_lines
from memcli.store.citations import is_about_nothing
from memcli.store.results import Written
from memcli.store.workspace import Workspace
from memcli.upkeep import clusters

_MORE = "Details"
_LONGEST_QUOTE = 400
_RANDOM_ID = r"[\da-f]{8}-[\da-f]{4}-[45][\da-f-]{21}"


def _detail(flag: str, metavar: str, help_text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help_text, rich_help_panel=_MORE)


def write_command(
    text: Annotated[
        str | None, typer.Argument(metavar="TEXT", help="The memory, or - for standard input.")
    ] = None,
    file: Annotated[Path | None, typer.Option("--file", "-f", help="Take the text from a file.")] = None,
    key: Annotated[
        str | None, typer.Option("--key", "-k", help="Its name. Made from the text if left out.")
    ] = None,
    kind: Annotated[
        str | None,
        typer.Option(
            help="lesson (the default), fact, decision, event, rule, ...", autocompletion=complete_kind
        ),
    ] = None,
    private: Annotated[
        bool, typer.Option("--private", help="Keep it in your own store, out of git.")
    ] = False,
    pool: Annotated[str | None, typer.Option(metavar="NAME", help="Write it to this pool.")] = None,
    symptom: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="An error that should bring it back. Can be repeated."),
    ] = None,
    cite: Cite = None,
    tag: Annotated[list[str] | None, _detail("--tag", "TAG", "A tag. Can be repeated.")] = None,
    path: Annotated[
        list[str] | None, _detail("--path", "GLOB", "A file, folder or glob that it is about.")
    ] = None,
    title: Annotated[str | None, _detail("--title", "TEXT", "A heading for agent files.")] = None,
    importance: Annotated[float | None, _detail("--importance", "0..1", "0.5 if left out.")] = None,
    level: Annotated[
        str | None, _detail("--level", "LEVEL", "branch, repo (the default), project or global.")
    ] = None,
    ttl: Annotated[str | None, _detail("--ttl", "AGE", "Expire after this long, such as 30d.")] = None,
    expires_at: Annotated[str | None, _detail("--expires-at", "DATE", "Expire at this date.")] = None,
    valid_from: Annotated[str | None, _detail("--valid-from", "DATE", "When it became true.")] = None,
    valid_until: Annotated[
        str | None, _detail("--valid-until", "DATE", "When it stopped being true.")
    ] = None,
    extended_by: Annotated[
        str | None, _detail("--extended-by", "ACTION", "What restarts the ttl: write, read or use.")
    ] = None,
    supersedes: Annotated[
        list[str] | None,
        _detail("--supersedes", "KEY|ID", "A memory that this replaces. With --id, no text is needed."),
    ] = None,
    id: Annotated[str | None, _detail("--id", "ID", "Correct this memory, keeping its id.")] = None,
    expected_version: Annotated[
        int | None, _detail("--expected-version", "N", "With --id: its version as you read it.")
    ] = None,
    content_type: Annotated[
        str | None, _detail("--content-type", "TYPE", "text/plain or application/json.")
    ] = None,
    attr: Annotated[
        list[str] | None, _detail("--attr", "NAME=VALUE", "Any attribute: JSON, or else text.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Store it even if it repeats a memory.")] = False,
    allow_secret: AllowSecret = False,
    as_json: AsJson = False,
) -> None:
    """Remember something.

    Example: `mem write "Start Postgres before the integration tests" --key tests-need-postgres`
    """

    workspace = open_workspace()
    chosen: dict[str, Any] = {
        "mem.title": title,
        "mem.importance": importance,
        "mem.ttl": ttl,
        "mem.cites": [cited(workspace, typed) for typed in cite or []] or None,
        "mem.valid_from": valid_from,
        "mem.valid_until": valid_until,
    }
    body = "" if id and supersedes and text is None and file is None else _text(text, file)
    path = path and [repo_path(workspace, typed) for typed in path]
    attributes = {name: value for name, value in chosen.items() if value is not None} | _attributes(
        attr or []
    )
    request = request_of(locals())
    written = write.write(workspace, request)
    if (
        written.outcome == "created"
        and not pool
        and (size := clusters.group_size(workspace, written.record, private=private))
    ):
        say(f"{size} related memories have piled up; `mem consolidate` offers a summary.")
    if as_json:
        show_json(written.to_json())
        return
    what = {
        "created": f"Stored a new {written.record.kind}.",
        "updated": f"Updated it to version {written.record.version}.",
        "superseded": f"Stored a new {written.record.kind}, which supersedes the earlier one.",
        "duplicate": "That is stored already.",
    }
    show(written.record.key)
    say(f"It supersedes {', '.join(supersedes or [])}." if request.only_supersedes else what[written.outcome])
    _say_related(written, body)
    _say_doubts(workspace, written.record, kind, path)


def _say_doubts(workspace: Workspace, record: Record, kind: str | None, paths: list[str] | None) -> None:

    if kind and kind not in KINDS:
        from difflib import get_close_matches

        for meant in get_close_matches(kind.lower(), KINDS, n=1, cutoff=0.8):
            say(f"notice: the kind {record.kind!r} acts like a lesson. Did you mean {meant}?")
    if paths and is_about_nothing(workspace, record):
        say(f"notice: nothing is at {', '.join(record.paths)}")
    if record.kind == "decision":
        earlier = [
            e
            for e in workspace.having("key", [record.key])
            if e.state == "live" and e.record.id != record.id and e.record.identity == record.identity
        ]
        if earlier:
            say(
                f"This key has {counted(len(earlier), 'earlier decision')}. Reads and agent files give the newest."
            )


def _say_related(written: Written, text: str) -> None:
    record = written.record
    if written.stands_in:
        say(f"It stands in {written.stands_in}. --force stores it too.")
    elif written.outcome == "duplicate" and record.body.strip() != text.strip():
        say(f"It reads: {record.body.strip()}\n--force stores your wording too.")
    if written.corroborated_by:
        say(f"Corroborated by {', '.join(written.corroborated_by)}.")
    mine = _short(record.id)
    for one in written.related:
        how, theirs = "contradict" if one["relation"] == "conflict" else "repeat", _short(one["id"])
        name = f"{one['path']}:{one['line']}" if one["line"] else one["path"] or one["key"]
        say(f"It may {how} {name}: {excerpt(one['text'], _LONGEST_QUOTE)}")
        for line in symptom_lines(one["symptoms"]):
            say(f"  {line}")
        if one["confirm"]:
            say(f"  If that says it all: mem archive {mine} --repeats {theirs}")
        if one["supersede"]:
            say(f"  If yours replaces that one: mem write --id {mine} --supersedes {theirs}")
        elif one["path"]:
            say(f"  If yours is better, edit {one['path']}.")


def _short(record_id: str) -> str:
    """For a command line. Only a random id is sure to be told apart by its start."""
    from shlex import quote

    return record_id[:13] if re.fullmatch(_RANDOM_ID, record_id) else quote(record_id)


def _text(text: str | None, file: Path | None) -> str:

    if text is not None and file is not None:
        raise BadInput("give the text or --file, not both")
    if file is not None:
        try:
            return decode(read_bytes(file, limits.RECORD_BYTES))[0]
        except BadInput as error:
            raise BadInput(str(error.at(file))) from None
    if text == "-" or (text is None and sys.stdin and not sys.stdin.isatty()):
        data = sys.stdin.buffer.read(limits.RECORD_BYTES + 1)
        if len(data) > limits.RECORD_BYTES:
            raise BadInput(f"a record may not be larger than {limits.RECORD_BYTES // limits.MIB} MiB")
        return decode(data)[0]
    if text is None:
        raise BadInput(
            "there is no text to remember", "Give it as an argument, with --file, or - for standard input."
        )
    # An argument that the locale could not decode still holds its bytes.
    return decode(text.encode(errors="surrogateescape"))[0] if not text.isascii() else text


def _attributes(pairs: list[str]) -> dict[str, Any]:

    attributes = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not name or not equals:
            raise BadInput(f"--attr {pair} is not NAME=VALUE")
        try:
            attributes[name] = load_json(text)
            check_storable(attributes[name])
        except BadInput:
            attributes[name] = text
    return attributes
