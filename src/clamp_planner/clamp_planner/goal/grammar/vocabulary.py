"""The words by which a domain's predicates can be asked for. They come from the domain's own names."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

from clamp_planner.goal.grammar import english
from clamp_planner.goal.grammar.words import name_words, stem
from clamp_planner.pddl.model import Action, Atom, Domain, Parameter

_EMPTY_WORDS = {"is", "are", "been", "located", "placed", "the"}
_GENERAL_VERBS = (
    english.PUTTING | english.MOVING | english.TOUCHING | english.CAUSING | english.FILLING.keys()
)


class Sense(NamedTuple):
    """A two-place predicate, as the meaning of a preposition or a verb."""

    predicate: str
    reversed: bool = False
    """The sentence names the second argument first."""

    def atom(self, subject: str, target: str) -> Atom:
        return Atom(self.predicate, (target, subject) if self.reversed else (subject, target))


class UnaryState(NamedTuple):
    """A one-place predicate made true or false."""

    predicate: str
    value: bool = True


class Signature(NamedTuple):
    """The parameters of a two-place predicate, by their roles in a sentence."""

    subject: Parameter
    place: Parameter


Meaning = TypeVar("Meaning", Sense, UnaryState)


class Vocabulary:
    def __init__(self, domain: Domain, wording: Mapping[Sense, Sequence[str]]) -> None:
        """Learns words from the names of predicates and actions. `wording` adds further phrases for some."""
        self.domain = domain
        self._relations: dict[str, list[Sense]] = defaultdict(list)
        self._relation_verbs: dict[str, list[Sense]] = defaultdict(list)
        self._states: dict[tuple[str, ...], list[UnaryState]] = defaultdict(list)
        for predicate, parameters in domain.predicates.items():
            self._learn(Sense(predicate), predicate, _type_words(parameters))
        for sense, phrases in wording.items():
            for phrase in phrases:
                self._learn(sense, phrase.lower(), type_words=set())
        named = set(self._states)
        for action in domain.actions.values():
            self._learn_action(action, named)
        self._verb_stems = {stem(verb) for verb in _GENERAL_VERBS}
        self._verb_stems.update(self._relation_verbs)
        self._verb_stems.update(key[0] for key in self._states)

    def knows_verb(self, word: str) -> bool:
        synonym = english.SYNONYMS.get(word, word)
        return stem(word) in self._verb_stems or stem(synonym) in self._verb_stems

    def has_own_verb(self, verb: str) -> bool:
        """Whether one of the domain's actions is called so."""
        return any(name_words(action)[:1] == (verb,) for action in self.domain.actions)

    def is_inflected(self, verb: str) -> bool:
        """True of "moved" and "moving", but not of a domain's own "shred"."""
        action_words = {word for action in self.domain.actions for word in name_words(action)}
        return verb.endswith(("ed", "ing")) and stem(verb) != verb and verb not in action_words

    def relations(self, preposition: str) -> list[Sense]:
        """The predicates that a preposition may mean. It is given by its meaning, such as `in` for inside."""
        if senses := self._relations.get(preposition):
            return senses
        if preposition == "under":
            return [Sense(sense.predicate, not sense.reversed) for sense in self.relations("on")]
        if preposition == "to":
            senses = [*self.relations("in"), *self.relations("on"), *self.relations("at")]
            return list(dict.fromkeys(senses))
        return []

    def signature(self, sense: Sense) -> Signature:
        first, second, *_ = self.domain.predicates[sense.predicate]
        return Signature(second, first) if sense.reversed else Signature(first, second)

    def relations_named_by(self, verb: str) -> list[Sense]:
        """The predicates that a verb may mean, as `stack` means `on` if that action brings it about."""
        return self._relation_verbs.get(stem(verb), [])

    def states(self, *words: str) -> list[UnaryState]:
        """The states that all hold once these words, such as `switch`, `on`, are done to a thing."""
        spelled = name_words(" ".join(words))
        plainer = [english.SYNONYMS.get(word, word) for word in spelled]
        return self._states.get(_key(spelled)) or self._states.get(_key(plainer), [])

    def held_predicates(self) -> list[str]:
        """Those that are true of a thing in the hand."""
        return [state.predicate for state in self.states("hold") if state.value]

    def _learn(self, sense: Sense, phrase: str, type_words: set[str]) -> None:
        words = [word for word in name_words(phrase) if word not in _EMPTY_WORDS]
        arity = len(self.domain.predicates[sense.predicate])
        # `door-open` and `in-column` repeat their parameters' types.
        for spelled in (words, [word for word in words if word not in type_words]):
            if spelled and arity == 1:
                _add(self._states[_key(spelled)], UnaryState(sense.predicate))
            elif spelled and arity == 2:
                self._learn_relation(sense, spelled)
            elif spelled == ["between"] and arity == 3:
                _add(self._relations["between"], sense)

    def _learn_relation(self, sense: Sense, words: list[str]) -> None:
        whole = _preposition(words)
        rest = _preposition(words[1:])
        if words[0] in english.INVERSE_VERBS and len(words) == 1:
            _add(self._relations[english.INVERSE_VERBS[words[0]]], Sense(sense.predicate, not sense.reversed))
        elif whole:
            _add(self._relations[whole], sense)
        elif rest or len(words) == 1:
            _add(self._relation_verbs[stem(words[0])], sense)
            # `stored-in` is a way of being in; `afraid-of` and `fits-in` are not.
            if rest and stem(words[0]) in {*map(stem, english.PUTTING), "contain"}:
                _add(self._relations[rest], sense)

    def _learn_action(self, action: Action, named: set[tuple[str, ...]]) -> None:
        """Lets an action's name ask for what it brings about. Predicates keep the words in `named`."""
        verb, *rest = name_words(action.name) or ("",)
        effects = [effect for effect in action.effects if not effect.parameters]
        relations = {e.atom.predicate for e in effects if e.adds and len(e.atom.arguments) == 2}
        if len(relations) == 1 and verb not in english.FETCHING:
            senses = self._orders(min(relations))
            for sense in senses:
                _add(self._relation_verbs[stem(verb)], sense)
            meaning = _preposition(rest)
            if verb in english.PUTTING and meaning and meaning not in self._relations:
                self._relations[meaning] += senses
        type_words = _type_words(action.parameters)
        words = [verb, *(word for word in rest if word not in type_words)]
        outcome = _outcome(action)
        if outcome and not relations and _key(words) not in named:
            self._states.setdefault(_key(words), outcome)

    def _orders(self, predicate: str) -> list[Sense]:
        """Which argument a sentence names first is known from a preposition or from types, never guessed."""
        for senses in self._relations.values():
            for sense in senses:
                if sense.predicate == predicate:
                    return [sense]
        first, second = self.domain.predicates[predicate]
        shared = any(
            self.domain.accepts(first, t) and self.domain.accepts(second, t) for t in self.domain.types
        )
        return [] if shared else [Sense(predicate), Sense(predicate, reversed=True)]


