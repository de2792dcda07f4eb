"""Step one of reading a goal: which predicates the clauses ask for. It uses no scene and no model."""

from dataclasses import dataclass, field
from typing import Literal

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.chunks import chunk, unreadable
from clamp_planner.goal.grammar.clauses import clauses_of, link_ones
from clamp_planner.goal.grammar.english import Tag
from clamp_planner.goal.grammar.mention import Mention
from clamp_planner.goal.grammar.prohibitions import split_prohibitions
from clamp_planner.goal.grammar.segments import Clause, Place
from clamp_planner.goal.grammar.vocabulary import Sense, UnaryState, Vocabulary
from clamp_planner.goal.grammar.words import singular, stem

_MAX_CLAUSES = 60


@dataclass
class ParsedClause:
    """Either the subjects stand in one of `senses` to the target, or they are in all of `states`."""

    text: str
    subjects: list[Mention]
    stage: int
    target: Mention | None = None
    senses: list[Sense] = field(default_factory=list)
    states: list[UnaryState] = field(default_factory=list)
    needs_sequel: bool = False
    """As for "take the key out": it is no goal until a later clause says where the key goes."""
    one_subject: bool = False
    """To "stack" several things on one may mean a tower, in no stated order."""
    may_describe: bool = False
    """The place might be where the subjects are now, as in "throw out the pens in the jar"."""
    may_preserve: bool = False
    """As in "leave the pens in the jar", which may mean only those already there."""
    places: bool = False
    """It says where the subjects go, even if by a state such as `on-table`."""
    moves: bool = False
    """It tells the robot to move the subjects, as "put" does and "make sure" does not."""
    goes_to: bool = False
    """Its preposition is "to", which does not say in or on."""
    place_implied: bool = False
    """Its place is taken from the clause before."""
    inner_place: Mention | None = None
    """The jar of "put everything in the jar on the tray"."""
    keeps: bool = False
    forbidden: bool = False
    contact: Literal["", "touch", "move"] = ""
    """What must not be done to the subjects, in place of a relation or a state."""


