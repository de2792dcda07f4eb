"""Cuts an instruction into words and marks, and steps through them."""

import re
import unicodedata
from collections.abc import Collection

from clamp_core.errors import InputError, RefusalError
from clamp_planner.goal.grammar import english, unsupported
from clamp_planner.limits import MAX_INSTRUCTION_LENGTH

_TOKEN = re.compile(r"\[\w[\w' -]*\]|<[^\s<>]*\w[^\s<>]*>|\w+(?:['-]\w+)*|->|[^\w\s\"'`“”‘()#]")  # noqa: RUF001
_LIST_NUMBER = re.compile(r"(?:^|\s)\d+[.)]\s+(?=[a-z])")
_POLITE_QUESTION = re.compile(r"\b(can|could|would|will) you\b|\bdo you mind\b|\bplease\b")
_QUESTION = re.compile(r"[^.!?]*\?")
_BROKEN_OFF = re.compile(r"\.\s*\.+\s*\w")
_PHRASES = english.FIXED_PHRASES.keys() | unsupported.REASONS.keys()
_LEAVE_ALONE = re.compile(
    r"\bleave (?P<thing>[\w-]+(?: [\w-]+){0,3}?) "
    r"(?:alone|untouched|(?P<may_touch>where it is|where they are))\b"
)
_PASSIVE_BAN = re.compile(
    r"(?:^|(?<=[.;] )|(?<=but ))(?P<thing>the(?: [\w-]+){1,2}) (?:must|should)(?: not|n't| never) "
    r"be (?:touched|(?P<may_touch>moved))\b"
)
_LONGEST_PHRASE = 5
"""In words."""


class Tokens:
    """The words and marks of an instruction, with a position that moves forward as they are read."""

    def __init__(self, instruction: str) -> None:
        """Raises `RefusalError` for a question or a broken-off sentence."""
        self._tokens: list[str] = _TOKEN.findall(_normalized(instruction))
        self.position = 0

    def peek(self, offset: int = 0) -> str:
        """A token that is yet to be read. It is empty past the end."""
        index = self.position + offset
        return self._tokens[index] if index < len(self._tokens) else ""

    def take(self) -> str:
        self.position += 1
        return self._tokens[self.position - 1]

    def skip(self, phrase: str) -> None:
        self.position += len(phrase.split())

    def reword(self, *words: str) -> None:
        """Puts these words in place of as many of the next tokens."""
        self._tokens[self.position : self.position + len(words)] = words

    def text_since(self, start: int) -> str:
        return " ".join(self._tokens[start : self.position])

    def ahead(self, phrases: Collection[str], offset: int = 0) -> str:
        """The longest of the phrases that comes next. It is empty if none does."""
        start = self.position + offset
        last_end = min(len(self._tokens), start + _LONGEST_PHRASE)
        for end in range(last_end, start, -1):
            text = " ".join(self._tokens[start:end])
            if text in phrases:
                return text
        return ""

    def fixed_phrase(self, offset: int = 0) -> str:
        """The phrase from the word lists that comes next, whether it is supported or not."""
        return self.ahead(_PHRASES, offset)

    def ends_phrase(self, offset: int = 0) -> bool:
        """Whether a noun phrase cannot go on here."""
        return not is_word(self.peek(offset)) or bool(self.fixed_phrase(offset))


def is_word(token: str) -> bool:
    """PDDL files from elsewhere may have names such as `<image>`."""
    return token[:1].isalnum() or (token.startswith(("<", "[")) and len(token) > 1)


def require_short(instruction: str) -> None:
    if len(instruction) > MAX_INSTRUCTION_LENGTH:
        raise InputError(
            f"The instruction is over the limit of {MAX_INSTRUCTION_LENGTH} characters. Split the task."
        )


def _normalized(instruction: str) -> str:
    """In lower case, with "then" for the numbers of a list, and "don't" for other ways to forbid."""
    text = unicodedata.normalize("NFKC", instruction).lower().replace("\u2019", "'").replace("\ufeff", "")
    if _LIST_NUMBER.match(text):
        text = _LIST_NUMBER.sub(" then ", text)
    questions = _QUESTION.findall(re.sub(r"\?+", "?", text))
    if not all(_POLITE_QUESTION.search(question) for question in questions):
        raise RefusalError("That is a question. Say what should end up where.")
    if _BROKEN_OFF.search(text):
        raise RefusalError("The instruction breaks off at '...'. Give the whole of it again.")
    text = _LEAVE_ALONE.sub(_as_prohibition, text)
    return _PASSIVE_BAN.sub(_as_prohibition, text)


def _as_prohibition(match: re.Match[str]) -> str:
    verb = "move" if match["may_touch"] else "touch"
    return f"don't {verb} {match['thing']}"
