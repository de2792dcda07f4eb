"""Groups chunks into clauses: who should end up where, or in what state."""

from __future__ import annotations

from dataclasses import replace
from itertools import pairwise

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.chunks import Chunk
from clamp_planner.goal.grammar.clause import Clause, Place, TwoReadingsError
from clamp_planner.goal.grammar.english import Tag
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.segments import ClauseSplitter
from clamp_planner.goal.grammar.sequence import with_then
from clamp_planner.goal.grammar.words import singular


def clauses_of(chunks: list[Chunk]) -> list[Clause]:
    """The clauses of an instruction whose prohibitions have been taken out, each with its stage."""
    chunks, true_stages = with_then(chunks)
    segments = ClauseSplitter([chunk for chunk in chunks if chunk.tag is not Tag.IN_ORDER]).segments()
    clauses = _joined(segments)
    if not clauses:
        raise RefusalError("The instruction asks for nothing. Say what should end up where.")
    _repeat_places(clauses)
    for clause in clauses:
        _require_complete(clause)
        _require_list(clause)
        open_places = [place.mention for place in clause.places if place.takes_exceptions]
        for mention in (*clause.subjects, *open_places):
            mention.excluded += clause.excluded
        clause.stage = true_stages.get(clause.stage, clause.stage)
    if len({clause.stage for clause in clauses}) > 1:
        return clauses
    tags = {chunk.tag for chunk in chunks}
    if Tag.IN_ORDER in tags:
        return _one_subject_a_stage(clauses)
    if Tag.FIRST in tags:
        clauses[0].stage -= 1
    return clauses


def _one_subject_a_stage(clauses: list[Clause]) -> list[Clause]:
    """For "in that order"."""
    single = [replace(clause, subjects=[subject]) for clause in clauses for subject in clause.subjects]
    if len(single) < 2:
        raise RefusalError("I cannot tell what is to be in order. Name each thing in turn.")
    return [replace(clause, stage=stage) for stage, clause in enumerate(single)]


def _require_complete(clause: Clause) -> None:
    # A verb and a place alone may be "switch on the fan", which only the domain can tell.
    has_subject = clause.subjects or (clause.verb and not clause.verb_implied and len(clause.places) == 1)
    has_subject = has_subject or clause.verb == "tidy"
    has_task = clause.verb or clause.places or clause.state or clause.particle
    if not (has_subject and has_task):
        raise _nothing_to_do(clause)


def _nothing_to_do(clause: Clause) -> RefusalError:
    return RefusalError(f"I cannot tell what to do with '{clause.text}'. Say what should end up where.")


def _require_list(clause: Clause) -> None:
    """In "put the pen, the key in the jar" the speaker may have changed their mind."""
    if len(clause.subjects) == 2 and not any(joiner.tag is Tag.AND for joiner in clause.joiners):
        first, second = clause.subjects
        raise TwoReadingsError(
            f"I cannot tell whether '{second.text}' adds to '{first.text}' or corrects it. "
            "Join them with 'and', or name one."
        )


def link_ones(clauses: list[Clause]) -> None:
    """In "the red pen in the jar and the blue one on the tray", one repeats the noun in the same role."""
    subject_nouns: list[str] = []
    earlier_place_nouns: list[str] = []
    for clause in clauses:
        for subject in clause.subjects:
            subject_nouns = _link_one(subject, subject_nouns)
        place_nouns: list[str] = []
        for place in clause.places:
            place_nouns = _link_one(place.mention, place_nouns or earlier_place_nouns + subject_nouns)
        earlier_place_nouns = place_nouns or earlier_place_nouns
        excepted_nouns = list(subject_nouns)
        if any(place.takes_exceptions for place in clause.places):
            excepted_nouns += place_nouns
        for exception in clause.excluded:
            _link_one(exception, excepted_nouns)


def _link_one(mention: Mention, antecedents: list[str]) -> list[str]:
    """Lets a "one" stand for the antecedents. Returns the nouns that a later "one" would repeat."""
    if not mention.words:
        return antecedents
    nouns = [singular(word) for word in mention.words if not word.isdigit()][-1:]
    if nouns == ["one"]:
        mention.stands_for = antecedents
        nouns = antecedents
    return [noun for noun in nouns if noun not in english.ONLY_COLORS]


def _joined(segments: list[Clause]) -> list[Clause]:
    """Puts together the segments that belong to one clause. A "|" in the examples marks where they meet."""
    clauses: list[Clause] = []
    for index, segment in enumerate(segments):
        more_places = any(later.places for later in segments[index:])
        last = clauses[-1] if clauses else None
        if last is None:
            clauses.append(segment)
        elif _lists_more_subjects(last, segment):
            # "Put the pen | and the key in the box."
            _share_noun(last.subjects[-1], segment.subjects)
            _merge(last, segment)
        elif last.places and not (last.subjects or last.verb or segment.places):
            # "In the box, | put the key."
            last.verb = segment.verb
            last.place_first = True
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
    return clauses


def _lists_more_subjects(last: Clause, segment: Clause) -> bool:
    is_unfinished = bool(last.subjects) and not (last.places or last.state)
    starts_anew = segment.verb or segment.stage != last.stage or (last.particle and segment.particle)
    return is_unfinished and not starts_anew


def _repeat_places(clauses: list[Clause]) -> None:
    """In "put the pen in the jar, and the key too", or "then the key", the key also goes in the jar."""
    for earlier, clause in pairwise(clauses):
        repeats = clause.too or (clause.stage > earlier.stage and clause.verb_implied)
        if repeats and not (clause.places or clause.state) and clause.verb == earlier.verb:
            clause.places = earlier.places
            clause.place_implied = clause.verb_implied


def _merge(clause: Clause, segment: Clause) -> None:
    if clause.subjects and segment.subjects:
        if any(joiner.tag is Tag.COMMA and joiner.text != "," for joiner in segment.joiners):
            raise _nothing_to_do(clause)
        clause.joiners = segment.joiners
    clause.subjects += segment.subjects
    clause.places += segment.places
    clause.excluded += segment.excluded
    clause.particle = " ".join(filter(None, [clause.particle, segment.particle]))
    clause.state = segment.state
    clause.too = clause.too or segment.too


def _inherit(segment: Clause, last: Clause) -> None:
    if not segment.verb and not segment.state and (last.places or segment.particle):
        # "Put the pen in the box | and the key on the mat."
        segment.verb = last.verb
        segment.verb_implied = True
    elif segment.verb in english.PUTTING and segment.places and not segment.subjects and not last.places:
        # "Take the key | and put in the box."
        segment.subjects = list(last.subjects)


def _share_noun(first: Mention, following: list[Mention]) -> None:
    """In "the red and blue pens" the first is a pen too, and in "pens 1 and 2" the second is."""
    if not following or not first.tokens:
        return
    second = following[0]
    if first.tokens[-1].isdigit() and second.text.isdigit():
        nouns = [singular(noun) for noun in first.tokens[:-1]]
        first.tokens[:-1] = nouns
        second.tokens = [*nouns, second.text]
        return
    shares_determiner = first.determined and not second.determined
    lacks_noun = len(first.tokens) == 1 and len(second.tokens) > 1
    both_described = {*first.words, *second.words[:1]} <= english.COLORS | english.SELECTORS.keys()
    if shares_determiner and lacks_noun and both_described:
        first.tokens.append(second.tokens[-1])
        first.count = None
        second.quantity = first.quantity
        second.determined = True
