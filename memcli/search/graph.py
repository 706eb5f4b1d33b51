"""The memories around one memory, as nodes and weighted edges."""

from collections.abc import Iterator
from typing import NamedTuple

from memcli.errors import BadInput
from memcli.record.model import Json
from memcli.search import links
from memcli.search.keywords import Place
from memcli.store import lookup, versions
from memcli.store.workspace import Entry, Workspace

MOST_NODES = 200
# What someone stated counts for more than what is inferred.
WEIGHTS = {"link": 1.0, "supersedes": 1.0, "mention": 0.6, "thread": 0.3}


class Node(NamedTuple):
    entry: Entry
    depth: int


class Edge(NamedTuple):
    """The ends are places in `Graph.nodes`, since two stores may hold one id."""

    source: int
    target: int
    kind: str
    label: str
    weight: float


class Graph(NamedTuple):
    nodes: list[Node]  # nearest first, from the memory that was asked for
    edges: list[Edge]
    truncated: bool

    def to_json(self) -> Json:
        nodes = [
            {"record": entry.record.to_json(), "store": entry.store.name, "depth": depth}
            for entry, depth in self.nodes
        ]
        return {"nodes": nodes, "edges": [edge._asdict() for edge in self.edges], "truncated": self.truncated}


class _Tie(NamedTuple):
    place: Place
    kind: str
    label: str
    leads_out: bool


def around(workspace: Workspace, reference: str, depth: int = 1) -> Graph:
    """The live memories within `depth` steps of one."""
    if depth < 0:
        raise BadInput("the depth cannot be negative")
    workspace.refresh()
    graph = grown_from(workspace, [lookup.winner(workspace, reference)], depth)
    workspace.note("search", [node.entry for node in graph.nodes])
    return graph


def grown_from(workspace: Workspace, starts: list[Entry], depth: int) -> Graph:
    """Logs nothing. The caller has refreshed the workspace, and gives at most `MOST_NODES` starts."""
    nodes = [Node(start, 0) for start in starts]
    numbers = {_place(workspace, start): number for number, start in enumerate(starts)}
    edges: dict[tuple[int, int], Edge] = {}
    truncated = False
    for number, node in enumerate(nodes):  # grows as it is read
        if node.depth == depth:
            break
        ties = sorted(_ties(workspace, node.entry), key=lambda tie: (-WEIGHTS[tie.kind], tie.place))
        shown = _shown(workspace, [tie.place for tie in ties])
        for place, kind, label, leads_out in ties:
            if place not in shown or numbers.get(place) == number:
                continue
            if place not in numbers:
                if len(nodes) == MOST_NODES:
                    truncated = True
                    continue
                numbers[place] = len(nodes)
                nodes.append(Node(shown[place], node.depth + 1))
            ends = (number, numbers[place]) if leads_out else (numbers[place], number)
            if ends not in edges or edges[ends].weight < WEIGHTS[kind]:
                edges[ends] = Edge(*ends, kind, label, WEIGHTS[kind])
    return Graph(nodes, list(edges.values()), truncated)


def _ties(workspace: Workspace, entry: Entry) -> Iterator[_Tie]:
    indexes, (which, row) = [store.index for store in workspace.stores], _place(workspace, entry)
    # A link to a superseded memory is a link to what stands in its place, in either direction.
    for version in versions.lineage(workspace, [entry], later=False):
        for place, (type_, leads_out) in links.linked(indexes, version.record).items():
            if version is entry or (not leads_out and version.state == "superseded"):
                for current in _current(workspace, place) if leads_out else [place]:
                    kind = "link" if version is entry and current == place else "supersedes"
                    label = (type_ or "links to") + ("" if kind == "link" else " (an earlier version)")
                    yield _Tie(current, kind, label, leads_out)
    for place in links.mentioned(indexes, entry.record.body):
        yield _Tie(place, "mention", "mentions", True)
    for offset, other in links.neighbours(entry.store.index, row, entry.record, 1).items():
        yield _Tie((which, other), "thread", "followed by", offset > 0)


def _current(workspace: Workspace, place: Place) -> list[Place]:
    found = workspace.having("row", [place[1]], workspace.stores[place[0]])
    if found and found[0].state == "superseded":
        return [_place(workspace, entry) for entry in versions.lineage(workspace, found)]
    return [place]


def _shown(workspace: Workspace, places: list[Place]) -> dict[Place, Entry]:
    return {
        (which, entry.row): entry
        for which, store in enumerate(workspace.stores)
        for entry in workspace.in_force(
            workspace.having("row", [row for at, row in places if at == which], store)
        )
    }


def _place(workspace: Workspace, entry: Entry) -> Place:
    return workspace.stores.index(entry.store), entry.row
