"""Word forms."""

import re

from inflection import pluralize, singularize

_SPELLINGS = {"grey": "gray"}


def name_words(name: str) -> tuple[str, ...]:
    """`soda_can2` is soda, can, 2."""
    return tuple(_SPELLINGS.get(word, word) for word in re.findall(r"\d+|[^\W\d_]+", name))


def is_plural_of(word: str, noun: str) -> bool:
    return word != noun and (word in (pluralize(noun), f"{noun}s", f"{noun}es") or singularize(word) == noun)


def same_noun(first: str, second: str) -> bool:
    return first == second or is_plural_of(first, second) or is_plural_of(second, first)


def singular(noun: str) -> str:
    # Glass, cactus and iris only look plural.
    return noun if noun.endswith(("ss", "us", "is")) or not noun.endswith("s") else singularize(noun)


def stem(verb: str) -> str:
    """The same for close, closed and closing. It need not be a word."""
    root = re.sub(r"(?<=\w\w)ied$", "y", verb)
    root = re.sub(r"(?<=\w\w\w)(ing|ed|es|e|(?<!s)s)$", "", root)
    return re.sub(r"(\w)\1$", r"\1", root)


def with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"
