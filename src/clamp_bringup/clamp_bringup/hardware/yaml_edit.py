"""Sets one value in the text of a YAML file, and keeps the rest of the text, comments included.

PyYAML marks where each node starts and ends, so an edit is a splice between two marks.
"""

import math
import re
import textwrap
from typing import Any

import yaml

from clamp_core.schemas.document import KeyPath

_NULL = "tag:yaml.org,2002:null"
_ALIAS = "!alias"
_INDENT = 2
_LINE_BREAK = re.compile(r"\r\n|\r|\n")
_COMMENT = re.compile(r"(?<=\s)#[^\r\n]*")
_COMMA = re.compile(r"\s*, *")


class _AliasKeepingLoader(yaml.SafeLoader):
    """Leaves an alias as a node of its own. Following it would put the edit at its anchor."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if not self.check_event(yaml.AliasEvent):
            return super().compose_node(parent, index)
        alias = self.get_event()  # type: ignore[no-untyped-call]
        return yaml.ScalarNode(_ALIAS, alias.anchor, alias.start_mark, alias.end_mark)


def with_value(text: str, location: KeyPath, value: object) -> str:
    """Returns `text` with `value` at `location`. Sections that are missing on the way there are added.

    A mapping or a list that is already there is changed part by part, so each comment stays beside its part.
    What an alias elsewhere repeats changes with its anchor, so read the result back before you save it.
    Raises `yaml.YAMLError` if the text is not YAML.
    """
    node = _node_at(text, location)
    if node is None:
        return _with_new_key(text, location, value)
    if isinstance(value, dict) and _is_filled_mapping(node):
        for key, item in value.items():
            text = with_value(text, (*location, key), item)
        for old_key, _ in node.value:
            if old_key.value not in value:
                text = _without_key(text, location, old_key.value)
        return text
    if isinstance(value, list) and isinstance(node, yaml.SequenceNode) and len(value) == len(node.value):
        for index, item in enumerate(value):
            text = with_value(text, (*location, index), item)
        return text
    return _with_node_replaced(text, node, value)


def _with_node_replaced(text: str, node: yaml.Node, value: object) -> str:
    start = node.start_mark.index
    end = _end_of(node)
    # A value that was left blank starts right after its colon.
    space = " " if start == end else ""
    comments = _comments_in(text, start, end, node.start_mark.column)
    return text[:start] + space + comments + _as_flow(value) + text[end:]


def _with_new_key(text: str, location: KeyPath, value: object) -> str:
    section = location[:-1]
    entry = {location[-1]: value}
    parent = _node_at(text, section)
    if parent is None:
        return with_value(text, section, entry) if section else _with_lines(text, len(text), entry, 0)
    if not _is_filled_mapping(parent):
        return _with_first_key(text, section, parent, entry)
    end = _end_of(parent.value[-1][1])
    if _is_flow(parent):
        without_braces = _as_flow(entry)[1:-1]
        return f"{text[:end]}, {without_braces}{text[end:]}"
    # Comments after the end of a section usually introduce the next, but the top level has no next.
    place = _next_line(text, end) if section else parent.end_mark.index
    return _with_lines(text, place, entry, _key_column(parent))


def _with_first_key(text: str, section: KeyPath, empty: yaml.Node, entry: dict[Any, object]) -> str:
    """Fills a section that is blank, or is written as `null`, `{}` or `[]`."""
    outer = _node_at(text, section[:-1])
    if outer is None or _is_flow(outer):
        return _with_node_replaced(text, empty, entry)
    start = empty.start_mark.index
    end = empty.end_mark.index
    kept = text[:start].rstrip(" ")
    comments = _comments_in(text, start, end, 0)
    if comments:
        kept += f" {comments}"
    text = kept + text[end:]
    return _with_lines(text, _next_line(text, len(kept)), entry, _key_column(outer) + _INDENT)


def _without_key(text: str, section: KeyPath, name: str) -> str:
    parent = _node_at(text, section)
    assert parent, "the key was found in it"
    key, value = next(pair for pair in parent.value if pair[0].value == name)
    start = key.start_mark.index
    end = _end_of(value)
    comments = _comments_in(text, start, end, key.start_mark.column)
    comma = _COMMA.match(text, end)
    if comma:
        end = comma.end()
    text = text[:start] + comments + text[end:].lstrip(" ")
    return _without_line_if_blank(text, start + len(comments))


def _without_line_if_blank(text: str, index: int) -> str:
    head = text[:index].rstrip(" ")
    line_break = _LINE_BREAK.match(text, index)
    if line_break and head.endswith(("\r", "\n")):
        return head + text[line_break.end() :]
    return text


def _with_lines(text: str, index: int, entry: dict[Any, object], indent: int) -> str:
    """Inserts `entry` at `index`, which is the start of a line or the end of the text."""
    newline = _newline_of(text)
    lines = yaml.safe_dump(entry, default_flow_style=None, sort_keys=False, width=math.inf)
    if lines.startswith("{"):
        # PyYAML puts braces around a mapping that holds only scalars.
        lines = yaml.safe_dump(entry, default_flow_style=False, sort_keys=False)
    head = text[:index]
    if head and not head.endswith(("\r", "\n")):
        head += newline
    return head + textwrap.indent(lines, " " * indent).replace("\n", newline) + text[index:]


def _comments_in(text: str, start: int, end: int, indent: int) -> str:
    """Those of a part that is about to be cut out, each followed by a new, indented line."""
    new_line = _newline_of(text) + " " * indent
    return "".join(comment + new_line for comment in _COMMENT.findall(text, start, end))


def _node_at(text: str, location: KeyPath) -> yaml.Node | None:
    documents = (root for root in yaml.compose_all(text, _AliasKeepingLoader) if root.tag != _NULL)
    node: yaml.Node | None = next(documents, None)
    for step in location:
        if isinstance(node, yaml.MappingNode):
            node = next((value for key, value in node.value if key.value == step), None)
        elif isinstance(node, yaml.SequenceNode) and isinstance(step, int):
            node = node.value[step]
        else:
            return None
    return node


def _end_of(node: yaml.Node) -> int:
    """The index after its last character. A block's own end mark lies beyond any comments that follow."""
    if isinstance(node, yaml.ScalarNode) or _is_flow(node):
        return int(node.end_mark.index)
    last = node.value[-1]
    return _end_of(last[1] if isinstance(node, yaml.MappingNode) else last)


def _next_line(text: str, end: int) -> int:
    """The start of the first line after the text that ends at `end`."""
    line_break = _LINE_BREAK.search(text, end - 1)
    return line_break.end() if line_break else len(text)


def _newline_of(text: str) -> str:
    line_break = _LINE_BREAK.search(text)
    return line_break[0] if line_break else "\n"


def _key_column(mapping: yaml.Node) -> int:
    first_key, _ = mapping.value[0]
    return int(first_key.start_mark.column)


def _is_flow(node: yaml.Node) -> bool:
    """Whether it is written in brackets or braces, and not by indentation."""
    return isinstance(node, yaml.CollectionNode) and bool(node.flow_style)


def _is_filled_mapping(node: yaml.Node) -> bool:
    return isinstance(node, yaml.MappingNode) and bool(node.value)


def _as_flow(value: object) -> str:
    # On its own, a scalar would be followed by an end-of-document marker.
    in_brackets = yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=math.inf)
    return in_brackets.strip()[1:-1]