def _outcome(action: Action) -> list[UnaryState]:
    """What the action makes true and false of the one thing that it acts on."""
    changes = [e for e in action.effects if len(e.atom.arguments) == 1 and not e.parameters]
    if len({effect.atom.arguments for effect in changes}) != 1:
        return []
    # That a thing is let go of goes without saying.
    return [
        UnaryState(e.atom.predicate, e.adds) for e in changes if e.adds or stem(e.atom.predicate) != "hold"
    ]


def _preposition(words: Sequence[str]) -> str:
    """The meaning of the preposition that the words spell, also as one word such as `leftof`, if any."""
    joined = "".join(words)
    for spelling, meaning in english.PREPOSITIONS.items():
        if spelling.replace(" ", "") == joined:
            return meaning
    return ""


def _type_words(parameters: Sequence[Parameter]) -> set[str]:
    words: set[str] = set()
    for parameter in parameters:
        for type_name in parameter.types:
            words.update(name_words(type_name))
    return words


def _key(words: Sequence[str]) -> tuple[str, ...]:
    """What `on-table`, `ontable` and the words on, tables have in common."""
    joined = "".join(words)
    if len(words) == 1 and joined[:2] in ("on", "in") and len(joined) > 5:
        words = [joined[:2], joined[2:]]
    return tuple(map(stem, words))


def _add(known: list[Meaning], new: Meaning) -> None:
    if new not in known:
        known.append(new)
