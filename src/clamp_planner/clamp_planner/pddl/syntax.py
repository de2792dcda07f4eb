"""PDDL text to nested forms that remember where they were written."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from lark import Lark

from clamp_core.errors import InputError
from clamp_core.files import MAX_TEXT_BYTES
from clamp_core.interrupt import checkpoint
from clamp_core.plan import Source
from clamp_planner.limits import MAX_NESTING, MAX_OBJECTS
from clamp_planner.pddl import unsupported

# No list that is read holds more bare words than a fully typed list of objects.
_MAX_WORDS = 3 * MAX_OBJECTS + 1
_NOT_TEXT = "\ufffd"

# A name never starts with a dash, so `?x -block` reads as `?x - block`; nor does it hold a `?`.
_LEXER = Lark(
    r"""
    start: (OPEN | CLOSE | WORD)*
    OPEN: "("
    CLOSE: ")"
    WORD: /-(?![0-9])|[^\s();][^\s();?]*/
    %ignore /\s+/
    %ignore /;[^\n]*/
    """,
    parser="lalr",
    lexer="basic",
)


@dataclass(frozen=True, slots=True)
class Node:
    """A lower-cased word, or a parenthesised form when `word` is empty."""

    source: str
    line: int
    word: str = ""
    items: tuple[Node, ...] = ()

    @property
    def head(self) -> str:
        return self.items[0].word if self.items else ""

    @property
    def place(self) -> str:
        return f"{self.source}:{self.line}"

    def error(self, message: str) -> InputError:
        return InputError(f"{self.place}: {message}")

    def name(self, what: str) -> str:
        if not self.word:
            raise self.error(f"expected {what}, but found a form in parentheses.")
        return self.word

    def form(self, what: str) -> tuple[Node, ...]:
        if self.word:
            raise self.error(f"expected {what} in parentheses, but found '{self.word}'.")
        return self.items

    def operands(self, count: int) -> tuple[Node, ...]:
        given = len(self.items) - 1
        if given != count:
            plural = "" if count == 1 else "s"
            raise self.error(f"'{self.head}' takes {count} argument{plural}, but has {given}.")
        return self.items[1:]


def require_readable_size(source: Source) -> None:
    if len(source.text) > MAX_TEXT_BYTES:
        raise InputError(f"{source.name} is over the limit of {MAX_TEXT_BYTES // 1_000_000} MB.")


def read_nodes(source: Source) -> list[Node]:
    """The top-level words and forms of the text."""
    require_readable_size(source)
    open_forms: list[tuple[Node, list[Node]]] = []
    items: list[Node] = []
    for kind, node in _tokens(source):
        if kind == "WORD":
            _refuse_unsupported(node, items)
            items.append(node)
            if len(items) > _MAX_WORDS and open_forms and items[1].word:
                raise node.error(f"this list is past the limit of {MAX_OBJECTS} objects. Use fewer.")
        elif kind == "OPEN":
            if len(open_forms) == MAX_NESTING:
                raise node.error(f"parentheses nest more than {MAX_NESTING} deep. Flatten the formula.")
            open_forms.append((node, items))
            items = []
        elif open_forms:
            start, outer = open_forms.pop()
            outer.append(Node(source.name, start.line, items=tuple(items)))
            items = outer
        else:
            raise node.error("this ')' closes nothing. Remove it, or an extra one before it.")
    if open_forms:
        raise open_forms[-1][0].error("a '(' opened here is never closed. Add the missing ')'.")
    return items


def _refuse_unsupported(word: Node, earlier: list[Node]) -> None:
    """This comes before other errors, which are not worth mending in a file that cannot be used."""
    if word.word in unsupported.KEYWORDS:
        raise word.error(unsupported.KEYWORDS[word.word])
    if len(earlier) == 1 and earlier[0].word == "probabilistic" and word.word[0].isdigit():
        raise earlier[0].error(unsupported.PROBABILISTIC)


def _tokens(source: Source) -> Iterator[tuple[str, Node]]:
    text = source.text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    for token in _LEXER.lex(text):
        checkpoint()
        node = Node(source.name, token.line or 1, token.lower())
        if _NOT_TEXT in token or "\0" in token:
            raise node.error("this is not UTF-8 text. Save the file as UTF-8.")
        yield token.type, node
