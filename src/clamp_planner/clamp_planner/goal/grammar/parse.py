"""Step one of reading a goal: which predicates the clauses ask for. It uses no scene and no model."""

from dataclasses import replace
from typing import Literal

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.chunks import chunks_of, unreadable
from clamp_planner.goal.grammar.clause import Clause, Place, TwoReadingsError
from clamp_planner.goal.grammar.clauses import clauses_of, link_ones
from clamp_planner.goal.grammar.english import Tag
from clamp_planner.goal.grammar.errands import errand_of, follow_up, reread_emptying
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.parsed_clause import ParsedClause
from clamp_planner.goal.grammar.placement import not_a_task, read_filling, read_placement
from clamp_planner.goal.grammar.prohibitions import split_prohibitions
from clamp_planner.goal.grammar.vocabulary import UnaryState, Vocabulary
from clamp_planner.goal.grammar.words import singular, stem

_MAX_CLAUSES = 60


class Parser:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def parse(self, instruction: str) -> list[ParsedClause]:
        """The clauses in the order spoken. Raises `RefusalError` if any word cannot be accounted for."""
        if clause := follow_up(instruction, self._vocabulary):
            return [clause]
        spoken = chunks_of(instruction, self._vocabulary)
        words = [chunk for chunk in spoken if chunk.tag is not Tag.COMMA]
        if words and words[-1].tag in (Tag.AND, Tag.ENSURE):
            raise unreadable(words[-1])
        chunks, forbidden = split_prohibitions(spoken)
        clauses = sorted([*clauses_of(chunks), *forbidden], key=lambda clause: clause.position)
        link_ones(clauses)
        if len(clauses) > _MAX_CLAUSES:
            raise RefusalError(f"The instruction has more than {_MAX_CLAUSES} clauses. Split the task.")
        return [
            self._prohibition(clause) if clause.forbidden else self._request(clause) for clause in clauses
        ]

    def _prohibition(self, clause: Clause) -> ParsedClause:
        verb = _base_form(clause.verb)
        # A prohibition is a rule for every step, but "don't leave it there" asks for a change.
        if verb in english.KEEPING or verb == "have":
            raise RefusalError(f"I cannot act on 'not {clause.text}'. Say how it should end up instead.")
        goes_somewhere = any(place.directional for place in clause.places)
        if verb in english.TOUCHING | english.MOVING and not goes_somewhere and clause.particle != "down":
            _sort_places(clause, acts_in_place=True)
            contact: Literal["touch", "move"] = "touch" if verb in english.TOUCHING else "move"
            return ParsedClause(clause.text, clause.subjects, stage=0, forbidden=True, contact=contact)
        outcome = self._request(clause)
        if outcome.errand or outcome.needs_sequel:
            raise RefusalError(
                f"I cannot tell what 'not {outcome.text}' forbids. Say what must not be moved."
            )
        return ParsedClause(
            outcome.text,
            outcome.subjects,
            stage=0,
            target=outcome.target,
            senses=outcome.senses,
            states=outcome.states,
            forbidden=True,
        )

    def _request(self, clause: Clause) -> ParsedClause:
        # Messages quote the clause as it was before any of its words were reread.
        text = clause.text
        self._reread_particle(clause)
        reread_emptying(clause, self._vocabulary)
        verb = _base_form(clause.verb)
        parsed = ParsedClause(text, clause.subjects, clause.stage, keeps=verb in english.KEEPING)
        if errand := errand_of(clause, verb, self._vocabulary):
            _sort_places(clause, acts_in_place=True)
            return replace(parsed, errand=errand, carries=True)
        _reread_contents(clause, verb)
        for subject in clause.subjects:
            subject.more = subject.more or verb == "add"
        destination = _sort_places(clause, self._acts_in_place(clause, verb))
        if destination is None:
            if verb in english.FETCHING and not clause.state and clause.particle in ("", "out", "off", "up"):
                parsed.needs_sequel = True
            else:
                parsed.states = self._states(clause, verb)
        elif destination.preposition == "with" and verb in english.FILLING:
            read_filling(parsed, clause, verb, destination, self._vocabulary)
        else:
            read_placement(parsed, clause, verb, destination, self._vocabulary)
        if not (parsed.senses or parsed.states or parsed.needs_sequel):
            raise not_a_task(text, self._vocabulary.domain)
        for subject in parsed.subjects:
            _require_count(subject)
        picks_up = verb in english.HOLDING and bool(parsed.states)
        parsed.carries = parsed.places or parsed.needs_sequel or picks_up
        parsed.has_source = parsed.carries and _has_source(parsed, verb, clause.particle)
        return parsed

    def _acts_in_place(self, clause: Clause, verb: str) -> bool:
        """Whether the clause needs no destination, as "open the jar on the tray" needs none."""
        if clause.state or clause.particle_last or verb in english.HOLDING | english.FETCHING:
            return True
        return verb not in english.PUTTING and bool(self._vocabulary.states(verb, clause.particle))

    def _reread_particle(self, clause: Clause) -> None:
        """In "plug in the fan" the fan is no place; in "stick on the tray" there is no verb."""
        if clause.subjects or len(clause.places) != 1:
            return
        [place] = clause.places
        particle = "off" if place.preposition == "from" else place.preposition
        if particle in english.PARTICLES and self._vocabulary.states(clause.verb, particle):
            clause.particle = particle
            clause.subjects = [place.mention]
            clause.places = []
        elif clause.verb in ("put", "place", "move") or not self._vocabulary.knows_verb(clause.verb):
            raise RefusalError(f"'{clause.text}' does not say what to move. Name the thing.")
        else:
            clause.subjects = [Mention(clause.verb, [clause.verb])]
            clause.verb = ""

    def _states(self, clause: Clause, verb: str) -> list[UnaryState]:
        """The states that a clause with no destination asks for. There are none if it is no task here."""
        if clause.state:
            takes_state = not verb or verb in english.CAUSING
            return self._vocabulary.states(clause.state) if takes_state else []
        if states := self._named_states(verb, clause.particle):
            # Where `fixed` only tells what cannot be carried, "fix the drawer" is no task.
            can_change = any(state.predicate in self._vocabulary.domain.changing for state in states)
            return states if can_change else []
        if verb in english.PUTTING or not verb:
            raise RefusalError(f"'{clause.text}' does not say where to. Add the place.")
        return []

    def _named_states(self, verb: str, particle: str) -> list[UnaryState]:
        """The states that the domain knows by these words, or by others that mean the same."""
        spellings = [(verb, particle)]
        if verb in english.HOLDING and particle in ("", "up"):
            spellings = [
                ("hold", ""),
                (verb, particle),
                ("pick", "up"),
                ("pick", ""),
                ("pickup", ""),
                ("grasp", ""),
            ]
        elif particle in ("on", "off") and verb in ("", *english.CAUSING):
            spellings += [("turn", particle), ("switch", particle), ("", particle)]
        elif particle == "up" and verb not in english.PUTTING:
            spellings.append((verb, ""))
        elif particle == "down" and verb in ("set", "lay", "place"):
            spellings.append(("put", "down"))
        for spelling in spellings:
            if states := self._vocabulary.states(*spelling):
                return states
        return []


