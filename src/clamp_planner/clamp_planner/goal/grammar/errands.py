"""Commands that name no destination, since it depends on how things stand: empty, swap, put away and such."""

import re

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.chunks import chunks_of
from clamp_planner.goal.grammar.clause import Clause
from clamp_planner.goal.grammar.english import Tag
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.parsed_clause import Errand, ParsedClause
from clamp_planner.goal.grammar.vocabulary import Vocabulary

_UNDO = re.compile(
    r"((please|now|no|oops),? )*undo( that| it| this| the last (task|command|request))?(,? please)?[.!]*"
)
_AGAIN = re.compile(
    r"((ok|okay|and|now|next|then|(do the )?same (for|with)),? )+(?P<after>.+?)( next)?[.!]*"
    r"|(?P<before>.+ (too|as well))[.!]*"
)


def follow_up(instruction: str, vocabulary: Vocabulary) -> ParsedClause | None:
    """For "undo that", "now the lemon" and "the lemon too", which only the last task gives a meaning."""
    text = " ".join(instruction.lower().split())
    if _UNDO.fullmatch(text):
        return ParsedClause(text, [], stage=0, errand="undo")
    if again := _AGAIN.fullmatch(text):
        chunks = chunks_of(again["after"] or again["before"], vocabulary)
        things = [chunk.mention for chunk in chunks if chunk.mention]
        if things and all(chunk.tag in (Tag.THING, Tag.AND, Tag.COMMA, Tag.TOO) for chunk in chunks):
            return ParsedClause(text, things, stage=0, errand="again", carries=True)
    return None


def reread_emptying(clause: Clause, vocabulary: Vocabulary) -> None:
    """Turns "empty the jar" into "take everything from the jar", unless the domain has that verb."""
    if clause.verb not in english.EMPTYING or vocabulary.has_own_verb(clause.verb) or clause.state:
        return
    is_casual = clause.verb in ("dump", "tip")
    # "Empty the jar on the tray" may say where the jar is.
    has_clear_place = all(place.directional or is_casual for place in clause.places)
    if clause.particle not in ("", "out", "off") or not has_clear_place or (is_casual and not clause.places):
        raise RefusalError(f"I cannot tell what '{clause.text}' asks for. Use 'into' or 'onto'.")
    contents = []
    for vessel in clause.subjects:
        everything = Mention(f"everything in {vessel.text}", ["thing"], "all", located=[("from", vessel)])
        everything.excluded, vessel.excluded = vessel.excluded, []
        everything.or_vessel = is_casual
        contents.append(everything)
    clause.subjects = contents
    clause.verb = "put" if clause.places else "take"
    clause.particle = ""


def errand_of(clause: Clause, verb: str, vocabulary: Vocabulary) -> Errand | None:
    """Its places, if it has any, then say where the things are now."""
    has_destination = any(
        p.directional or not english.BINS.isdisjoint(p.mention.words) for p in clause.places
    )
    if clause.state or (has_destination and verb not in english.SWAPPING):
        return None
    if vocabulary.states(verb, clause.particle) or (
        verb not in english.PUTTING and vocabulary.has_own_verb(verb)
    ):
        return None
    if verb in english.SWAPPING:
        if [place.preposition for place in clause.places] == ["with"]:
            clause.subjects.append(clause.places.pop().mention)
        return None if clause.places or clause.particle else "swap"
    if verb == "discard" or (verb in english.DISCARDING and clause.particle in ("away", "out")):
        return "discard"
    says_where = any(place.preposition != "from" for place in clause.places) and not clause.particle_last
    if says_where:
        return None
    if verb == "tidy" and clause.particle in ("", "up", "away"):
        if [(subject.words, subject.excluded) for subject in clause.subjects] == [(("table",), [])]:
            clause.subjects.clear()
        return "tidy"
    if verb in ("put", "place", "set", "move", "pack", "stow") and clause.particle in ("away", "back"):
        return "back" if clause.particle == "back" else None if verb == "move" else "away"
    is_put_down = verb in ("put", "place", "set", "lay") and clause.particle == "down"
    return "down" if is_put_down and not vocabulary.states("put", "down") else None
