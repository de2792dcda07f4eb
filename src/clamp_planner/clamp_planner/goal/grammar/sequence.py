"""Rewrites "before" and "after" as "then", where it is plain what each of them joins."""

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar.chunks import Chunk, starts_with
from clamp_planner.goal.grammar.english import FULL_STOPS, Tag

_THEN = Chunk(Tag.THEN, "then")


def with_then(chunks: list[Chunk]) -> tuple[list[Chunk], dict[int, int]]:
    """The chunks in the order spoken, and the true stage of each stage that is spoken out of turn."""
    marks = [index for index, chunk in enumerate(chunks) if chunk.tag in (Tag.BEFORE, Tag.AFTER)]
    if not marks:
        return chunks, {}
    mark = chunks[marks[0]]
    if len(marks) > 1 or any(chunk.tag in (Tag.THEN, Tag.FIRST, Tag.IN_ORDER) for chunk in chunks):
        raise _unclear(mark)
    head = chunks[: marks[0]]
    if head and head[-1].text == "but":
        head.pop()
    tail = _without_outer_commas(chunks[marks[0] + 1 :])
    if _is_event(tail):
        raise RefusalError(
            f"I cannot wait for '{' '.join(chunk.text for chunk in tail)}'. "
            "Give the steps that I am to do, in order, with 'then'."
        )
    has_head = any(chunk.tag is Tag.THING for chunk in head)
    opens_sentence = not has_head or head[-1].text in (*FULL_STOPS, "and")
    if opens_sentence and mark.text not in ("before that", "but first"):
        return _joined_from_front(head, mark, tail)

    # "Close the box after you put the key in it."
    spans_sentences = any(chunk.text in FULL_STOPS for chunk in (*head[:-1], *tail))
    if _clause_breaks(tail) or not tail or not has_head or (spans_sentences and mark.tag is Tag.AFTER):
        raise _unclear(mark)
    true_stages = {0: 1, 1: 0} if mark.tag is Tag.AFTER else {}
    return [*head, _THEN, *tail], true_stages


def _joined_from_front(
    head: list[Chunk], mark: Chunk, tail: list[Chunk]
) -> tuple[list[Chunk], dict[int, int]]:
    """As in "Before you close the box, put the key in it.", where both steps follow the mark."""
    breaks = _clause_breaks(tail)
    if len(breaks) != 1 or tail[0].tag is not Tag.VERB:
        raise _unclear(mark)
    [comma] = breaks
    true_stages = {1: 2, 2: 1} if mark.tag is Tag.BEFORE else {}
    return [*head, _THEN, *tail[:comma], _THEN, *tail[comma + 1 :]], true_stages


def _clause_breaks(chunks: list[Chunk]) -> list[int]:
    """The index of each comma that a verb follows."""
    return [
        index
        for index, chunk in enumerate(chunks[:-1])
        if chunk.text == "," and chunks[index + 1].tag is Tag.VERB
    ]


def _without_outer_commas(chunks: list[Chunk]) -> list[Chunk]:
    words = [index for index, chunk in enumerate(chunks) if chunk.tag is not Tag.COMMA]
    return chunks[words[0] : words[-1] + 1] if words else []


def _unclear(mark: Chunk) -> RefusalError:
    return RefusalError(f"I cannot tell what '{mark.text}' joins. Give the steps in order, with 'then'.")


def _is_event(tail: list[Chunk]) -> bool:
    """As in "after lunch" and "before it closes", which name no step."""
    if len(tail) == 1 and (mention := tail[0].mention):
        return mention.text.isalpha() and mention.quantity == "the"
    return starts_with(tail, Tag.THING, Tag.STATE)
