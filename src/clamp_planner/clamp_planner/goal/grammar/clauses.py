"""Groups chunks into clauses: who should end up where, or in what state."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.chunks import Chunk
from clamp_planner.goal.grammar.english import Tag
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.segments import Clause, ClauseSplitter, Place
from clamp_planner.goal.grammar.sequence import with_then
from clamp_planner.goal.grammar.words import singular
from clamp_planner.goal.spatial import SELECTORS


def clauses_of(chunks: list[Chunk]) -> list[Clause]:
    """For the chunks of an instruction with its prohibitions taken out."""
    chunks, stages = with_then(chunks)
    clauses = _joined(ClauseSplitter([c for c in chunks if c.tag is not Tag.IN_ORDER]).segments())
    if not clauses:
        raise RefusalError("The instruction asks for nothing. Say what should end up where.")
    for clause in clauses:
        # A verb and a place alone may be "switch on the fan", which only the domain can tell.
        has_subject = clause.subjects or (clause.verb and not clause.verb_implied and len(clause.places) == 1)
        if not has_subject or not (clause.verb or clause.places or clause.state or clause.particle):
            raise RefusalError(
                f"I cannot tell what to do with '{clause.text}'. Say what should end up where."
            )
        _require_list(clause)
        open_places = [place.mention for place in clause.places if place.takes_exceptions]
        for mention in (*clause.subjects, *open_places):
            mention.excluded += clause.excluded
        clause.stage = stages.get(clause.stage, clause.stage)
    tags, staged = {chunk.tag for chunk in chunks}, len({clause.stage for clause in clauses}) > 1
    if Tag.IN_ORDER in tags and not staged:
        clauses = [replace(clause, subjects=[subject]) for clause in clauses for subject in clause.subjects]
        if len(clauses) < 2:
            raise RefusalError("I cannot tell what is to be in order. Name each thing in turn.")
        return [replace(clause, stage=stage) for stage, clause in enumerate(clauses)]
    if Tag.FIRST in tags and not staged:
        clauses[0].stage -= 1
    return clauses


def _require_list(clause: Clause) -> None:
    """In "put the pen, the key in the jar" the speaker may have changed their mind."""
    if len(clause.subjects) == 2 and not any(joiner.tag is Tag.AND for joiner in clause.joiners):
        first, second = clause.subjects
        raise RefusalError(
            f"I cannot tell whether '{second.text}' adds to '{first.text}' or corrects it. "
            "Join them with 'and', or name one."
        )


def link_ones(clauses: list[Clause]) -> None:
    """In "the red pen in the jar and the blue one on the tray", one repeats the noun in the same role."""
    subject: list[str] = []
    earlier_place: list[str] = []
    for clause in clauses:
        for mention in clause.subjects:
            subject = _nouns(mention, subject)
        place: list[str] = []
        for mention in (p.mention for p in clause.places):
            place = _nouns(mention, place or [*earlier_place, *subject])
        earlier_place = place or earlier_place
        chosen_place = any(p.takes_exceptions for p in clause.places)
        for mention in clause.excluded:
            _nouns(mention, [*subject, *(place if chosen_place else [])])


def _nouns(mention: Mention, antecedents: list[str]) -> list[str]:
    nouns = [singular(word) for word in mention.words if not word.isdigit()][-1:]
    if nouns == ["one"]:
        mention.stands_for = nouns = antecedents
    return (
        [noun for noun in nouns if noun not in english.COLORS - english.ALSO_A_NOUN]
        if mention.words
        else antecedents
    )


def _joined(segments: list[Clause]) -> list[Clause]:
    clauses: list[Clause] = []
    for index, segment in enumerate(segments):
        more_places = any(later.places for later in segments[index:])
        last = clauses[-1] if clauses else None
        if last is None:
            clauses.append(segment)
        elif (
            last.subjects and not (last.places or last.state or segment.verb) and last.stage == segment.stage
        ) and not (last.particle and segment.particle):
            # "Put the pen | and the key in the box."
            _share_noun(last.subjects[-1], segment.subjects)
            _merge(last, segment)
        elif last.places and not (last.subjects or last.verb or segment.places):
            # "In the box, | put the key."
            last.verb, last.place_first = segment.verb, True
            _merge(last, segment)
        elif last.place_first and not (segment.verb or segment.places or segment.state or more_places):
            # "In the box, put the key | and the pen."
            _merge(last, segment)
        elif [p.preposition for p in last.places] == ["with"] and not (segment.verb or more_places):
            # "Fill the jar with the beans | and the peas."
            if segment.state or segment.particle or not segment.subjects:
                raise RefusalError(f"I cannot tell what to do with '{segment.text}'. Give it a verb.")
            places = [Place("with", segment.subjects[0])]
            clauses.append(replace(last, places=places, stage=segment.stage, excluded=segment.excluded))
        elif last.verb and not (last.subjects or last.places) and segment.verb:
            # "Pick up | and move the key ..."
            last.subjects = segment.subjects
            clauses.append(segment)
        else:
            _inherit(segment, last)
            clauses.append(segment)
    for earlier, clause in pairwise(clauses):
        # "Put the pen in the jar, | and the key too", or "then the key".
        repeats = clause.too or (clause.stage > earlier.stage and clause.verb_implied)
        if repeats and not (clause.places or clause.state) and clause.verb == earlier.verb:
            clause.places = earlier.places
            clause.place_implied = clause.verb_implied
    return clauses


def _merge(clause: Clause, segment: Clause) -> None:
    if clause.subjects and segment.subjects:
        if any(joiner.tag is Tag.COMMA and joiner.text != "," for joiner in segment.joiners):
            raise RefusalError(
                f"I cannot tell what to do with '{clause.text}'. Say what should end up where."
            )
        clause.joiners = segment.joiners
    clause.subjects += segment.subjects
    clause.places += segment.places
    clause.excluded += segment.excluded
    clause.particle = " ".join(filter(None, [clause.particle, segment.particle]))
    clause.state, clause.too = segment.state, clause.too or segment.too


def _inherit(segment: Clause, last: Clause) -> None:
    if not segment.verb and not segment.state and (last.places or segment.particle):
        # "Put the pen in the box | and the key on the mat."
        segment.verb, segment.verb_implied = last.verb, True
    elif segment.verb in english.PUTTING and segment.places and not segment.subjects and not last.places:
        # "Take the key | and put in the box."
        segment.subjects = list(last.subjects)


def _share_noun(first: Mention, following: list[Mention]) -> None:
    """In "the red and blue pens" the first is a pen too, and in "pens 1 and 2" the second is."""
    if not following or not first.tokens:
        return
    second = following[0]
    described = {*first.words, *second.words[:1]} <= english.COLORS | SELECTORS.keys()
    if first.tokens[-1].isdigit() and second.text.isdigit():
        first.tokens[:-1] = map(singular, first.tokens[:-1])
        second.tokens = [*first.tokens[:-1], second.text]
    elif (
        first.determined
        and not second.determined
        and len(first.tokens) == 1 < len(second.tokens)
        and described
    ):
        first.tokens.append(second.tokens[-1])
        second.quantity, second.determined, first.count = first.quantity, True, None
