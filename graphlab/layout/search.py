"""The search field of the canvas: it matches names, operator types and scopes, and ignores case."""

import re
from collections.abc import Callable

from graphlab.graph.graph import Graph
from graphlab.graph.names import interface
from graphlab.graph.scopes import scopes
from graphlab.layout.groups.group import Group
from graphlab.layout.style.text_metrics import shorten_name
from graphlab.layout.view_state import ViewState

_SYNONYMS = {"attention": "attention|attn", "attn": "attention|attn"}
"""One model has `self_attn` where another has `attention`."""


def _matcher(query: str) -> Callable[[str], bool]:
    """Whether a text has all words of the query, in any order."""

    def pattern(word: str) -> str:
        if word in _SYNONYMS:
            return f".*?(?:{_SYNONYMS[word]})"
        if word.isdecimal() and len(words) > 1:
            # The 17 of "layer 17" is not in 170, nor the counter in Add_17. That of "add 17" is.
            names = "|".join(map(re.escape, words))
            return rf".*?(?:(?<![\d_])|(?:{names})[a-z]*_){word}(?!\d)|.*?_{word}[./]"
        # Atomic groups prevent slow backtracking in a query with many stars.
        return "".join(f"(?>.*?{re.escape(part)})" for part in word.split("*"))

    words = query.split()
    matches = re.compile("".join(f"(?={pattern(word)})" for word in words), re.DOTALL).match
    return lambda text: matches(text) is not None


def search(graph: Graph, query: str) -> list[str]:
    """Exact names come first, then exact types, other operators, and constants, each in topological order.

    Words may come in any order. `*` matches any text. All other characters match literally, because names
    contain many symbols.
    """
    query = query.strip().lower()
    if not query:
        return []
    matches, paths = _matcher(query), scopes(graph)
    aliases: dict[str, list[str]] = {}
    for alias, resolved in interface(graph).items():
        aliases.setdefault(resolved.node, []).append(alias.lower())
    ranks = {}
    for name in graph.all_nodes():
        op_type, names = graph.records[name].type.lower(), [name.lower(), *aliases.get(name, ())]
        if op_type == "result":
            continue
        if query in names or query == op_type:
            ranks[name] = 0 if query in names else 1
        elif matches(" ".join(names if op_type == "constant" else [*names, op_type, paths[name].lower()])):
            ranks[name] = 3 if op_type == "constant" else 2
    return sorted(ranks, key=ranks.__getitem__)


def hits(state: ViewState, query: str) -> list[str | Group]:
    """The nodes of `search`, with the matching groups after the exact names and types.

    A group matches by its path. The groups inside a matching one are left out.
    """
    query = query.strip().lower()
    if not query:
        return []
    matches = _matcher(query)
    groups: dict[Group, None] = {}
    for group in state.tree.groups.values():
        text = f"{group_path(state, group)} {state.labels.heading(group)[1] if group.kind == 'block' else ''}"
        if groups.keys().isdisjoint(group.with_ancestors()) and matches(text.lower()):
            groups[group] = None
    names, records = search(state.graph, query), state.graph.records
    exact = dict.fromkeys(name for name in names if query in (name.lower(), records[name].type.lower()))
    return [*exact, *groups, *(name for name in names if name not in exact)]


def group_path(state: ViewState, group: Group) -> str:
    """The titles of a group and of the scopes around it, as in `layers.17.self_attn`."""
    around = [each for each in group.with_ancestors() if each is group or each.kind == "scope"]
    return ".".join(
        each.title if each.kind == "scope" else state.labels.heading(each)[0] for each in around[::-1]
    )


def hit_label(state: ViewState, hit: str | Group, most: int = 44) -> tuple[str, str]:
    """The text and the note of a hit. A long name keeps its numbered module and its end."""
    if isinstance(hit, Group):
        note = state.labels.heading(hit)[1]
        return shorten_name(group_path(state, hit), most), note if hit.kind == "block" else "group"
    return shorten_name(hit, most), state.graph.records[hit].type
