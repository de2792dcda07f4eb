"""Finds the predicate for a clause that sends things to a place."""

from clamp_core.errors import RefusalError
from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.clause import Clause, Place, TwoReadingsError
from clamp_planner.goal.grammar.parsed_clause import ParsedClause
from clamp_planner.goal.grammar.vocabulary import Sense, UnaryState, Vocabulary
from clamp_planner.pddl.model import Domain


def read_placement(
    parsed: ParsedClause, clause: Clause, verb: str, destination: Place, vocabulary: Vocabulary
) -> None:
    """Fills in `parsed` for a clause such as "put the pen in the jar". `verb` is in its base form."""
    preposition = destination.preposition
    if clause.state or clause.particle not in ("", "down", "back", "away", "up", "out"):
        raise not_a_task(parsed.text, vocabulary.domain)
    # Where something is loaded or washed is not where it should end up.
    if preposition == "at" and verb not in ("", "put", "place", "drop", "park", *english.CAUSING):
        raise not_a_task(parsed.text, vocabulary.domain)
    if destination.mention.quantity == "any" and any(subject.each for subject in clause.subjects):
        raise TwoReadingsError(f"'{parsed.text}' may mean one place or several. Name the place.")
    if not destination.directional:
        _note_other_readings(parsed, clause, verb, destination)

    only_moves = _only_moves(verb, destination)
    senses = _senses(verb, destination, vocabulary)
    if senses is None:
        raise not_a_task(parsed.text, vocabulary.domain)
    parsed.states = _states_naming(destination, vocabulary)
    if not parsed.states:
        parsed.senses = senses
        parsed.target = destination.mention
    parsed.one_subject = verb == "stack" or (verb == "pile" and preposition == "on")
    parsed.places = True
    parsed.moves = verb not in ("", "have", *english.KEEPING)
    parsed.goes_to = preposition == "to" and only_moves and verb != "stack"
    parsed.place_implied = clause.place_implied


def read_filling(
    parsed: ParsedClause, clause: Clause, verb: str, contents: Place, vocabulary: Vocabulary
) -> None:
    """Fills in `parsed` for "fill the jar with the beans", where it is the beans that move."""
    if len(clause.subjects) > 1:
        raise RefusalError(f"I cannot share things out as in '{parsed.text}'. Say what goes where.")
    if clause.state or clause.particle not in ("", "up"):
        raise not_a_task(parsed.text, vocabulary.domain)
    parsed.subjects = [contents.mention]
    parsed.target = clause.subjects[0]
    parsed.senses = vocabulary.relations(english.FILLING[verb])
    parsed.places = True
    parsed.moves = True


def not_a_task(text: str, domain: Domain) -> RefusalError:
    """The refusal for a clause that is good English, but asks for nothing that the domain can do."""
    added = dict.fromkeys(effect.atom.predicate for effect in domain.effects if effect.adds)
    return RefusalError(
        f"'{text}' is not a task for the domain '{domain.name}', "
        f"whose actions bring about: {', '.join(added)}. Say which of these should hold, and of what."
    )


def _only_moves(verb: str, destination: Place) -> bool:
    """Whether the verb asks for no more than that the thing end up there."""
    return not verb or verb in english.PUTTING or (verb in english.LIFTING and destination.directional)


def _senses(verb: str, destination: Place, vocabulary: Vocabulary) -> list[Sense] | None:
    """The predicates that the verb and the preposition may mean. None if the verb asks for something else."""
    preposition = destination.preposition
    by_preposition = vocabulary.relations(preposition)
    by_verb = vocabulary.relations_named_by(verb)
    by_both = [sense for sense in by_verb if sense in by_preposition]
    if _only_moves(verb, destination):
        if by_both and preposition != "to":
            return by_both
        if by_preposition:
            return by_preposition
        verb_may_tell = preposition in ("in", "to") and verb not in ("put", "move")
        return by_verb if verb_may_tell else []
    if by_both:
        return by_both
    if by_verb and preposition in ("to", "with", "in", "on"):
        return [sense for sense in by_verb if sense not in vocabulary.relations("to")]
    return None


def _states_naming(destination: Place, vocabulary: Vocabulary) -> list[UnaryState]:
    """The states that have the place in their name, as `on-table` has."""
    place = destination.mention
    if place.quantity != "the" or place.located:
        return []
    if destination.preposition == "to":
        return vocabulary.states("on", *place.words) or vocabulary.states("in", *place.words)
    return vocabulary.states(destination.preposition, *place.words)


def _note_other_readings(parsed: ParsedClause, clause: Clause, verb: str, place: Place) -> None:
    """Unlike "into" and "onto", "in" and "on" may say where a thing is now."""
    discards = verb == "discard" or (verb in english.DISCARDING and clause.particle in ("away", "out"))
    clears = verb == "tidy" or (clause.particle in ("up", "out") and verb not in (*english.PLACING, "hang"))
    if (discards or clears) and english.BINS.isdisjoint(place.mention.words):
        raise TwoReadingsError(
            f"'{parsed.text}' may say where things are now, not where they go. Use 'into' or 'onto'."
        )
    may_lack_place = verb in english.PUTTING - english.PLACING
    parsed.may_describe = may_lack_place or clause.particle in ("away", "out", "up")
    parsed.may_preserve = verb in english.KEEPING
    others = [other for other in clause.places if other is not place and other.preposition != "from"]
    parsed.inner_place = others[0].mention if others else None
