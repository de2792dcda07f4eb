"""The `(define ...)` wrapper and the object lists that domains and problems share."""

from collections.abc import Collection, Iterator, Sequence

from clamp_core.errors import InputError, suggest
from clamp_core.plan import Source
from clamp_planner.limits import MAX_OBJECTS
from clamp_planner.pddl.formulas import Scope, typed_names
from clamp_planner.pddl.syntax import Node, read_nodes


def read_sections(source: Source, kind: str, allowed: Collection[str]) -> tuple[str, dict[str, list[Node]]]:
    """The name in `(define (kind name) ...)`, and the sections under each keyword."""
    nodes = [node for node in read_nodes(source) if node.head != "in-package"]
    if not nodes:
        raise InputError(f"{source.name}:1: the text is empty. Expected (define ({kind} NAME) ...).")
    define, *extra = nodes
    if define.head != "define" or len(define.items) < 2:
        raise define.error(f"expected (define ({kind} NAME) ...).")
    if extra:
        raise extra[0].error("this comes after the end of (define ...). Look for an extra ')' before it.")
    title = define.items[1]
    if title.head != kind:
        raise title.error(f"expected a {kind}, but this defines a '{title.head or title.word}'.")
    sections: dict[str, list[Node]] = {keyword: [] for keyword in allowed}
    for section in define.items[2:]:
        section.form("a section")
        if section.head not in sections:
            raise section.error(f"unknown section '{section.head}'. {suggest(section.head, allowed)}")
        sections[section.head].append(section)
    return title.operands(1)[0].name(f"the {kind}'s name"), sections


def contents(sections: Sequence[Node]) -> list[Node]:
    """What the sections hold after their keywords, in one list."""
    return [item for section in sections for item in section.items[1:]]


def typed_contents(sections: Sequence[Node]) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    """Each name that the sections declare, with its types. A type never reaches into another section."""
    for section in sections:
        yield from typed_names(section.items[1:])


def read_objects(sections: Sequence[Node], scope: Scope) -> dict[str, str]:
    """The scope's objects, and those that the sections add."""
    objects = dict(scope.objects)
    for name, types in typed_contents(sections):
        if name.word.startswith(("?", ":")):
            raise name.error(f"'{name.word}' is not an object name. Remove the '{name.word[0]}'.")
        if len(types) > 1:
            raise name.error(f"the object '{name.word}' needs one type, not 'either'.")
        [type_name] = scope.type_names(types)
        if objects.setdefault(name.word, type_name) != type_name:
            raise name.error(f"'{name.word}' is declared as both {objects[name.word]} and {type_name}.")
        if len(objects) > MAX_OBJECTS:
            raise name.error(f"this is past the limit of {MAX_OBJECTS} objects. Leave out those not needed.")
    return objects
