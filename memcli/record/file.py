"""A record as a file: a YAML header between two `---` lines, then the body, untouched."""

import re

from memcli.errors import BadInput
from memcli.record import limits
from memcli.record.conflict_markers import CONFLICT_MARKER
from memcli.record.encoding import decode
from memcli.record.model import Json, Record
from memcli.record.validate import InvalidField, from_json
from memcli.record.yaml_write import dump_yaml, patch_yaml

_OPENING = re.compile(r"[ \t\r\n]*---[ \t]*(\r\n|\n|\r)")
# The default of python-frontmatter also takes the blank lines that a body starts with.
_FENCE = re.compile(r"^---[ \t]*(?:\r?\n|\Z)", re.MULTILINE)
# Linters want a file to end in a newline, and a body must come back as it was given.
_NEWLINE_ADDED = " # no final newline\n"
_COMMENT = re.compile(r"(?:^| )(#[^\n\r\x85\u2028\u2029]*)", re.MULTILINE)  # each of these ends one in YAML


def parse(data: bytes) -> Record:
    """The record in a file's bytes, or BadInput with the line and the cause."""
    from memcli.record.yaml_read import load_yaml

    header, body, header_line = split(data)
    try:
        fields = load_yaml(header)
    except BadInput as error:
        if conflict := CONFLICT_MARKER.search(header):
            line = header_line + header.count("\n", 0, conflict.start())
            raise BadInput(
                "the header holds merge conflict markers; `mem resolve` settles them", line=line
            ) from None
        raise BadInput(error.message, line=header_line + (error.line or 1) - 1) from None
    if not isinstance(fields, dict):
        raise BadInput("the header must be a mapping of fields", line=header_line)
    try:
        if "body" in fields:
            raise InvalidField("body", "body is not a header field: the text goes below the header")
        return from_json({**fields, "body": body})
    except InvalidField as error:
        named = re.search(rf"(?<![\w.]){re.escape(error.field)}[\"']?:", header) if error.field else None
        error.line = header_line + header.count("\n", 0, named.start()) if named else 1
        raise


def split(data: bytes) -> tuple[str, str, int]:
    """The header, the body, and the number of the header's first line."""
    from frontmatter.default_handlers import YAMLHandler

    _check_size(data)
    text, _ = decode(data)
    if text.startswith(("___", "---\n\nspec:")):
        from memcli.record.flattened import unflattened

        text = unflattened(text)
    opening = _OPENING.match(text)
    if not opening:
        cause = "the file is empty" if not text.strip() else "the file does not start with a --- header"
        raise BadInput(cause, line=1)
    if opening[1] != "\n":
        # mem writes its headers with LF, so an editor or git has changed every line end in this file.
        return split(text.replace(opening[1], "\n").encode())
    try:
        header, body = YAMLHandler(_FENCE).split(text.lstrip())
    except ValueError:
        raise BadInput("the header has no closing --- line", line=1) from None
    if _NEWLINE_ADDED in header:
        header, body = header.replace(_NEWLINE_ADDED, "\n"), body.removesuffix("\n")
    return header, body, opening[0].count("\n") + 1


def dump(record: Record, previous: bytes | None = None, *, final_newline: bool = False) -> bytes:
    """The file for a record. The comments and spelling of its `previous` file are kept."""
    header = dump_yaml(_fields(record))
    if previous is not None:
        header = _carry_over(previous, record) or header
    if final_newline and record.body[-1:] not in ("", "\n") and re.search(r"(?m)^content_type: \S+$", header):
        data = _assemble(
            re.sub(r"(?m)^(content_type: \S+)\n", rf"\1{_NEWLINE_ADDED}", header), f"{record.body}\n"
        )
    else:
        data = _assemble(header, record.body)
    _check_size(data)
    return data


def _carry_over(previous: bytes, record: Record) -> str | None:
    try:
        before, header = _fields(parse(previous)), split(previous)[0]
    except BadInput:
        return None
    after = _fields(record)
    if header == dump_yaml(before):
        return None
    if dump_yaml(before) == dump_yaml(after):
        return header
    patched = patch_yaml(header, before, after)
    if patched is None or not _reads_as(patched, record):
        patched = dump_yaml(after)
    # A comment goes with the field that it follows, so one whose field is gone is put back at the end.
    kept = set(_COMMENT.findall(patched))
    in_values = {"#", *re.findall(r"(?=(#.))", values)} if "#" in (values := dump_yaml(before)) else set()
    lost = [text for text in _COMMENT.findall(header) if text not in kept and text[:2] not in in_values]
    return patched + "".join(f"{comment}\n" for comment in lost)


def _reads_as(header: str, record: Record) -> bool:
    try:
        return parse(_assemble(header, record.body)) == record
    except BadInput:
        return False


def _fields(record: Record) -> Json:
    fields = record.to_json()
    del fields["body"]
    return fields


def _assemble(header: str, body: str) -> bytes:
    return f"---\n{header}---\n{body}".encode()


def _check_size(data: bytes) -> None:
    if len(data) > limits.RECORD_BYTES:
        raise BadInput(f"a record may not be larger than {limits.RECORD_BYTES // limits.MIB} MiB")