class Parser:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def parse(self, instruction: str) -> list[ParsedClause]:
        spoken = chunk(instruction, self._vocabulary)
        words = [found for found in spoken if found.tag is not Tag.COMMA]
        if words and words[-1].tag in (Tag.AND, Tag.ENSURE):
            raise unreadable(words[-1])
        chunks, forbidden = split_prohibitions(spoken)
        clauses = sorted([*clauses_of(chunks), *forbidden], key=lambda clause: clause.position)
        link_ones(clauses)
        if len(clauses) > _MAX_CLAUSES:
            raise RefusalError(f"The instruction has more than {_MAX_CLAUSES} clauses. Split the task.")
        return [self._prohibition(clause) if clause.forbidden else self._wish(clause) for clause in clauses]

    def _prohibition(self, clause: Clause) -> ParsedClause:
        verb = _base_form(clause.verb)
        # A prohibition is a rule for every step, but "don't leave it there" asks for a change.
        if verb in english.KEEPING or verb == "have":
            raise RefusalError(f"I cannot act on 'not {clause.text}'. Say how it should end up instead.")
        goes_somewhere = any(place.directional for place in clause.places)
        if verb in english.TOUCHING | english.MOVING and not goes_somewhere and clause.particle != "down":
            self._destination(clause, acts_in_place=True)
            contact: Literal["touch", "move"] = "touch" if verb in english.TOUCHING else "move"
            return ParsedClause(clause.text, clause.subjects, 0, forbidden=True, contact=contact)
        wish = self._wish(clause)
        return ParsedClause(
            wish.text, wish.subjects, 0, wish.target, wish.senses, wish.states, forbidden=True
        )

    def _wish(self, clause: Clause) -> ParsedClause:
        wish = ParsedClause(clause.text, clause.subjects, clause.stage)
        self._reread_particle(clause)
        wish.subjects = clause.subjects
        verb = _base_form(clause.verb)
        wish.keeps = verb in english.KEEPING
        acts_in_place = verb in english.HOLDING | english.FETCHING or (
            verb not in english.PUTTING and self._vocabulary.states(verb, clause.particle)
        )
        destination = self._destination(clause, bool(acts_in_place or clause.state or clause.particle_last))
        if destination is None:
            wish.needs_sequel = verb in english.FETCHING and not clause.state
            wish.states = [] if wish.needs_sequel else self._states(clause, verb)
        elif destination.preposition == "with" and verb in english.FILLING:
            if len(clause.subjects) > 1:
                raise RefusalError(f"I cannot share things out as in '{wish.text}'. Say what goes where.")
            if clause.state or clause.particle not in ("", "up"):
                raise self._not_a_task(wish.text)
            wish.subjects, wish.target = [destination.mention], clause.subjects[0]
            wish.places = wish.moves = True
            wish.senses = self._vocabulary.relations(english.FILLING[verb])
        else:
            self._placement(wish, clause, verb, destination)
        if not (wish.senses or wish.states or wish.needs_sequel):
            raise self._not_a_task(wish.text)
        for subject in wish.subjects:
            _require_count(subject)
        return wish

    def _reread_particle(self, clause: Clause) -> None:
        """In "plug in the fan" the fan is no place; in "stick on the tray" there is no verb."""
        if clause.subjects or len(clause.places) != 1:
            return
        [place] = clause.places
        particle = "off" if place.preposition == "from" else place.preposition
        if particle in english.PARTICLES and self._vocabulary.states(clause.verb, particle):
            clause.particle, clause.subjects, clause.places = particle, [place.mention], []
        elif clause.verb in ("put", "place", "move") or not self._vocabulary.knows_verb(clause.verb):
            raise RefusalError(f"'{clause.text}' does not say what to move. Name the thing.")
        else:
            clause.verb, clause.subjects = "", [Mention(clause.verb, [clause.verb])]

    @staticmethod
    def _destination(clause: Clause, acts_in_place: bool) -> Place | None:
        """The other places say where the subjects are now."""
        places = [place for place in clause.places if place.preposition != "from"]
        last = places[-1] if places else None
        destination = last if last and (last.directional or not acts_in_place) else None
        everything = clause.subjects[-1].tokens == ["thing"] and len(places) == 2
        one_destination = destination and (destination.directional or everything)
        if len(places) > 1 and (not one_destination or any(place.directional for place in places[:-1])):
            raise RefusalError(
                f"'{clause.text}' names more than one place. Use 'from' or 'that is on', or two clauses."
            )
        for place in (place for place in clause.places if place is not destination):
            for subject in clause.subjects if place.preposition == "from" else clause.subjects[-1:]:
                subject.located.append((place.preposition, place.mention))
        return destination

    def _placement(self, wish: ParsedClause, clause: Clause, verb: str, destination: Place) -> None:
        vocabulary, preposition = self._vocabulary, destination.preposition
        by_place, by_verb = vocabulary.relations(preposition), vocabulary.relations_named_by(verb)
        plain = not verb or verb in english.PUTTING or (verb in english.LIFTING and destination.directional)
        if clause.state or clause.particle not in ("", "down", "back", "away", "up", "out"):
            raise self._not_a_task(wish.text)
        # Where something is loaded or washed is not where it should end up.
        if preposition == "at" and verb not in ("", "put", "place", "drop", "park", *english.CAUSING):
            raise self._not_a_task(wish.text)
        if destination.mention.quantity == "any" and any(subject.each for subject in clause.subjects):
            raise RefusalError(f"'{wish.text}' may mean one place or several. Name the place.")
        if not destination.directional:
            _note_other_readings(wish, clause, verb, destination)
        wish.one_subject = verb == "stack" or (verb == "pile" and preposition == "on")
        wish.places = True
        wish.moves = verb not in ("", "have", *english.KEEPING)
        wish.goes_to = preposition == "to" and plain and verb != "stack"
        wish.place_implied = clause.place_implied
        if both := [sense for sense in by_verb if sense in by_place]:
            wish.senses = both if preposition != "to" or not plain else by_place
        elif by_verb and not plain and preposition in ("to", "with", "in", "on"):
            wish.senses = [sense for sense in by_verb if sense not in vocabulary.relations("to")]
        elif plain:
            wish.senses = by_place or (
                by_verb if preposition in ("in", "to") and verb not in ("put", "move") else []
            )
        else:
            raise self._not_a_task(wish.text)
        wish.target = destination.mention
        # `on-table` has the place in its name.
        if destination.mention.quantity == "the" and not destination.mention.located:
            for meaning in ("on", "in") if preposition == "to" else (preposition,):
                wish.states = wish.states or vocabulary.states(meaning, *destination.mention.words)
            if wish.states:
                wish.target, wish.senses = None, []

    def _states(self, clause: Clause, verb: str) -> list[UnaryState]:
        if clause.state:
            return self._vocabulary.states(clause.state) if not verb or verb in english.CAUSING else []
        if states := self._named_states(verb, clause.particle):
            # Where `fixed` only tells what cannot be carried, "fix the drawer" is no task.
            return (
                states if any(state.predicate in self._vocabulary.domain.changing for state in states) else []
            )
        if verb in english.PUTTING or not verb:
            raise RefusalError(f"'{clause.text}' does not say where to. Add the place.")
        return []

    def _named_states(self, verb: str, particle: str) -> list[UnaryState]:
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
        return next((states for spelling in spellings if (states := self._vocabulary.states(*spelling))), [])

    def _not_a_task(self, text: str) -> RefusalError:
        domain = self._vocabulary.domain
        changed = dict.fromkeys(
            e.atom.predicate for action in domain.actions.values() for e in action.effects if e.adds
        )
        return RefusalError(
            f"'{text}' is not a task for the domain '{domain.name}', "
            f"whose actions bring about: {', '.join(changed)}. Say which of these should hold, and of what."
        )


def _note_other_readings(wish: ParsedClause, clause: Clause, verb: str, place: Place) -> None:
    """Unlike "into" and "onto", "in" and "on" may say where a thing is now."""
    discards = verb == "discard" or (verb in english.DISCARDING and clause.particle in ("away", "out"))
    clears = verb == "tidy" or (clause.particle in ("up", "out") and verb not in (*english.PLACING, "hang"))
    if (discards or clears) and english.BINS.isdisjoint(place.mention.words):
        raise RefusalError(
            f"'{wish.text}' may say where things are now, not where they go. Use 'into' or 'onto'."
        )
    may_lack_place = verb in english.PUTTING - english.PLACING
    wish.may_describe = may_lack_place or clause.particle in ("away", "out", "up")
    wish.may_preserve = verb in english.KEEPING
    others = [other for other in clause.places if other is not place and other.preposition != "from"]
    wish.inner_place = others[0].mention if others else None


def _require_count(subject: Mention) -> None:
    """The phrase "any pen" is one pen, but "any pens" and "any pen that is on the tray" may be all."""
    if not subject.free_choice or subject.quantity != "any":
        return
    noun = subject.tokens[-1]
    if subject.located or singular(noun) != noun or noun in english.COLLECTIVES:
        raise RefusalError(f"'{subject.text}' may mean one or all. Say 'one' or 'all'.")


def _base_form(verb: str) -> str:
    general = english.PUTTING | english.MOVING | english.TOUCHING | english.FILLING.keys()
    return (
        verb if verb in general else min((base for base in general if stem(base) == stem(verb)), default=verb)
    )
