"""YAML text to plain lists, mappings and strings, with the line that each part came from."""

import re
from dataclasses import dataclass

import yaml

from clamp_core.errors import InputError
from clamp_core.plan import Source

_MAX_CHARACTERS = 100_000
_MAX_VALUES = 100_000
_MAX_DEPTH = 50
_NULL = "tag:yaml.org,2002:null"
_MERGE = "tag:yaml.org,2002:merge"

KeyPath = tuple[str | int, ...]
"""The keys and list indices that lead to a value."""


@dataclass(frozen=True)
class Document:
    name: str
    content: object
    lines: dict[KeyPath, int]

    def place_of(self, location: KeyPath) -> str:
        """`FILE:LINE` of the value, or of the nearest one around it."""
        while location and location not in self.lines:
            location = location[:-1]
        return f"{self.name}:{self.lines[location]}" if location else self.name


class _Loader(yaml.BaseLoader):
    """Knows only null and `<<`. Other scalars stay text, since YAML 1.1 would read `on` as true."""


_Loader.add_implicit_resolver(_NULL, re.compile(r"^(~|null|Null|NULL|)$"), ["~", "n", "N", ""])
_Loader.add_implicit_resolver(_MERGE, re.compile(r"^<<$"), ["<"])


def read_document(source: Source) -> Document:
    """`null`, `~` and an empty value become None. A file with nothing in it is an empty mapping."""
    if len(source.text) > _MAX_CHARACTERS:
        raise InputError(f"{source.name} is over the limit of {_MAX_CHARACTERS // 1000} kB for YAML.")
    root = _root_node(source)
    if root is None:
        return Document(source.name, {}, {})
    converter = _Converter(source.name)
    return Document(source.name, converter.convert(root, ()), converter.lines)


def _root_node(source: Source) -> yaml.Node | None:
    try:
        # A closing `---`, as `ros2 topic echo` prints, starts an empty document.
        roots = [node for node in yaml.compose_all(source.text, _Loader) if node.tag != _NULL]
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(source, error) from error
    except yaml.reader.ReaderError as error:
        line = source.text.count("\n", 0, error.position) + 1
        raise InputError(f"{source.name}:{line}: there is a control character. Remove it.") from error
    except RecursionError as error:
        raise _too_deep(source.name) from error
    if len(roots) > 1:
        raise InputError(
            f"{source.name}:{_line_of(roots[1])}: a second YAML document begins here. "
            "Remove the '---' before it, or keep only one."
        )
    return roots[0] if roots else None


def _syntax_error(source: Source, error: yaml.MarkedYAMLError) -> InputError:
    for number, line in enumerate(source.text.split("\n"), start=1):
        if "\N{NO-BREAK SPACE}" in line.partition("#")[0]:
            return InputError(f"{source.name}:{number}: there is a no-break space. Type a plain one.")
    mark = error.problem_mark
    if mark is None:
        return InputError(f"{source.name} is not valid YAML: {error}")
    start = f"{source.name}:{mark.line + 1}: this is not valid YAML"
    if source.text[mark.index : mark.index + 1] == "\t":
        return InputError(f"{start}: it has a tab. Use spaces.")
    lines = "this line and the one before"
    if error.context_mark and error.context_mark.line < mark.line:
        lines = f"lines {error.context_mark.line + 1} to {mark.line + 1}"
    return InputError(
        f"{start}: {error.problem}. Check the indentation, colons, brackets and quotes of {lines}."
    )


class _Converter:
    def __init__(self, name: str) -> None:
        self.lines: dict[KeyPath, int] = {}
        self._name = name
        self._values = 0

    def convert(self, node: yaml.Node, location: KeyPath) -> object:
        # Aliases can make a small file huge, or endless.
        self._values += 1
        if self._values > _MAX_VALUES:
            raise InputError(f"{self._name} is over the limit of {_MAX_VALUES} values. Use fewer aliases.")
        if len(location) > _MAX_DEPTH:
            raise _too_deep(self._name)
        self.lines.setdefault(location, _line_of(node))
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, location)
        if isinstance(node, yaml.SequenceNode):
            return [self.convert(item, (*location, index)) for index, item in enumerate(node.value)]
        return None if node.tag == _NULL else node.value

    def _mapping(self, node: yaml.MappingNode, location: KeyPath) -> dict[str, object]:
        mapping: dict[str, object] = {}
        for key, value in node.value:
            place = f"{self._name}:{_line_of(key)}"
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"{place}: a key must be a word. Check the brackets.")
            if key.value in mapping:
                raise InputError(f"{place}: '{key.value}' is given twice. Remove one of them.")
            self.lines[(*location, key.value)] = _line_of(key)
            mapping[key.value] = self.convert(value, (*location, key.value))
        for key, _ in node.value:
            if key.tag == _MERGE:
                self._merge(mapping, mapping.pop(key.value), _line_of(key))
        return mapping

    def _merge(self, mapping: dict[str, object], merged: object, line: int) -> None:
        """For `<<: *anchor`. The mapping's own keys win, and then those of the first anchor."""
        others = merged if isinstance(merged, list) else [merged]
        for other in others:
            if not isinstance(other, dict):
                raise InputError(f"{self._name}:{line}: '<<' takes keys and values, as in '<<: *name'.")
            for key, value in other.items():
                mapping.setdefault(key, value)


def _too_deep(name: str) -> InputError:
    return InputError(f"{name} is over the limit of {_MAX_DEPTH} levels of nesting. Check its brackets.")


def _line_of(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1
