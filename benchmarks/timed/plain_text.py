"""PDDL files without what outside tools stumble over. No plan's validity changes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from clamp_core.plan import Source
from clamp_planner.pddl.formulas import typed_names
from clamp_planner.pddl.syntax import Node, read_nodes

_SECTION_ORDER = (":requirements", ":types", ":constants", ":predicates", ":functions")


def plain_texts(domain: Path, problem: Path) -> tuple[str, str]:
    """The domain's and the problem's."""
    (title, *sections), (problem_title, *parts) = (
        read_nodes(Source(path.read_text(), path.name))[0].items[1:] for path in (domain, problem)
    )
    read = _words([*parts, *(_body(node) for node in sections if node.head != ":predicates")])
    kept = [node for node in sections if len(node.items) > 1 and not _is_unread_definition(node, read)]
    signatures = {
        declaration.head: [types for _, types in typed_names(declaration.items[1:])]
        for node in sections
        if node.head == ":predicates"
        for declaration in node.items[1:]
    }
    kept = [_typed(node, signatures) for node in kept]
    kept.sort(key=lambda node: (*_SECTION_ORDER, node.head).index(node.head))
    constants = _words([node for node in sections if node.head == ":constants"])
    problem_sections = [
        _objects(node, constants) if node.head == ":objects" else _text(node)
        for node in parts
        if node.head != ":domain"
    ]
    domain_text = f"(define {_text(title)} {' '.join(map(_section, kept))})"
    if "(:derived " not in domain_text:
        domain_text = domain_text.replace(" :derived-predicates", "")
    return (
        re.sub(r"- \(either[^)]*\)", "- object", domain_text),
        f"(define {_text(problem_title)} (:domain {title.items[1].word}) {' '.join(problem_sections)})",
    )


def _section(node: Node) -> str:
    """A duration that is a plain number takes the place of `?duration`."""
    text = _text(node)
    fixed = re.search(r":duration \(= \?duration ([\d.]+)\)", text)
    if fixed is None:
        return text
    return text[: fixed.end()] + text[fixed.end() :].replace("?duration", fixed[1])


def _typed(node: Node, signatures: Mapping[str, Sequence[tuple[Node, ...]]]) -> Node:
    """Each untyped variable of an `exists` gets the type that a fact which it must meet calls for."""
    node = replace(node, items=tuple(_typed(item, signatures) for item in node.items))
    if node.head != "exists" or any(item.word == "-" for item in node.items[1].items):
        return node
    keyword, variables, body = node.items
    facts = [part for part in (body.items[1:] if body.head == "and" else [body]) if part.head in signatures]
    needed = {
        term.word: types[0].word
        for fact in facts
        for term, types in zip(fact.items[1:], signatures[fact.head], strict=True)
        if len(types) == 1
    }
    typed = (
        replace(each, word=f"{each.word} - {needed.get(each.word, 'object')}") for each in variables.items
    )
    return replace(node, items=(keyword, replace(variables, items=tuple(typed)), body))


def _body(section: Node) -> Node:
    return section.items[-1] if section.head == ":derived" else section


def _is_unread_definition(section: Node, read: set[str]) -> bool:
    return section.head == ":derived" and section.items[1].head not in read


def _objects(section: Node, constants: set[str]) -> str:
    """A constant may not be declared again."""
    declared = [
        f"{name.word} - {types[0].word}" if types else name.word
        for name, types in typed_names(section.items[1:])
        if name.word not in constants
    ]
    return f"(:objects {' '.join(declared)})"


def _words(nodes: list[Node]) -> set[str]:
    return {word for node in nodes for word in re.findall(r"[^\s()]+", _text(node))}


def _text(node: Node) -> str:
    return node.word or f"({' '.join(map(_text, node.items))})"
