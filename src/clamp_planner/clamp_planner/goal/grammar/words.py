"""Word forms."""

import re
from functools import cache
from typing import Any

from inflection import pluralize, singularize

_SPELLINGS = {"grey": "gray"}


def name_words(name: str) -> tuple[str, ...]:
    """The words and numbers in a name: `soda_can2` is soda, can, 2."""
    return tuple(_SPELLINGS.get(word, word) for word in re.findall(r"\d+|[^\W\d_]+", name))


def is_plural_of(word: str, noun: str) -> bool:
    if word == noun:
        return False
    return word in (pluralize(noun), f"{noun}s", f"{noun}es") or singularize(word) == noun


def same_noun(first: str, second: str) -> bool:
    """Whether the words are equal, or one is the plural of the other."""
    return first == second or is_plural_of(first, second) or is_plural_of(second, first)


def singular(noun: str) -> str:
    # Glass, cactus and iris only look plural.
    looks_plural = noun.endswith("s") and not noun.endswith(("ss", "us", "is"))
    return singularize(noun) if looks_plural else noun


def stem(verb: str) -> str:
    """A root that is the same for close, closed and closing. It need not be a word."""
    root = re.sub(r"(?<=\w\w)ied$", "y", verb)
    root = re.sub(r"(?<=\w\w\w)(ing|ed|es|e|(?<!s)s)$", "", root)
    return re.sub(r"(\w)\1$", r"\1", root)


def is_english(word: str) -> bool:
    return bool(_dictionary().known([word]))


@cache
def _dictionary() -> Any:
    from spellchecker import SpellChecker

    return SpellChecker()


def with_article(noun: str) -> str:
    article = "an" if noun[0] in "aeiou" else "a"
    return f"{article} {noun}"
