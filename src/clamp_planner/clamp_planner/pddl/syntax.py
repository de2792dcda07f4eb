"""PDDL text to nested forms that remember where they were written."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from clamp_core.errors import InputError
from clamp_core.files import MAX_TEXT_BYTES
from clamp_core.interrupt import checkpoint
from clamp_core.plan import Source
from clamp_planner.limits import MAX_NESTING, MAX_OBJECTS
from clamp_planner.pddl import unsupported

# No list that is read holds more bare words than a fully typed list of objects.
_MAX_WORDS = 3 * MAX_OBJECTS + 1
_UNDECODABLE = "\ufffd"

_TOKEN = re.compile(
    r"""
      ;[^\n]*               # a comment
    | [()]
    | -(?![0-9])            # a name never starts with a dash, so `?x -block` reads as `?x - block`
    | [^\s();][^\s();?]*    # a word, which ends where a variable starts
    """,
    re.VERBOSE,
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
        """The first word of a form, such as the `and` of `(and ...)`. It is empty if there is none."""
        return self.items[0].word if self.items else ""

    @property
    def place(self) -> str:
        return f"{self.source}:{self.line}"

    @contextmanager
    def blamed(self, lead: str = "") -> Iterator[None]:
        """Gives this node's file and line, and then `lead`, to an `InputError` that has no place yet."""
        try:
            yield
        except InputError as error:
            raise self.error(f"{lead}{error}") from error

    def error(self, message: str) -> InputError:
        """An error to raise, whose message starts with the file and the line."""
        return InputError(f"{self.place}: {message}")

    def name(self, what: str) -> str:
        """The word. Raises `InputError`, saying that `what` was expected, if this is a form."""
        if not self.word:
            raise self.error(f"expected {what}, but found a form in parentheses.")
        return self.word

    def form(self, what: str) -> tuple[Node, ...]:
        """The items. Raises `InputError`, saying that `what` was expected, if this is a word."""
        if self.word:
            raise self.error(f"expected {what} in parentheses, but found '{self.word}'.")
        return self.items

    def operands(self, count: int) -> tuple[Node, ...]:
        """The items after the head. Raises `InputError` unless there are `count` of them."""
        given = len(self.items) - 1
        if given != count:
            plural = "" if count == 1 else "s"
            raise self.error(f"'{self.head}' takes {count} argument{plural}, but has {given}.")
        return self.items[1:]


def require_readable_size(source: Source) -> None:
    if len(source.text) > MAX_TEXT_BYTES:
        raise InputError(f"{source.name} is over the limit of {MAX_TEXT_BYTES // 1_000_000} MB.")


def read_nodes(source: Source) -> list[Node]:
    """Reads the text into its top-level words and forms, in lower case and without comments.

    Raises `InputError`, with the file and the line, for unbalanced parentheses, a keyword that is not
    supported, or a text that is past a limit of size or nesting.
    """
    require_readable_size(source)
    # For each form that is not yet closed: the line of its "(", and the items that came before it.
    open_forms: list[tuple[int, list[Node]]] = []
    items: list[Node] = []
    for line, token in _tokens(source.text):
        if token == "(":
            if len(open_forms) == MAX_NESTING:
                raise Node(source.name, line).error(
                    f"parentheses nest more than {MAX_NESTING} deep. Flatten the formula."
                )
            open_forms.append((line, items))
            items = []
        elif token == ")":
            if not open_forms:
                raise Node(source.name, line).error(
                    "this ')' closes nothing. Remove it, or an extra one before it."
                )
            first_line, outer_items = open_forms.pop()
            outer_items.append(Node(source.name, first_line, items=tuple(items)))
            items = outer_items
        else:
            word = Node(source.name, line, token.lower())
            _refuse_unsupported(word, items)
            items.append(word)
            if len(items) > _MAX_WORDS and open_forms and items[1].word:
                raise word.error(f"this list is past the limit of {MAX_OBJECTS} objects. Use fewer.")
    if open_forms:
        first_line, _ = open_forms[-1]
        raise Node(source.name, first_line).error("a '(' opened here is never closed. Add the missing ')'.")
    return items


def _refuse_unsupported(word: Node, earlier: list[Node]) -> None:
    """This comes before other errors, which are not worth mending in a file that cannot be used."""
    if _UNDECODABLE in word.word or "\0" in word.word:
        raise word.error("this is not UTF-8 text. Save the file as UTF-8.")
    if word.word in unsupported.KEYWORDS:
        raise word.error(unsupported.KEYWORDS[word.word])
    if len(earlier) == 1 and earlier[0].word == "probabilistic" and word.word[0].isdigit():
        raise earlier[0].error(unsupported.PROBABILISTIC)


def _tokens(text: str) -> Iterator[tuple[int, str]]:
    """Each parenthesis and word, after the number of its line."""
    text = text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    line = 1
    counted_to = 0
    for match in _TOKEN.finditer(text):
        checkpoint()
        token = match.group()
        if token.startswith(";"):
            continue
        line += text.count("\n", counted_to, match.start())
        counted_to = match.end()
        yield line, token
