"""Step one of reading a goal: which predicates the clauses ask for. It uses no scene and no model."""

from dataclasses import dataclass, field
from typing import Literal

from clamp_core.errors import RefusalError
from clamp_planner.goal import english
from clamp_planner.goal.chunks import Mention, chunk
from clamp_planner.goal.clauses import Clause, Place, clauses_of, link_ones
from clamp_planner.goal.prohibitions import split_prohibitions
from clamp_planner.goal.vocabulary import Sense, State, Vocabulary
from clamp_planner.goal.words import stem

_MAX_CLAUSES = 60


@dataclass
class Wish:
    """Either the subjects stand in one of `senses` to the target, or they are in all of `states`."""

    text: str
    subjects: list[Mention]
    stage: int
    target: Mention | None = None
    senses: list[Sense] = field(default_factory=list)
    states: list[State] = field(default_factory=list)
    needs_sequel: bool = False
    """As for "take the key out": it is no goal until a later clause says where the key goes."""
    one_subject: bool = False
    """To "stack" several things on one may mean a tower, in no stated order."""
    may_describe: bool = False
    """The place might be where the subjects are now, as in "throw out the pens in the jar"."""
    may_preserve: bool = False
    """As in "leave the pens in the jar", which may mean only those already there."""
    keeps: bool = False
    forbidden: bool = False
    contact: Literal["", "touch", "move"] = ""
    """What must not be done to the subjects, in place of a relation or a state."""


class Parser:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary

    def parse(self, instruction: str) -> list[Wish]:
        chunks, forbidden = split_prohibitions(chunk(instruction, self._vocabulary))
        clauses = sorted([*clauses_of(chunks), *forbidden], key=lambda clause: clause.position)
        link_ones(clauses)
        if len(clauses) > _MAX_CLAUSES:
            raise RefusalError(f"The instruction has more than {_MAX_CLAUSES} clauses. Split the task.")
        return [self._prohibition(clause) if clause.forbidden else self._wish(clause) for clause in clauses]

    def _prohibition(self, clause: Clause) -> Wish:
        verb = _base_form(clause.verb)
        goes_somewhere = any(place.directional for place in clause.places)
        if verb in english.TOUCHING | english.MOVING and not goes_somewhere and clause.particle != "down":
            self._destination(clause, acts_in_place=True)
            contact: Literal["touch", "move"] = "touch" if verb in english.TOUCHING else "move"
            return Wish(clause.text, clause.subjects, 0, forbidden=True, contact=contact)
        wish = self._wish(clause)
        return Wish(wish.text, wish.subjects, 0, wish.target, wish.senses, wish.states, forbidden=True)

    def _wish(self, clause: Clause) -> Wish:
        wish = Wish(clause.text, clause.subjects, clause.stage)
        self._reread_particle(clause)
        wish.subjects = clause.subjects
        verb = _base_form(clause.verb)
        wish.keeps = verb in english.KEEPING
        acts_in_place = verb in english.HOLDING | english.FETCHING or (
            verb not in english.PUTTING and self._vocabulary.states(verb, clause.particle)
        )
        destination = self._destination(clause, bool(acts_in_place or clause.state))
        if destination is None:
            wish.needs_sequel = verb in english.FETCHING and not clause.state
            wish.states = [] if wish.needs_sequel else self._states(clause, verb)
        elif destination.preposition == "with" and verb in english.FILLING:
            if len(clause.subjects) > 1:
                raise RefusalError(f"I cannot share things out as in '{wish.text}'. Say what goes where.")
            wish.subjects, wish.target = [destination.mention], clause.subjects[0]
            wish.senses = self._vocabulary.relations(english.FILLING[verb])
        else:
            self._placement(wish, clause, verb, destination)
        if not (wish.senses or wish.states or wish.needs_sequel):
            raise self._not_a_task(wish.text)
        return wish

    def _reread_particle(self, clause: Clause) -> None:
        """In "plug in the fan" the fan is no place; in "stick on the tray" there is no verb."""
        if clause.subjects or len(clause.places) != 1:
            return
        [place] = clause.places
        particle = "off" if place.preposition == "from" else place.preposition
        if particle in english.PARTICLES and self._vocabulary.states(clause.verb, particle):
            clause.particle, clause.subjects, clause.places = particle, [place.mention], []
        else:
            clause.verb, clause.subjects = "", [Mention(clause.verb, [clause.verb])]

    @staticmethod
    def _destination(clause: Clause, acts_in_place: bool) -> Place | None:
        """The other places say where the subjects are now."""
        places = [place for place in clause.places if place.preposition != "from"]
        last = places[-1] if places else None
        destination = last if last and (last.directional or not acts_in_place) else None
        everything = clause.subjects[-1].tokens == ["thing"] and len(places) == 2
        if len(places) > 1 and not (destination and (destination.directional or everything)):
            raise RefusalError(
                f"'{clause.text}' names more than one place. Use 'from' or 'that is on', or two clauses."
            )
        for place in (place for place in clause.places if place is not destination):
            for subject in clause.subjects if place.preposition == "from" else clause.subjects[-1:]:
                subject.located.append((place.preposition, place.mention))
        return destination

    def _placement(self, wish: Wish, clause: Clause, verb: str, destination: Place) -> None:
        vocabulary, preposition = self._vocabulary, destination.preposition
        by_place, by_verb = vocabulary.relations(preposition), vocabulary.relations_named_by(verb)
        plain = not verb or verb in english.PUTTING or (verb in english.HOLDING and destination.directional)
        if clause.state or clause.particle not in ("", "down", "back", "away", "up", "out"):
            raise self._not_a_task(wish.text)
        # Where something is loaded or washed is not where it should end up.
        if preposition == "at" and verb not in ("", "put", "place", "drop", "park", *english.CAUSING):
            raise self._not_a_task(wish.text)
        if destination.mention.quantity == "any" and any(subject.each for subject in clause.subjects):
            raise RefusalError(f"'{wish.text}' may mean one place or several. Name the place.")
        wish.one_subject = verb in ("stack", "pile") and preposition == "on"
        clearing = verb in english.CLEARING or clause.particle in ("away", "out", "up")
        wish.may_describe, wish.may_preserve = (
            clearing and not destination.directional,
            verb in english.LEAVING and not destination.directional,
        )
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

    def _states(self, clause: Clause, verb: str) -> list[State]:
        if clause.state:
            return self._vocabulary.states(clause.state) if not verb or verb in english.CAUSING else []
        if states := self._named_states(verb, clause.particle):
            return states
        if verb in english.PUTTING or not verb:
            raise RefusalError(f"'{clause.text}' does not say where to. Add the place.")
        return []

    def _named_states(self, verb: str, particle: str) -> list[State]:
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
            f"whose actions bring about: {', '.join(changed)}."
        )


def _base_form(verb: str) -> str:
    general = english.PUTTING | english.MOVING | english.TOUCHING | english.FILLING.keys()
    return (
        verb if verb in general else min((base for base in general if stem(base) == stem(verb)), default=verb)
    )
