"""Reading YAML headers into JSON values.

PyYAML's own constructor follows YAML 1.1, where `no` is false and `1:30` is 90. Values are built here
from libyaml's events by the rules of YAML 1.2, as ruamel.yaml reads them, and within fixed limits.
"""

import math
import re
from typing import Any

import yaml
from frontmatter.default_handlers import YAMLHandler

from memcli.errors import BadInput
from memcli.record import limits

_WORDS = {
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
}
_INTEGER = re.compile(r"[-+]?[0-9]{1,4300}")  # as long as the JSON reader takes
_BASED_INTEGER = re.compile(r"0o[0-7]{1,400}|0x[0-9a-fA-F]{1,400}")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")


def load_yaml(text: str) -> Any:
    """The value of a YAML document. Line numbers in errors count from its first line."""
    try:
        return YAMLHandler().load(text, Loader=_JsonLoader)
    except yaml.MarkedYAMLError as error:
        # A missing colon or quote is noticed late; the context is where it began.
        began = error.context_mark if "scanning" in (error.context or "") else None
        mark = began or error.problem_mark
        raise BadInput(f"not valid YAML: {error.problem}", line=mark.line + 1 if mark else 1) from None
    except (yaml.YAMLError, UnicodeError) as error:
        raise BadInput(f"not valid YAML: {str(error).splitlines()[0]}", line=1) from None


def _plain_value(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if _INTEGER.fullmatch(text):
        return int(text)
    if _BASED_INTEGER.fullmatch(text):
        return int(text, 0)
    if _FLOAT.fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    return text


class _JsonLoader:
    """The part of PyYAML's Loader interface that `yaml.load` calls."""

    def __init__(self, text: str) -> None:
        self._parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)(text)
        self._anchors: dict[str, tuple[Any, int, int]] = {}  # the value, its size and its height
        self._lowest = limits.NESTING  # the least depth that was left within the value being built
        self._built = 0
        self._aliased = 0

    def dispose(self) -> None:
        self._parser.dispose()

    def get_single_data(self) -> Any:
        self._parser.get_event()
        if isinstance(self._parser.get_event(), yaml.StreamEndEvent):
            return None
        value = self._value(self._parser.get_event(), limits.NESTING)
        self._parser.get_event()
        if not isinstance(event := self._parser.get_event(), yaml.StreamEndEvent):
            raise _refusal(event, "a header is one YAML document")
        return value

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        built_before, lowest_before = self._built, self._lowest
        self._lowest = depth if isinstance(event, yaml.ScalarEvent) else depth - 1
        self._built += 1
        if isinstance(event, yaml.ScalarEvent):
            value = _plain_value(event.value) if event.implicit[0] else event.value
        elif depth == 0:
            raise _refusal(event, f"values are nested more than {limits.NESTING} deep")
        elif isinstance(event, yaml.SequenceStartEvent):
            value = []
            while not isinstance(item := self._parser.get_event(), yaml.SequenceEndEvent):
                value.append(self._value(item, depth - 1))
        else:
            value = self._mapping(depth - 1)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._built - built_before, depth - self._lowest)
        self._lowest = min(self._lowest, lowest_before)
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        while not isinstance(name := self._parser.get_event(), yaml.MappingEndEvent):
            if not isinstance(name, yaml.ScalarEvent):
                raise _refusal(name, "a field name must be plain text")
            if name.value in mapping:
                raise _refusal(name, f"the field {name.value} stands twice")
            mapping[name.value] = self._value(self._parser.get_event(), depth)
        return mapping

    def _alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self._anchors:
            raise _refusal(event, f"*{event.anchor} names no anchor; put the value in quotes")
        value, size, height = self._anchors[event.anchor]
        if height > depth:
            raise _refusal(event, f"values are nested more than {limits.NESTING} deep")
        self._lowest = min(self._lowest, depth - height)
        size += len(value) // 100 if isinstance(value, str) else 0
        self._built += size
        self._aliased += size
        if self._aliased > limits.ALIASED_VALUES:
            raise _refusal(event, f"aliases expand to more than {limits.ALIASED_VALUES:,} values")
        return value


def _refusal(event: Any, message: str) -> BadInput:
    return BadInput(message, line=event.start_mark.line + 1)