def _reread_contents(clause: Clause, verb: str) -> None:
    """In "put a jar with a pen on the tray", the pen is in the jar."""
    prepositions = [place.preposition for place in clause.places]
    if verb in english.PUTTING and len(prepositions) > 1 and prepositions[0] == "with" and clause.subjects:
        clause.subjects[-1].holding.append(clause.places.pop(0).mention)


def _sort_places(clause: Clause, acts_in_place: bool) -> Place | None:
    """Returns the destination, if there is one. The other places are noted as where the subjects are now."""
    places = [place for place in clause.places if place.preposition != "from"]
    destination = None
    if places and (places[-1].directional or not acts_in_place):
        destination = places[-1]
    # In "put everything in the jar on the tray" the first place can only say which things are meant.
    is_everything = len(places) == 2 and clause.subjects[-1].tokens == ["thing"]
    # In "on the shelf by the door" and "into the jar on the tray", the second place says which is meant.
    if len(places) == 2 and not is_everything and _is_landmark(places[0], places[1], acts_in_place):
        destination, landmark = places
        destination.mention.located.append((landmark.preposition, landmark.mention))
        clause.places = [place for place in clause.places if place is not landmark]
        places = [destination]
    has_one_destination = destination is not None and (destination.directional or is_everything)
    if len(places) > 1 and (not has_one_destination or any(place.directional for place in places[:-1])):
        raise RefusalError(
            f"'{clause.text}' names more than one place. Use 'from' or 'that is on', or two clauses."
        )
    for place in clause.places:
        if place is destination:
            continue
        described = clause.subjects if place.preposition == "from" else clause.subjects[-1:]
        for subject in described:
            subject.located.append((place.preposition, place.mention))
    return destination


def _is_landmark(first: Place, second: Place, acts_in_place: bool) -> bool:
    may_describe = not second.directional and second.preposition != "with"
    return may_describe and first.preposition != "with" and (first.directional or not acts_in_place)


def _has_source(parsed: ParsedClause, verb: str, particle: str) -> bool:
    """Whether the words tell the subjects to leave the place where they are."""
    if verb in english.REMOVING or (
        verb in english.FETCHING | english.LIFTING and particle in ("out", "off")
    ):
        return True
    prepositions = {preposition for subject in parsed.subjects for preposition, _ in subject.located}
    # "Move the pen that is in the jar" asks it to leave, but "open the jar that is on the tray" does not.
    return "from" in prepositions or (parsed.moves and bool(prepositions))


def _require_count(subject: Mention) -> None:
    """The phrase "any pen" is one pen, but "any pens" and "any pen that is on the tray" may be all."""
    if not subject.free_choice or subject.quantity != "any":
        return
    noun = subject.tokens[-1]
    if subject.located or singular(noun) != noun or noun in english.COLLECTIVES:
        raise TwoReadingsError(f"'{subject.text}' may mean one or all. Say 'one' or 'all'.")


def _base_form(verb: str) -> str:
    """Turns "moving" into "move". A verb that is in no word list stays as it is."""
    general = english.PUTTING | english.MOVING | english.TOUCHING | english.FILLING.keys()
    if verb in general:
        return verb
    root = stem(verb)
    return min((base for base in general if stem(base) == root), default=verb)
