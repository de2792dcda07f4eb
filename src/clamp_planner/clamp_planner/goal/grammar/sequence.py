"""Rewrites "before" and "after" as "then", where it is plain what each of them joins."""

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar.chunks import Chunk
from clamp_planner.goal.grammar.english import Tag

_THEN = Chunk(Tag.THEN, "then")
_FULL_STOPS = (".", ";", "!")


def with_then(chunks: list[Chunk]) -> tuple[list[Chunk], dict[int, int]]:
    """The chunks in the order spoken, and the true stage of each stage that is spoken out of turn."""
    marks = [index for index, chunk in enumerate(chunks) if chunk.tag in (Tag.BEFORE, Tag.AFTER)]
    if not marks:
        return chunks, {}
    head, mark, tail = chunks[: marks[0]], chunks[marks[0]], chunks[marks[0] + 1 :]
    unclear = RefusalError(f"I cannot tell what '{mark.text}' joins. Give the steps in order, with 'then'.")
    if len(marks) > 1 or any(chunk.tag in (Tag.THEN, Tag.FIRST, Tag.IN_ORDER) for chunk in chunks):
        raise unclear
    head = head[:-1] if head and head[-1].text == "but" else head
    while tail and (tail[-1].tag is Tag.COMMA or tail[0].tag is Tag.COMMA):
        tail = tail[:-1] if tail[-1].tag is Tag.COMMA else tail[1:]
    if _is_event(tail):
        raise RefusalError(
            f"I cannot wait for '{' '.join(chunk.text for chunk in tail)}'. "
            "Give the steps that I am to do, in order, with 'then'."
        )
    breaks = [i for i, chunk in enumerate(tail[:-1]) if chunk.text == "," and tail[i + 1].tag is Tag.VERB]
    has_head = any(chunk.tag is Tag.THING for chunk in head)
    if mark.text not in ("before that", "but first") and (
        not has_head or head[-1].text in (*_FULL_STOPS, "and")
    ):
        # "Before you close the box, put the key in it."
        if len(breaks) != 1 or tail[0].tag is not Tag.VERB:
            raise unclear
        joined = [*head, _THEN, *tail[: breaks[0]], _THEN, *tail[breaks[0] + 1 :]]
        return joined, {1: 2, 2: 1} if mark.tag is Tag.BEFORE else {}
    sentences = any(chunk.text in _FULL_STOPS for chunk in (*head[:-1], *tail))
    if breaks or not tail or not has_head or (sentences and mark.tag is Tag.AFTER):
        raise unclear
    return [*head, _THEN, *tail], {0: 1, 1: 0} if mark.tag is Tag.AFTER else {}


def _is_event(tail: list[Chunk]) -> bool:
    """As in "after lunch" and "before it closes", which name no step."""
    if len(tail) == 1 and (mention := tail[0].mention):
        return mention.text.isalpha() and mention.quantity == "the"
    return [chunk.tag for chunk in tail[:2]] == [Tag.THING, Tag.STATE]
