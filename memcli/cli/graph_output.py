"""A graph as text. Nodes are named by number, and users' words stand only in escaped labels."""

import re
from collections.abc import Iterator

from memcli.report import excerpt, visible
from memcli.search.graph import Edge, Graph


def tree(graph: Graph) -> Iterator[str]:
    """Each memory once, under the one that led to it."""
    children: dict[int, list[tuple[int, Edge]]] = {}
    placed = {0}
    for edge in graph.edges:
        parent, child = sorted((edge.source, edge.target))
        if child not in placed:
            placed.add(child)
            children.setdefault(parent, []).append((child, edge))

    def described(number: int) -> str:
        record = graph.nodes[number].entry.record
        return f"{_line(record.key)}  {_line(record.body)}".rstrip()

    def below(parent: int, indent: str) -> Iterator[str]:
        for child, edge in children.get(parent, []):
            branch, more = ("└── ", "    ") if child == children[parent][-1][0] else ("├── ", "│   ")
            arrow = "→" if edge.target == child else "←"
            yield f"{indent}{branch}{arrow} {_line(edge.label)}: {described(child)}"
            yield from below(child, indent + more)

    yield described(0)
    yield from below(0, "")


def mermaid(graph: Graph) -> Iterator[str]:
    yield "flowchart LR"
    for number, name in enumerate(_names(graph)):
        yield f"  n{number}[{_for_mermaid(name)}]"
    for edge in graph.edges:
        arrow = "-->" if edge.weight == 1 else "-.->"
        yield f"  n{edge.source} {arrow}|{_for_mermaid(edge.label)}| n{edge.target}"


def dot(graph: Graph) -> Iterator[str]:
    yield "digraph memories {"
    yield "  rankdir=LR;"
    for number, name in enumerate(_names(graph)):
        yield f"  n{number} [shape=box, label={_for_dot(name)}];"
    for edge in graph.edges:
        style = "solid" if edge.weight == 1 else "dashed"
        yield f"  n{edge.source} -> n{edge.target} [label={_for_dot(edge.label)}, style={style}];"
    yield "}"


def _names(graph: Graph) -> list[str]:
    return [node.entry.record.title or node.entry.record.key for node in graph.nodes]


def _line(text: str) -> str:
    return visible(excerpt(text))


def _for_mermaid(text: str) -> str:
    return '"' + (re.sub(r"[^\w ./,-]", lambda found: f"#{ord(found[0])};", _line(text)) or " ") + '"'


def _for_dot(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", _line(text)).replace("&", "&amp;") + '"'
