"""A conversation with a model is a tree: each edit or regeneration starts a branch, and only one is on screen."""

from collections.abc import Callable
from typing import Any, NamedTuple

from remanent.transcripts.turns import mapping
from remanent.transfer.importers.items import Found, Skip, accounted, label


class Node(NamedTuple):
    parent: str | None
    at: str | None
    message: Any
    """None for a root that only holds the tree together."""


def read(
    nodes: dict[str, Node],
    leaf: object,
    read_message: Callable[[str, dict[str, Any], str | None], Found],
    at: str | None,
    thread: str | None,
) -> Found:
    """Read the branch that ends at `leaf`, and count the other messages. One with no time takes the one before it."""
    shown, where = _branch(nodes, label(leaf)), f"conversation {thread or 'without an id'}"
    for id in nodes.keys() - shown:
        if nodes[id].message is not None:
            yield Skip("edited or regenerated since", where)
    for id in shown:
        if (node := nodes[id]).message is not None:
            at = node.at or at
            yield from accounted(read_message(id, mapping(node.message), at), where)


def nodes_of(
    messages: object, id_key: str, parent_key: str, time: Callable[[dict[str, Any]], str | None]
) -> dict[str, Node]:
    """From a list of messages. Where it names no parents, as in older exports, each follows the one before."""
    listed = messages if isinstance(messages, list) else []
    is_tree = any(mapping(each).get(parent_key) for each in listed)
    nodes: dict[str, Node] = {}
    previous = None
    for number, message in enumerate(map(mapping, listed)):
        parent = label(message[parent_key]) if is_tree and parent_key in message else previous
        id, at = label(message.get(id_key)), time(message)
        previous = id if id and id not in nodes else f"\0{number}"
        nodes[previous] = Node(parent, at, message)
    return nodes


def leaves(nodes: dict[str, Node]) -> list[str]:
    """The last in the file comes first."""
    parents = {node.parent for node in nodes.values()}
    return [id for id in reversed(nodes) if id not in parents]


def _branch(nodes: dict[str, Node], last: str | None) -> list[str]:
    """The ids from the root to this node, or else to the newest leaf."""
    if last not in nodes:
        last = max(leaves(nodes), key=lambda id: nodes[id].at or "", default=None)
    branch: dict[str, None] = {}
    while last is not None and last in nodes and last not in branch:
        branch[last] = None
        last = nodes[last].parent
    return list(reversed(branch))
