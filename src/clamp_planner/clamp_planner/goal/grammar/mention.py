"""A noun phrase, and how many things its determiners ask for."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.words import name_words, singular


@dataclass(eq=False)
class Mention:
    """A noun phrase."""

    text: str
    tokens: list[str]
    """Without determiners, and with the head noun last: "can of soda" is soda, can."""
    quantity: Literal["the", "all", "any", "pronoun"] = "the"
    count: int | None = None
    determined: bool = False
    other: bool = False
    """Leaves out what the instruction has already named."""
    each: bool = False
    free_choice: bool = False
    """It has "any" before its noun, which may mean one or every one."""
    side: str = ""
    """Words such as "on the left" that end it."""
    listed: bool = False
    """It is an exception that follows "and", so it might instead be one more subject."""
    stands_for: list[str] = field(default_factory=list)
    """The nouns that "one" may replace."""
    excluded: list[Mention] = field(default_factory=list)
    located: list[tuple[str, Mention]] = field(default_factory=list)
    """Where it is now: a preposition and its object."""

    @property
    def words(self) -> tuple[str, ...]:
        return name_words(" ".join(self.tokens))


def quantify(mention: Mention, determiners: list[str]) -> None:
    mention.determined = bool(determiners)
    mention.each = bool({"each", "every"} & set(determiners))
    mention.other = bool({"other", "another", "remaining", "rest", "else"} & set(determiners))
    numbers = [english.NUMBERS.get(w) or int(w) for w in determiners if w in english.NUMBERS or w.isdecimal()]
    if mention.quantity == "pronoun":
        if numbers or english.INDEFINITE & set(determiners):
            raise RefusalError("I cannot tell which of 'them' you mean. Name them.")
        return
    if len(numbers) > 1 or 0 in numbers:
        raise RefusalError(f"I cannot tell how many '{' '.join(determiners)}' means. Give one number.")
    lead = determiners[0] if determiners else "the"
    mention.count = 2 if lead == "both" else numbers[0] if numbers else None
    if lead in english.UNIVERSAL or (lead in english.DEFINITE and numbers):
        mention.quantity = "all"
    elif lead not in english.DEFINITE:
        if lead == "some" and not numbers:
            raise RefusalError(
                f"I cannot tell how many 'some {' '.join(mention.tokens)}' means. Give a number."
            )
        if {"piece", "pieces"} & set(determiners) and singular(mention.tokens[-1]) not in english.COLLECTIVES:
            raise RefusalError(f"I cannot take a piece of '{' '.join(mention.tokens)}'. Name a whole thing.")
        mention.quantity, mention.count = "any", mention.count or 1
        mention.free_choice = determiners == ["any"]
